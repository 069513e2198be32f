"""Functions that work point by point, as NumPy's of the same names do."""

from collections.abc import Callable

import numpy as np

from . import _scalars as scalars
from ._tensor import Operand, Tensor, apply, asarray, map_points


def _unary(name: str) -> Callable[[Operand], Tensor]:
    def function(value: Operand) -> Tensor:
        return apply(name, value)

    function.__name__ = function.__qualname__ = name
    return function


def _binary(name: str) -> Callable[[Operand, Operand], Tensor]:
    def function(left: Operand, right: Operand) -> Tensor:
        return apply(name, left, right)

    function.__name__ = function.__qualname__ = name
    return function


abs = _unary("absolute")
negative = _unary("negative")
sign = _unary("sign")
square = _unary("square")
floor = _unary("floor")
ceil = _unary("ceil")
trunc = _unary("trunc")
rint = _unary("rint")
sqrt = _unary("sqrt")
cbrt = _unary("cbrt")
exp = _unary("exp")
exp2 = _unary("exp2")
expm1 = _unary("expm1")
log = _unary("log")
log2 = _unary("log2")
log10 = _unary("log10")
log1p = _unary("log1p")
sin = _unary("sin")
cos = _unary("cos")
tan = _unary("tan")
arcsin = _unary("arcsin")
arccos = _unary("arccos")
arctan = _unary("arctan")
sinh = _unary("sinh")
cosh = _unary("cosh")
tanh = _unary("tanh")
arcsinh = _unary("arcsinh")
arccosh = _unary("arccosh")
arctanh = _unary("arctanh")
erf = _unary("erf")
isnan = _unary("isnan")
isinf = _unary("isinf")
isfinite = _unary("isfinite")
logical_not = _unary("logical_not")
minimum = _binary("minimum")
maximum = _binary("maximum")
power = _binary("power")
arctan2 = _binary("arctan2")
copysign = _binary("copysign")
logical_and = _binary("logical_and")
logical_or = _binary("logical_or")
logical_xor = _binary("logical_xor")


def round(value: Operand) -> Tensor:
    """To the nearest whole number, and to the even one of two."""
    tensor = asarray(value)
    return tensor if tensor.dtype.kind in "iu" else rint(tensor)


def where(condition: Operand, if_true: Operand, if_false: Operand) -> Tensor:
    """Both sides are computed, so both must stay inside their tensors."""
    return map_points("where", scalars.choose, condition, if_true, if_false)


def clip(value: Operand, low: "Operand | None", high: "Operand | None") -> Tensor:
    result = asarray(value)
    # A Python integer beyond the type limits nothing.
    if result.dtype.kind in "iu":
        limits = np.iinfo(result.dtype)
        low = None if type(low) is int and low < limits.min else low
        high = None if type(high) is int and high > limits.max else high
    steps = [
        (name, end)
        for name, end in (("maximum", low), ("minimum", high))
        if end is not None
    ]

    def limit(point: scalars.Scalar, *ends: scalars.Scalar) -> scalars.Scalar:
        dtype = scalars.common_type(point, *ends)
        if not point.is_weak and point.dtype != dtype:
            point = scalars.Scalar(scalars.cast(point, dtype), dtype)
        for (name, _), end in zip(steps, ends, strict=True):
            point = scalars.apply(name, point, end)
        return point

    return map_points("clip", limit, result, *(end for _, end in steps))
