"""Prints one table in Markdown."""

import statistics
import sys
import tempfile
from pathlib import Path

import numpy as np
from harness.processes import Failure, isolated

from .options import PROGRAMS, parse
from .sides import time_side

HALIDE = "halide/Li2018", "halide/Adams2019"


def check(name: str, side: str, folder: Path) -> None:
    """Roundings move a few points across the kinks of an interpolation."""
    own, other = (np.load(folder / f"{s}.npz") for s in ("weft", side.split("/")[0]))
    for key in own:
        error = np.abs(own[key] - other[key]).mean() / np.abs(own[key]).mean()
        if not error <= 1e-2:
            raise Failure(f"{side} and Weft differ on {name}, by {error:.2g} in {key}")


def race(name: str, fastmath: bool, folder: Path) -> dict[str, float]:
    times = {}
    for side in "weft/forward", "weft", "torch", "jax", *HALIDE:
        try:
            seconds = isolated(time_side, name, side, fastmath, folder)
            if seconds and not side.startswith("weft"):
                check(name, side, folder)
        except Failure as failure:
            if side not in HALIDE:
                raise
            print(f"{side} is left out: {str(failure)[-200:]}", file=sys.stderr)
            continue
        if seconds:
            times[side] = seconds
    return times


def main() -> None:
    options = parse()
    print("| Program | Weft | Times forward | PyTorch | JAX | Halide |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    peers, halides = [], []
    for name in options.names or PROGRAMS:
        with tempfile.TemporaryDirectory() as folder:
            times = race(name, options.fastmath, Path(folder))
        own = times["weft"]
        ratios = [own / times["weft/forward"], times["torch"] / own, times["jax"] / own]
        peers.append(min(ratios[1:]))
        if found := [times[side] / own for side in HALIDE if side in times]:
            halides.append(min(found))
        cells = [*(f"{r:.2f}x" for r in ratios), f"{min(found):.2f}x" if found else ""]
        print(f"| {name} | {own * 1e3:.1f} ms |", " | ".join(cells), "|", flush=True)
    for title, ratios in ("the better of PyTorch and JAX", peers), ("Halide", halides):
        if ratios:
            print(f"Geomean against {title}: {statistics.geometric_mean(ratios):.2f}x")


if __name__ == "__main__":
    try:
        main()
    except Failure as failure:
        sys.exit(f"error: {failure}")
