"""The command-line tools, which lie in the package."""

import os
import subprocess
import sys
from pathlib import Path

from ._errors import Error, translate
from ._progress import Progress

_FOLDER = Path(__file__).parent / "bin"


def run_tool(name: str, *arguments: str | os.PathLike[str], progress: Progress) -> str:
    """Returns what it prints. Ctrl-C ends it."""
    with (
        progress,
        subprocess.Popen(
            [_FOLDER / name, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        ) as process,
    ):
        try:
            while True:
                try:
                    output, complaints = process.communicate(timeout=0.2)
                    break
                except subprocess.TimeoutExpired:
                    progress.show()
        finally:
            process.kill()
    if process.returncode != 0:
        raise Error(
            translate(complaints.strip())
            or f"{name} ended with status {process.returncode}"
        )
    return output


def main() -> None:
    """Becomes the tool that this script is named after."""
    path = _FOLDER / Path(sys.argv[0]).name
    os.execv(path, [str(path), *sys.argv[1:]])
