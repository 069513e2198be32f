"""Times matrix products of `f32` feeds under `auto`, beside NumPy's OpenBLAS."""

import argparse
import ctypes
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from harness.arrays import aligned
from harness.processes import isolated, run

# Rows, terms and columns, and whether the right operand is transposed.
SHAPES = [
    (1, 768, 3072, False),
    (1, 4096, 4096, True),
    (4, 1024, 1024, False),
    (16, 768, 3072, False),
    (64, 64, 64, False),
    (100, 100, 100, False),
    (128, 384, 1536, False),
    (128, 1536, 384, True),
    (197, 768, 2304, True),
    (257, 255, 253, False),
    (512, 512, 512, False),
    (3136, 64, 256, False),
    (49, 4608, 512, False),
    (10000, 300, 10, False),
    (1000, 1001, 999, False),
    (1024, 1024, 1024, False),
    (1024, 1024, 1024, True),
    (2048, 32, 2048, False),
    (2000, 3001, 1500, False),
    (4096, 4096, 4096, False),
]
PROGRAM = """
func.func @product(%a: tensor<{m}x{k}xf32>, %b: {b}) -> tensor<{m}x{n}xf32> {{
  %zeros = arith.constant dense<0.0> : tensor<{m}x{n}xf32>
  %c = linalg.matmul indexing_maps = [affine_map<(i, j, k) -> (i, k)>,
      affine_map<(i, j, k) -> ({order})>, affine_map<(i, j, k) -> (i, j)>]
      ins(%a, %b : tensor<{m}x{k}xf32>, {b})
      outs(%zeros : tensor<{m}x{n}xf32>) -> tensor<{m}x{n}xf32>
  return %c : tensor<{m}x{n}xf32>
}}
"""
Shape = tuple[int, int, int, bool]


def best_time(call: Callable[[], object]) -> float:
    times: list[float] = []
    while len(times) < 2 or sum(times) < 0.15:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def measure(shape: Shape, library: Path | None) -> float:
    """Without a library, times OpenBLAS."""
    m, k, n, transposed = shape
    random = np.random.default_rng(0)
    a, b, c = (
        aligned(random.random(size, np.float32))
        for size in ((m, k), (n, k) if transposed else (k, n), (m, n))
    )
    right = b.T if transposed else b
    if not library:
        return best_time(lambda: np.matmul(a, right, out=c))
    function = ctypes.CDLL(str(library))._mlir_ciface_product_run
    memrefs = [
        (ctypes.c_int64 * 7)(x.ctypes.data, x.ctypes.data, 0, *x.shape, x.shape[1], 1)
        for x in (a, b, c)
    ]
    seconds = best_time(lambda: function(*memrefs))
    np.testing.assert_allclose(c[-50:], a[-50:] @ right, rtol=1e-4)
    return seconds


def race(shape: Shape, compiler: Path, folder: Path, rounds: int) -> float:
    m, k, n, transposed = shape
    b = f"tensor<{n}x{k}xf32>" if transposed else f"tensor<{k}x{n}xf32>"
    source, library = folder / "product.mlir", folder / "product.so"
    order = "j, k" if transposed else "k, j"
    source.write_text(PROGRAM.format(m=m, k=k, n=n, b=b, order=order))
    run(compiler, source, "-o", library)
    times = [
        [isolated(measure, shape, side) for side in (library, None)]
        for _ in range(rounds)
    ]
    ours, theirs = np.min(times, axis=0)
    name = f"{m}x{k}x{n}" + (", transposed" if transposed else "")
    rate = 2e-9 * m * k * n / ours
    print(f"{name:28} {theirs / ours:5.2f}x {ours * 1e3:9.3f} ms {rate:6.1f} GFLOP/s")
    return float(theirs / ours)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=Path("build/bin"))
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        ratios = [
            race(shape, options.bin / "weft-compile", Path(folder), options.rounds)
            for shape in SHAPES
        ]
    mean = statistics.geometric_mean(ratios)
    print(f"speed-up over OpenBLAS: geomean {mean:.2f}x, worst {min(ratios):.2f}x")


if __name__ == "__main__":
    main()
