"""Checks the files that weft-fuzz --export has written to a folder."""

import json
import subprocess
import sys
from pathlib import Path

programs = sorted(Path(sys.argv[1]).glob("*.mlir"))
assert len(programs) >= 3
for program in programs[:3]:
    subprocess.run(
        ["weft-compile", program, "--opt-level=0", "-o", program.with_suffix(".o")],
        check=True,
    )
    runs = json.loads(program.with_suffix(".json").read_text())
    assert any(run["status"] == 0 and run["outputs"] for run in runs)
