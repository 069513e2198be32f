"""Random numbers that depend only on their keys."""

import math

import numpy.typing as npt

from . import _elementwise as elementwise
from . import _ir as ir
from . import _scalars as scalars
from ._errors import error
from ._scalars import Scalar
from ._tensor import Operand, Tensor, map_points, to_dtype


def random(*keys: Operand, dtype: npt.DTypeLike = float) -> Tensor:
    """A float from 0 up to 1, or random bits, for integers such as a seed and coordinates."""
    target = to_dtype(dtype)
    if not keys:
        raise error("a random number needs keys, such as a seed and the coordinates")

    def draw(*given: Scalar) -> Scalar:
        if any(key.dtype.kind == "f" for key in given):
            raise error("the keys of a random number are integers; use astype")
        wide = (scalars.cast(key, scalars.INT64) for key in given)
        return Scalar(ir.make("random", ir.scalar_type(target), *wide), target)

    return map_points("random", draw, *keys)


def random_normal(*keys: Operand, dtype: npt.DTypeLike = float) -> Tensor:
    """Likewise, with a mean of 0 and a variance of 1, by Box and Muller's method."""
    target = to_dtype(dtype)
    if target.kind != "f":
        raise error(f"a normal distribution needs floats, not {target}")
    wide = max(target, scalars.FLOAT32)
    rest, turn = (random(*keys, stream, dtype=wide) for stream in (0, 1))
    radius = elementwise.sqrt(-2 * elementwise.log(1 - rest))
    return (radius * elementwise.cos(2 * math.pi * turn)).astype(target)
