"""Stages, pads, and tensors to start from."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any, Literal, overload

import numpy.typing as npt

from . import _ir as ir
from . import _scalars as scalars
from ._errors import error, locate
from ._ir import Expr
from ._scalars import Scalar
from ._tensor import (
    Operand,
    Tensor,
    asarray,
    from_index,
    get_shape,
    make_point,
    make_stage,
    read_point,
    to_dtype,
    to_scalar,
    to_shape,
)

Body = Callable[..., Operand]
ShapeLike = Operand | Sequence[Operand]
PadMode = Literal["edge", "reflect", "symmetric", "wrap", "constant"]


def list_loops(body: Callable[..., object], rank: int | None) -> list[str]:
    if not callable(body):
        raise error("a stage needs a function of its coordinates")
    parameters = inspect.signature(body).parameters.values()
    names = [
        p.name
        for p in parameters
        if p.default is p.empty
        and p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)
    ]
    if rank is not None and any(p.kind == p.VAR_POSITIONAL for p in parameters):
        names += [f"d{axis}" for axis in range(len(names), rank)]
    if rank not in (None, len(names)):
        raise error(
            f"this stage has {len(names)} coordinates, but its shape has rank {rank}; "
            "give it a parameter for each axis"
        )
    return names


@overload
def stage(
    body: Body, *, shape: ShapeLike | None = None, name: str | None = None
) -> Tensor: ...
@overload
def stage(
    *, shape: ShapeLike | None = None, name: str | None = None
) -> Callable[[Body], Tensor]: ...
def stage(
    body: Body | None = None, *, shape: ShapeLike | None = None, name: str | None = None
) -> Any:
    """A function of coordinates. Without a shape it is defined everywhere."""
    if body is None:
        return lambda body: stage(body, shape=shape, name=name)
    trace = ir.current()
    extents = None if shape is None else to_shape(shape)
    loops = list_loops(body, None if extents is None else len(extents))
    own = getattr(body, "__name__", "")
    name = trace.take_name(str(name or (own if own.isidentifier() else "stage")))
    point, first = tuple(map(ir.variable, loops)), trace.count()
    trace.open_stages.append(name)
    try:
        value = to_scalar(body(*map(from_index, point)), f"the value of '{name}'")
    finally:
        trace.open_stages.pop()

    # A stage that is just a reduction holds its sums itself.
    expr = value.expr
    node = expr.detail[0] if expr.op == "at" and expr.operands == point else None
    if (
        isinstance(node, ir.Update)
        and node.base.number > first
        and len(node.dtypes) == 1
    ):
        node.name = node.base.name = name
        node.shape = node.base.shape = extents
        return Tensor(node)
    node = make_stage(name, point, value, extents if loops else ())
    node.location = locate(body)
    return Tensor(node)


def full(
    shape: ShapeLike,
    value: Operand,
    dtype: npt.DTypeLike | None = None,
    *,
    name: str = "full",
) -> Tensor:
    scalar = to_scalar(value, "the fill")
    target = scalar.dtype if dtype is None else to_dtype(dtype)
    extents = to_shape(shape)
    filled = Scalar(scalars.promote(scalar, target), target)
    name = ir.current().take_name(name)
    return Tensor(make_stage(name, make_point(len(extents)), filled, extents))


def zeros(
    shape: ShapeLike, dtype: npt.DTypeLike = float, *, name: str = "zeros"
) -> Tensor:
    return full(shape, 0, dtype, name=name)


def copy(tensor: Operand, *, name: str = "copy") -> Tensor:
    """A tensor with the same values, which may be updated."""
    source = asarray(tensor)
    point = make_point(source.ndim)
    name = ir.current().take_name(name)
    return Tensor(make_stage(name, point, read_point(source, point), get_shape(source)))


def arange(stop: Operand, dtype: npt.DTypeLike = int) -> Tensor:
    return stage(lambda i: i.astype(dtype), shape=stop, name="arange")


def pad(
    tensor: Operand, mode: PadMode, value: float = 0, *, name: str | None = None
) -> Tensor:
    """Extends a tensor in all directions, as `numpy.pad` would."""
    modes = "edge", "reflect", "symmetric", "wrap", "constant"
    if mode not in modes:
        raise error(f"there is no mode {mode!r}; use one of {', '.join(modes)}")
    source = asarray(tensor)
    shape, node = get_shape(source), source._get()
    if isinstance(node, Scalar) or not shape:
        raise error("a scalar has no edges to pad")
    name = ir.current().take_name(name or f"{node.name}_pad")
    fill = scalars.cast(to_scalar(value, "the fill"), source.dtype)
    if fill.op != "const":
        raise error("the fill must be a Python number; for another, use w.where")
    if mode != "edge" or isinstance(node, ir.Input):
        return Tensor(ir.Pad(name, node.dtypes, node.rank, None, node, mode, fill))

    # Unlike a pad, this does not make the source be stored whole.
    def clamp(at: Expr, extent: Expr) -> Expr:
        last = ir.index_op("subi", extent, 1)
        return ir.index_op("maxsi", ir.index_op("minsi", at, last), 0)

    point = make_point(node.rank)
    node.is_indexed = True
    inside = read_point(source, list(map(clamp, point, shape)))
    return Tensor(make_stage(name, point, inside, None))
