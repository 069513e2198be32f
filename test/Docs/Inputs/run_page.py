"""Runs a page's examples in the current directory, and compares their output.

A fenced block whose first line is a comment with a file name, like `// blur.mlir`,
is saved under that name. The commands of all `console` blocks run in one shell, and
each must print what the page shows below it.
"""

import argparse
import difflib
import re
import subprocess
import sys
from pathlib import Path

FILE = re.compile(r"^```\w+\n(// (\w+\.\w+)\n.*?)^```$", re.MULTILINE | re.DOTALL)
CONSOLE = re.compile(r"(?<=^```console\n).*?(?=^```$)", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*\n)", re.MULTILINE)


def run(page: str) -> str:
    """Returns the page with the output that its commands really give."""
    for text, name in FILE.findall(page):
        Path(name).write_text(text, encoding="utf-8")

    commands = COMMAND.findall("".join(CONSOLE.findall(page)))
    if not commands:
        sys.exit("error: the page has no commands")
    shell = subprocess.run(
        ["bash", "-c", "printf '\\0'\n".join(commands)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        check=False,
    )
    outputs = iter(shell.stdout.split("\0"))

    def replay(block: re.Match[str]) -> str:
        return "".join(
            f"$ {command}{next(outputs, '')}" for command in COMMAND.findall(block[0])
        )

    return CONSOLE.sub(replay, page)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path)
    parser.add_argument("--update", action="store_true", help="rewrite the page")
    arguments = parser.parse_args()

    shown = arguments.page.read_text(encoding="utf-8")
    actual = run(shown)
    if arguments.update:
        arguments.page.write_text(actual, encoding="utf-8")
        return 0
    sys.stdout.writelines(
        difflib.unified_diff(
            shown.splitlines(keepends=True),
            actual.splitlines(keepends=True),
            str(arguments.page),
            "actual output",
        )
    )
    return int(actual != shown)


if __name__ == "__main__":
    sys.exit(main())
