#!/usr/bin/env python3
"""Measures the error of Weft's f32 transcendentals against libm in f64.

Needs NumPy. Prints the table in docs/arithmetic.md.
"""

import argparse
import math
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np  # type: ignore[import-not-found, unused-ignore]

REFERENCES: dict[str, Any] = {
    "exp": np.exp,
    "expm1": np.expm1,
    "log": np.log,
    "log2": np.log2,
    "log1p": np.log1p,
    "tanh": np.tanh,
    "erf": np.vectorize(math.erf),
    "acos": np.arccos,
}

PROGRAM = """
graph.def @measure {
  graph.placeholder @x : tensor<?xf32>
  graph.stage @f(%i) -> f32 {
    %x = graph.at @x[%i] : f32
    %y = math.FUNCTION %x : f32
    graph.yield %y : f32
  }
  graph.realize @y = @f[dim(@x, 0)] : tensor<?xf32>
}
schedule.def @vector for @measure {
  schedule.stage @f { schedule.vectorize i by native }
}
"""


def make_arguments(stride: int) -> Any:
    """Every stride-th bit pattern, and the values at which functions change."""
    patterns = np.arange(0, 2**32, stride).astype(np.uint32).view(np.float32)
    limits = np.finfo(np.float32)
    corners = np.array(
        [0, 1, np.inf, limits.max, limits.tiny, limits.smallest_subnormal], np.float32
    )
    return np.concatenate([patterns, corners, -corners])


def run(weft_run: str, folder: Path, function: str, schedule: str) -> Any:
    program = folder / "measure.mlir"
    program.write_text(PROGRAM.replace("FUNCTION", function))
    files = [f"--feed=x={folder}/x.npy", f"--fetch=y={folder}/y.npy"]
    subprocess.run([weft_run, program, "--schedule", schedule, *files], check=True)
    return np.load(folder / "y.npy")


def are_same(lhs: Any, rhs: Any) -> Any:
    both_nan = np.isnan(lhs) & np.isnan(rhs)
    return both_nan | (lhs.view(np.uint32) == rhs.view(np.uint32))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weft-run", default="build/bin/weft-run")
    parser.add_argument("--stride", type=int, default=251)
    options = parser.parse_args()

    np.seterr(all="ignore")
    x = make_arguments(options.stride)
    print("| Function | Largest error (ulp) | At |\n| --- | --- | --- |")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.save(folder / "x.npy", x)
        for function, reference in REFERENCES.items():
            y = run(options.weft_run, folder, function, "vector")
            if not are_same(y, run(options.weft_run, folder, function, "none")).all():
                sys.exit(f"error: {function} differs between vector and scalar code")

            exact = reference(x.astype(np.float64))
            rounded = exact.astype(np.float32)
            special = ~np.isfinite(rounded) | ~np.isfinite(y) | (exact == 0)
            if not are_same(y, rounded)[special].all():
                sys.exit(f"error: {function} gets a zero, an infinity or a NaN wrong")
            errors = np.where(special, 0, abs(y - exact) / np.spacing(abs(rounded)))
            print(f"| `{function}` | {errors.max():.2f} | {x[errors.argmax()]:.7g} |")


if __name__ == "__main__":
    main()
