"""Compares the vectors that weft-run prints with a test's `NEAR:` lines."""

import json
import math
import re
import sys
from pathlib import Path

printed = dict(re.findall(r"^(\S+) : .* = (.*)", sys.stdin.read(), re.MULTILINE))
expected = re.findall(
    r"^NEAR: (\S+) = (.*)", Path(sys.argv[1]).read_text(), re.MULTILINE
)
if len(expected) != len(printed):
    sys.exit(f"expected {len(expected)} vectors, but got {len(printed)}")
for name, values in expected:
    for got, want in zip(json.loads(printed[name]), json.loads(values), strict=True):
        if not math.isclose(got, want, rel_tol=1e-5):
            sys.exit(f"{name} is {printed[name]}, but should be {values}")
