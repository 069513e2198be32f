"""The command line. It needs no package, so that a mistake is reported at once."""

import argparse


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="bench/python", description="Times the Python package."
    )
    parser.add_argument(
        "table",
        choices=["calls", "pipelines", "gallery"],
        help="starting and calling; the main pipelines against their .mlir forms; or "
        "the gallery against Numba and JAX",
    )
    parser.add_argument("names", nargs="*", help="the rows; by default all")
    parser.add_argument("--no-build", action="store_true", help="use build/ as it is")
    return parser.parse_args()


if __name__ == "__main__":
    parse()
