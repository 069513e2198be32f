"""Usage: check-math.py FOLDER COMPILER ANSWERS. Prints each wrong result."""

import ctypes
import itertools
import math
import sys
from collections.abc import Iterator
from pathlib import Path

import inlined_math

TYPES: dict[str, type[ctypes.c_float | ctypes.c_double]] = {
    "f32": ctypes.c_float,
    "f64": ctypes.c_double,
}
# The smallest denormal, the smallest normal number and the largest.
EXTREMES = {
    "f32": [2.0**-149, 2.0**-126, 2.0**128 - 2.0**104],
    "f64": [math.ulp(0), sys.float_info.min, sys.float_info.max],
}
ORDINARY = [0, 0.5, 1, 1.5, 2, 3, 2**23 + 1, 2**52 + 1, math.inf, math.nan]

# A function, a type, the operands, the answer and the tolerance in ulp.
Case = tuple[str, str, list[float], float, int]


def read_known_answers(path: Path) -> Iterator[Case]:
    for line in path.read_text().splitlines():
        if line and not line.startswith("#"):
            name, type_, *operands, relation, answer = line.split()
            tolerance = {"=": 0, "~": 2}[relation]
            yield name, type_, list(map(float, operands)), float(answer), tolerance


def ask_c_library() -> Iterator[Case]:
    libm = ctypes.CDLL("libm.so.6")
    for name, type_ in itertools.product(inlined_math.OPS, TYPES):
        function = libm[name]
        arity = 2 if name in inlined_math.BINARY_OPS else 1
        function.restype = ctypes.c_double
        function.argtypes = [ctypes.c_double] * arity
        sizes = [TYPES[type_](size).value for size in ORDINARY + EXTREMES[type_]]
        values = sizes + [-size for size in sizes]
        for operands in itertools.product(values, repeat=arity):
            # The library has an error of its own.
            tolerance = 0 if name == "fmod" else 3
            yield name, type_, list(operands), function(*operands), tolerance


def is_right(actual: float, answer: float, type_: str, tolerance: int) -> bool:
    if answer == 0 or not math.isfinite(answer):
        return repr(actual) == repr(answer)
    ulp = math.ulp(answer) * (2**29 if type_ == "f32" else 1)
    return abs(actual - answer) <= tolerance * max(ulp, EXTREMES[type_][0])


def main() -> None:
    folder, compiler, answers = sys.argv[1:]
    library = inlined_math.build_library(Path(folder), compiler)
    failures = []
    for name, type_, operands, answer, tolerance in itertools.chain(
        read_known_answers(Path(answers)), ask_c_library()
    ):
        real = TYPES[type_]
        x, y, result = real(operands[0]), real(operands[-1]), real()
        pointers = map(ctypes.byref, (x, y, result))
        library[f"{name}_{type_}"](ctypes.c_int64(1), *pointers)
        if not is_right(result.value, real(answer).value, type_, tolerance):
            failures.append(f"{name} {type_} {operands}: {result.value}, not {answer}")
    if failures:
        sys.exit("\n".join(failures))


if __name__ == "__main__":
    main()
