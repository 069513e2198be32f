"""Points, slices and lookups of tensors."""

from dataclasses import dataclass
from typing import Any

from . import _ir as ir
from . import _scalars as scalars
from ._errors import error
from ._ir import Expr, index_op
from ._scalars import Scalar
from ._tensor import (
    Shape,
    Tensor,
    asarray,
    define,
    get_shape,
    map_points,
    read_point,
    to_extent,
    to_scalar,
)


@dataclass
class View:
    """What a key selects of a tensor."""

    shape: Shape
    # For each axis of the tensor: its first subscript, and for a slice the axis of
    # the view and the step.
    axes: list[tuple[Expr, int | None, int]]

    def locate(self, point: tuple[Expr, ...]) -> tuple[Expr, ...]:
        return tuple(
            start
            if axis is None
            else index_op("addi", index_op("muli", point[axis], step), start)
            for start, axis, step in self.axes
        )


def _from_end(position: Expr, extent: Expr) -> Expr:
    is_negative = position.op == "const" and position.constant < 0
    return index_op("addi", extent, position) if is_negative else position


def _measure(part: slice, extent: Expr) -> tuple[Expr, int, Expr]:
    """The start, the step and the length."""
    step = 1 if part.step is None else to_extent(part.step).constant
    if not step:
        raise error("the step of a slice must be a constant other than 0")
    ends = ir.constant(0), extent
    if step < 0:
        ends = ir.constant(-1), index_op("subi", extent, 1)

    def place(bound: Any, default: Expr) -> Expr:
        if bound is None:
            return default
        position = to_extent(bound)
        if position.op != "const":
            is_negative = index_op(
                "minsi", index_op("maxsi", index_op("subi", 0, position), 0), 1
            )
            position = index_op("addi", position, index_op("muli", is_negative, extent))
        position = _from_end(position, extent)
        return index_op("minsi", index_op("maxsi", position, ends[0]), ends[1])

    start, stop = place(part.start, ends[step < 0]), place(part.stop, ends[step > 0])
    span = index_op("subi", *((stop, start) if step > 0 else (start, stop)))
    if part.start is None and part.stop is None and abs(step) == 1:
        return start, step, extent
    length = index_op("floordivsi", index_op("addi", span, abs(step) - 1), abs(step))
    return start, step, index_op("maxsi", length, 0)


def _list_parts(key: Any) -> list[Any]:
    return list(key) if isinstance(key, tuple) else [key]


def _is_lookup(part: Any) -> bool:
    is_special = part is None or part is Ellipsis or isinstance(part, slice)
    return not is_special and asarray(part).ndim > 0


def select(tensor: Tensor, key: Any) -> View:
    parts = _list_parts(key)
    held = tensor._get()
    name = "this value" if isinstance(held, Scalar) else f"'{held.name}'"
    count = sum(part is not None and part is not Ellipsis for part in parts)
    gaps = [n for n, part in enumerate(parts) if part is Ellipsis]
    is_in_body = bool(ir.current().open_stages or ir.current().loops)
    is_short = (
        count < tensor.ndim
        and not gaps
        and is_in_body
        and any(
            isinstance(part, Tensor) and to_scalar(part, "a subscript").expr.variables
            for part in parts
        )
    )
    if count > tensor.ndim or len(gaps) > 1 or is_short:
        raise error(
            f"{name} has rank {tensor.ndim}, but gets {count} subscripts; give it one "
            "for each axis"
        )
    gap = gaps[0] if gaps else len(parts)
    parts[gap : gap + 1] = [slice(None)] * (tensor.ndim - count)

    shape: list[Expr] = []
    axes: list[tuple[Expr, int | None, int]] = []
    for part in parts:
        if part is None:
            shape.append(ir.constant(1))
        elif isinstance(part, slice):
            start, step, length = _measure(part, get_shape(tensor)[len(axes)])
            axes.append((start, len(shape), step))
            shape.append(length)
        else:
            position = scalars.to_index(to_scalar(part, "a subscript"))
            if not isinstance(held, Scalar) and held.shape is not None:
                position = _from_end(position, held.shape[len(axes)])
                held.is_indexed = True
            axes.append((position, None, 0))
    return View(tuple(shape), axes)


def get_item(tensor: Tensor, key: Any) -> Tensor:
    parts = [asarray(part) if _is_lookup(part) else part for part in _list_parts(key)]
    if not any(isinstance(part, Tensor) and part.ndim > 0 for part in parts):
        view = select(tensor, key)
        return define(
            "slice", view.shape, lambda at: read_point(tensor, view.locate(at))
        )

    is_plain = all(
        part is not None and part is not Ellipsis and not isinstance(part, slice)
        for part in parts
    )
    if not is_plain or len(parts) != tensor.ndim:
        raise error(
            "a lookup by a tensor needs integers for each axis; write a w.stage instead"
        )

    def look_up(*subscripts: Scalar) -> Scalar:
        view = select(tensor, tuple(map(Tensor, subscripts)))
        return read_point(tensor, view.locate(()))

    return map_points("lookup", look_up, *parts)
