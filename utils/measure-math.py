#!/usr/bin/env python3
"""Measures the error of Weft's transcendentals against libm in a wider type.

Needs NumPy. Prints the tables in docs/arithmetic.md. With --formulas, it needs
weft-opt, LLVM's tools and a C compiler on the PATH.
"""

import argparse
import ctypes
import math
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import inlined_math
import numpy as np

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
    return both_nan | ((lhs == rhs) & (np.signbit(lhs) == np.signbit(rhs)))


def find_errors(function: str, actual: Any, exact: Any) -> Any:
    """In ulp. Exits unless the zeros, infinities and NaNs are right."""
    rounded = exact.astype(actual.dtype)
    special = ~np.isfinite(rounded) | ~np.isfinite(actual) | (exact == 0)
    wrong_sign = ~np.isnan(exact) & (np.signbit(actual) != np.signbit(exact))
    if not are_same(actual, rounded)[special].all() or wrong_sign.any():
        sys.exit(f"error: {function} gets a sign, a zero, an infinity or a NaN wrong")
    return np.where(special, 0, abs(actual - exact) / np.spacing(abs(rounded)))


def measure_polynomials(weft_run: str, stride: int) -> None:
    x = make_arguments(stride)
    print("| Function | Largest error (ulp) | At |\n| --- | --- | --- |")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        np.save(folder / "x.npy", x)
        for function, reference in REFERENCES.items():
            y = run(weft_run, folder, function, "vector")
            if not are_same(y, run(weft_run, folder, function, "none")).all():
                sys.exit(f"error: {function} differs between vector and scalar code")

            errors = find_errors(function, y, reference(x.astype(np.float64)))
            print(f"| `{function}` | {errors.max():.2f} | {x[errors.argmax()]:.7g} |")


def draw_arguments(random: Any, dtype: Any, count: int) -> Any:
    """Bit patterns of every size, and more of them where functions are hard."""
    limits = np.finfo(dtype)

    def draw_sizes(low: float, high: float) -> Any:
        return random.choice([-1, 1], count) * 2 ** random.uniform(low, high, count)

    groups = [
        np.frombuffer(random.bytes(count * limits.bits // 8), dtype),
        random.uniform(-2, 2, count),
        draw_sizes(-12, 11),
        draw_sizes(0, 64),
        draw_sizes(limits.minexp - limits.nmant, limits.minexp + 2),
        random.choice([-1, 1], count) + draw_sizes(-limits.nmant, 0),
        np.round(draw_sizes(0, 44)) * np.arccos(np.longdouble(0)),
        np.round(draw_sizes(-2, 8)),
    ]
    return random.permutation(np.concatenate([x.astype(dtype) for x in groups]))


def draw_operands(function: str, dtype: Any, count: int) -> tuple[Any, Any]:
    random = np.random.default_rng(0)
    x, y = (draw_arguments(random, dtype, count // 8) for _ in range(2))
    if function == "pow":
        # Every other power is anywhere in the range, and not far outside.
        exponents = random.uniform(-1.1, 1.1, len(y)) * np.finfo(dtype).maxexp
        y[::2] = (exponents / np.log2(abs(x)))[::2]
    return x, y


def build_references(folder: Path) -> ctypes.CDLL:
    """Loops over libm's functions of `long double`."""
    if np.finfo(np.longdouble).nmant < 63:
        sys.exit("error: long double is too narrow on this machine")
    source = "#include <math.h>\ntypedef long double *Array;\n"
    for name in inlined_math.OPS:
        operands = "x[n], y[n]" if name in inlined_math.BINARY_OPS else "x[n]"
        source += f"void exact_{name}(long n, Array x, Array y, Array result)"
        source += f"{{ while (n--) result[n] = {name}l({operands}); }}\n"
    library = folder / "references.so"
    command = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", str(library), "-lm"]
    subprocess.run(command, input=source, text=True, check=True)
    return ctypes.CDLL(str(library))


def call_loop(loop: Any, x: Any, y: Any) -> Any:
    result = np.empty_like(x)
    loop(ctypes.c_int64(len(x)), x.ctypes, y.ctypes, result.ctypes)
    return result


def measure_formulas(count: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        inlined = inlined_math.build_library(Path(name), "cc")
        references = build_references(Path(name))
    print("| Function | `f32` (ulp) | `f64` (ulp) |\n| --- | --- | --- |")
    for function, op in inlined_math.OPS.items():
        row = f"| `{op.partition('.')[2]}` |"
        for type_, dtype in {"f32": np.float32, "f64": np.float64}.items():
            x, y = draw_operands(function, dtype, count)
            actual = call_loop(inlined[f"{function}_{type_}"], x, y)
            wide = x.astype(np.longdouble), y.astype(np.longdouble)
            exact = call_loop(references[f"exact_{function}"], *wide)
            row += f" {find_errors(function, actual, exact).max():.2f} |"
        print(row)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weft-run", default="build/bin/weft-run")
    parser.add_argument("--stride", type=int, default=251)
    parser.add_argument(
        "--formulas", action="store_true", help="measure weft-inline-math"
    )
    parser.add_argument("--count", type=int, default=1_000_000, help="for --formulas")
    options = parser.parse_args()

    np.seterr(all="ignore")
    if options.formulas:
        measure_formulas(options.count)
    else:
        measure_polynomials(options.weft_run, options.stride)


if __name__ == "__main__":
    main()
