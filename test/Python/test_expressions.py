"""Random expressions of every operator and element type, against NumPy.

WEFT_SEEDS=N tries N seeds.
"""

import math
import operator
import os
import random

import numpy as np
import pytest
import weft as w

TYPES = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"]
COUNT = 257
OPERATORS = {
    1: "neg pos abs invert",
    2: "add sub mul truediv floordiv mod pow and_ or_ xor lshift rshift "
    "lt le gt ge eq ne",
}
EXACT = {
    1: "abs negative sign square floor ceil trunc rint round sqrt isnan isinf isfinite "
    "logical_not",
    2: "minimum maximum copysign logical_and logical_or logical_xor",
    3: "where clip",
}
INEXACT = {
    1: "cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos arctan sinh "
    "cosh tanh arcsinh arccosh arctanh erf",
    2: "arctan2 power",
}
# The largest error in docs/arithmetic.md, and half a unit for the reference.
MAX_ULPS = 5


def erf(x):
    result = np.tanh(x).dtype
    return np.vectorize(math.erf, otypes=["f8"])(x).astype(result)


def find(name, library):
    if name.startswith("."):
        return getattr(operator, name[1:])
    if name in TYPES:
        return lambda value: value.astype(name)
    return erf if (name, library) == ("erf", np) else getattr(library, name)


def list_ops(table, prefix=""):
    return [
        (prefix + n, count) for count, names in table.items() for n in names.split()
    ]


OPS = [
    *list_ops(OPERATORS, "."),
    *list_ops(EXACT),
    *list_ops(INEXACT),
    *((name, 1) for name in TYPES),
]


def make_values(dtype, rng):
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return rng.random(COUNT) < 0.5
    if dtype.kind == "f":
        limits = np.finfo(dtype)
        edges = [0, -0.0, 1, -1, 0.5, 2.5, np.inf, -np.inf, np.nan, limits.max]
        edges.append(limits.smallest_subnormal)
        wide = rng.standard_normal(COUNT) * 10.0 ** rng.integers(-3, 4, COUNT)
    else:
        limits = np.iinfo(dtype)
        edges = [0, 1, limits.min, limits.max, limits.bits, max(-1, limits.min)]
        wide = rng.integers(limits.min, limits.max, COUNT, dtype, True)
    small = rng.integers(-9 * (dtype.kind != "u"), 10, COUNT)
    pools = [wide, small, rng.choice(np.array(edges, dtype), COUNT)]
    return np.choose(rng.integers(0, 3, COUNT), [pool.astype(dtype) for pool in pools])


def evaluate(tree, library, arrays):
    if isinstance(tree, str):
        return arrays[int(tree)]
    if not isinstance(tree, tuple):
        return tree
    name, *operands = tree
    return find(name, library)(*(evaluate(o, library, arrays) for o in operands))


def is_inexact(name, result):
    names = {"power", ".pow", *INEXACT[1].split(), *INEXACT[2].split()}
    return name in names and result.dtype.kind == "f"


def is_defined(name, operands, result):
    """NumPy leaves these to the C compiler, or to the order of its operands."""
    values = [np.asarray(operand) for operand in operands]
    if name in TYPES and values[0].dtype.kind == "f" and result.dtype.kind in "iu":
        limits = np.iinfo(result.dtype)
        wide = values[0].astype("f8")
        return (wide > limits.min - 1) & (wide < float(limits.max + 1))
    if name in ("minimum", "maximum", "clip") and result.dtype.kind == "f":
        return result != 0
    if name == "copysign":
        return ~np.isnan(values[1])
    # NumPy takes a square root for a constant exponent of 0.5.
    if name in (".pow", "power") and values[1].ndim == 0:
        return np.isfinite(values[0]) & (values[0] != 0)
    return True


def grow(rng, arrays, depth, op=None):
    """An expression, NumPy's value of it, and where that is defined."""
    for _ in range(1000):
        if depth == 0:
            number = rng.randrange(len(arrays))
            return str(number), arrays[number], True
        name, count = op or rng.choice(OPS)
        parts = [grow(rng, arrays, rng.randrange(depth)) for _ in range(count)]
        if count > 1 and rng.random() < 0.3:
            number = rng.choice([True, 0, 1, 2, 3, -1, 7, 100, 1000, 0.5, -2.5, 1e10])
            parts[rng.randrange(name == "clip", count)] = number, number, True
        trees, operands, masks = zip(*parts, strict=True)
        try:
            result = find(name, np)(*operands)
        except (TypeError, ValueError, OverflowError):
            continue
        # NumPy's `where` wraps a Python integer that does not fit. Weft refuses it.
        if name == "where" and result.dtype.kind in "iu":
            limits = np.iinfo(result.dtype)
            if any(
                type(o) is int and not limits.min <= o <= limits.max
                for o in operands[1:]
            ):
                continue
        # Another op would magnify the error.
        if op or not is_inexact(name, result):
            mask = is_defined(name, operands, result)
            for other in masks:
                mask = mask & other
            return (name, *trees), result, mask
    raise AssertionError(f"no operands suit {op}")


def widen(tree, arrays, dtype):
    """The last op in a wider type, as NumPy's own errors reach 4 units."""
    name, *parts = tree
    operands = [np.asarray(evaluate(part, np, arrays)).astype(dtype) for part in parts]
    wide = "f8" if name == "erf" else np.longdouble
    return find(name, np)(*(o.astype(wide) for o in operands)).astype(dtype)


@pytest.mark.parametrize("seed", range(int(os.environ.get("WEFT_SEEDS", "4"))))
def test_each_op(seed):
    rng = random.Random(seed)
    with np.errstate(all="ignore"):
        arrays = [
            make_values(t, np.random.default_rng([seed, n]))
            for n, t in enumerate(TYPES * 2)
        ]
        cases = [grow(rng, arrays, 1 + seed % 3, op) for op in OPS]
        results = w.function(lambda *a: [evaluate(c[0], w, a) for c in cases])(*arrays)
        for (tree, want, mask), got in zip(cases, results, strict=True):
            assert got.dtype == want.dtype, tree
            if is_inexact(tree[0], want):
                want = widen(tree, arrays, want.dtype)
                unit = np.spacing(np.minimum(abs(want), np.finfo(want.dtype).max / 2))
                is_right = (got == want) | (abs(got - want) <= MAX_ULPS * unit)
            else:
                is_right = (got == want) & (np.signbit(got) == np.signbit(want))
            is_right |= np.isnan(got) & np.isnan(want)
            wrong = np.flatnonzero(mask & ~is_right)[:4]
            assert not wrong.size, (tree, wrong, got[wrong], want[wrong])
