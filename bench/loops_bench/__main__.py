"""Prints one table in Markdown."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from harness.processes import Failure, isolated

from .options import PROGRAMS, parse
from .sides import time_side

PEERS = {
    "single": "Single steps",
    "c": "C",
    "devito": "Devito",
    "tensorflow": "TensorFlow",
}


def race(name: str, folder: Path) -> list[str]:
    peers = PROGRAMS[name][3]
    times = {side: isolated(time_side, name, side, folder) for side in (*peers, "weft")}
    own = np.load(folder / "weft.npy")
    for peer in peers:
        is_exact = peer == "single" or own.dtype.kind == "i"
        error = np.abs(np.load(folder / f"{peer}.npy") - own).max()
        if not error <= (0 if is_exact else 1e-2 * np.abs(own).max()):
            raise Failure(f"{peer} and Weft differ on {name}, by {error}")
    ratios = (f"{times[p] / times['weft']:.2f}x" if p in peers else "" for p in PEERS)
    return [name, f"{times['weft'] * 1e3:.1f} ms", *ratios]


def main() -> None:
    names = parse().names or list(PROGRAMS)
    print("| Program | Weft |", " | ".join(PEERS.values()), "|")
    print("| --- |", "---: | " * len(PEERS) + "---: |")
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            print("|", " | ".join(race(name, Path(folder))), "|", flush=True)


if __name__ == "__main__":
    try:
        main()
    except Failure as failure:
        sys.exit(f"error: {failure}")
