"""Writes each pipeline's Weft text into a folder. After changing a pipeline, run

cd bench && python3 -m harness.write_graphs graphs
"""

import argparse
from pathlib import Path

from .options import WORKLOADS
from .to_mlir import to_mlir


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    for name, define in WORKLOADS.items():
        (folder / f"{name}.mlir").write_text(to_mlir(define()))


if __name__ == "__main__":
    main()
