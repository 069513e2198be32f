"""The command line. It needs no packages, so that it can be checked first."""

import argparse
import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench/tensorflow",
        description="Times an MLP and a CNN in Weft and in TensorFlow.",
    )
    parser.add_argument(
        "--threads",
        type=int,
        default=len(os.sched_getaffinity(0)),
        help="for each side (default: %(default)s)",
    )
    parser.add_argument(
        "--library", type=Path, help="a libWeftC.so to use, in place of building one"
    )
    options = parser.parse_args()
    if not 1 <= options.threads <= 1024:
        parser.error("--threads must be from 1 to 1024")
    if options.library and not options.library.is_file():
        parser.error(f"there is no file {options.library}")
    options.library = (options.library or ROOT / "build/lib/libWeftC.so").resolve()
    return options


if __name__ == "__main__":
    parse()
