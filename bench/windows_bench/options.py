"""The command line. It needs no package, so that a mistake is reported at once."""

import argparse

PARTS = "file", "dask", "tasks"


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench/windows", description="Times work on arrays beyond memory."
    )
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}")
    parser.add_argument("--no-build", action="store_true", help="use build/ as it is")
    parser.add_argument(
        "--gigabytes",
        type=float,
        default=8,
        help="the file's size; it takes twice that in TMPDIR",
    )
    options = parser.parse_args()
    for part in set(options.parts).difference(PARTS):
        parser.error(f"there is no part '{part}'")
    return options


if __name__ == "__main__":
    parse()
