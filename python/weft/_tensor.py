"""Traced values, and what works on them point by point."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NoReturn, Union

import numpy as np
import numpy.typing as npt

from . import _ir as ir
from . import _scalars as scalars
from ._errors import error
from ._ir import DType, Expr, Node
from ._scalars import Scalar

Operand = Union["Tensor", bool, float, np.generic, npt.NDArray[Any]]
Shape = tuple[Expr, ...]


def _operator(name: str, is_reflected: bool = False) -> Callable[..., Tensor]:
    def method(*operands: Operand) -> Tensor:
        ordered = operands[::-1] if is_reflected else operands
        return apply(name, *ordered, stays_weak=True)

    return method


class Tensor:
    """A traced value: a tensor, a stage that is defined everywhere, or a scalar."""

    __slots__ = ("_held",)
    # NumPy's scalars leave their operators to this class.
    __array_priority__ = 100

    def __init__(self, held: Node | Scalar) -> None:
        self._held = held

    def _get(self) -> Node | Scalar:
        return self._held

    def _set(self, held: Node) -> None:
        self._held = held

    @property
    def dtype(self) -> DType:
        held = self._get()
        return held.dtype if isinstance(held, Scalar) else held.dtypes[0]

    @property
    def ndim(self) -> int:
        held = self._get()
        return 0 if isinstance(held, Scalar) else held.rank

    @property
    def shape(self) -> tuple[Any, ...]:
        """Each extent acts like a Python integer."""
        return tuple(
            e.constant if e.op == "const" else from_index(e) for e in get_shape(self)
        )

    @property
    def size(self) -> Any:
        size = 1
        for extent in self.shape:
            size = size * extent
        return size

    @property
    def T(self) -> Tensor:
        return transpose(self)

    def astype(self, dtype: npt.DTypeLike) -> Tensor:
        """Floats are cut toward zero, and saturate. Integers wrap."""
        target = to_dtype(dtype)

        def convert(scalar: Scalar) -> Scalar:
            if scalar.expr.type == ir.INDEX and target == scalars.INT64:
                return Scalar(scalar.expr, target)
            return Scalar(scalars.cast(replace(scalar, is_weak=False), target), target)

        return map_points("astype", convert, self)

    def __getitem__(self, key: Any) -> Tensor:
        from ._indexing import get_item

        return get_item(self, key)

    def __setitem__(self, key: Any, value: Operand) -> None:
        from ._updates import set_item

        set_item(self, key, value)

    def __matmul__(self, other: Operand) -> Tensor:
        from ._reductions import matmul

        return matmul(self, other)

    def __rmatmul__(self, other: Operand) -> Tensor:
        return asarray(other) @ self

    def __array_ufunc__(
        self, ufunc: np.ufunc, method: str, *operands: Operand, **options: Any
    ) -> Tensor:
        name = ufunc.__name__
        if method == "__call__" and not options:
            if name == "matmul":
                return asarray(operands[0]) @ operands[1]
            if name in scalars.RULES or name in scalars.COMPARISONS:
                return apply(name, *operands)
        raise error(f"NumPy's '{name}' cannot be traced in this form; write a w.stage")

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        raise error(
            "NumPy cannot take a traced value; use Weft's functions, and index an "
            "array as w.asarray(array)[i]"
        )

    def __bool__(self) -> NoReturn:
        raise error(
            "a traced value cannot steer Python's 'if', 'and', 'or', 'min' or 'max'; "
            "use w.where, '&', '|', w.minimum or w.maximum"
        )

    def __index__(self) -> NoReturn:
        raise error(
            "a traced value is no Python number; loop with w.over or w.sum instead of "
            "'range', convert with astype, and index a list as w.asarray(list)[i]"
        )

    def __iter__(self) -> Iterator[Tensor]:
        raise error("a traced tensor cannot be unpacked; index it, or loop with w.over")

    def __len__(self) -> NoReturn:
        raise error("'len' needs a Python number; use .shape[0]")

    def __repr__(self) -> str:
        return f"<traced {self.dtype} of rank {self.ndim}>"

    __add__, __radd__ = _operator("add"), _operator("add", True)
    __sub__, __rsub__ = _operator("subtract"), _operator("subtract", True)
    __mul__, __rmul__ = _operator("multiply"), _operator("multiply", True)
    __truediv__, __rtruediv__ = _operator("divide"), _operator("divide", True)
    __floordiv__ = _operator("floor_divide")
    __rfloordiv__ = _operator("floor_divide", True)
    __mod__, __rmod__ = _operator("remainder"), _operator("remainder", True)
    __pow__, __rpow__ = _operator("power"), _operator("power", True)
    __and__, __rand__ = _operator("bitwise_and"), _operator("bitwise_and", True)
    __or__, __ror__ = _operator("bitwise_or"), _operator("bitwise_or", True)
    __xor__, __rxor__ = _operator("bitwise_xor"), _operator("bitwise_xor", True)
    __lshift__, __rlshift__ = _operator("left_shift"), _operator("left_shift", True)
    __rshift__, __rrshift__ = _operator("right_shift"), _operator("right_shift", True)
    __lt__, __le__ = _operator("less"), _operator("less_equal")
    __gt__, __ge__ = _operator("greater"), _operator("greater_equal")
    __eq__ = _operator("equal")  # type: ignore[assignment]
    __ne__ = _operator("not_equal")  # type: ignore[assignment]
    __neg__, __pos__ = _operator("negative"), _operator("positive")
    __abs__, __invert__ = _operator("absolute"), _operator("invert")
    __hash__ = object.__hash__


def to_dtype(dtype: npt.DTypeLike) -> DType:
    try:
        result = np.dtype(dtype)
    except TypeError:
        raise error(f"{dtype!r} is no element type; use one of NumPy's") from None
    ir.scalar_type(result)
    return result


def from_index(expr: Expr) -> Tensor:
    return Tensor(Scalar(expr, scalars.INT64, True))


def asarray(
    value: Operand | Sequence[Any], dtype: npt.DTypeLike | None = None
) -> Tensor:
    """An array or a list as a constant, with the elements that it has now."""
    if dtype is not None and isinstance(value, Tensor):
        return value.astype(dtype)
    if isinstance(value, Tensor):
        return value
    if dtype is None and isinstance(value, bool | int | float | np.generic):
        return Tensor(scalars.lift(value))
    if isinstance(value, list | tuple) and any(isinstance(v, Tensor) for v in value):
        return stack(value) if dtype is None else stack(value).astype(dtype)
    try:
        elements = np.array(value, dtype, order="C")
    except (TypeError, ValueError, OverflowError) as reason:
        raise error(f"this is no array: {reason}") from None
    elements = elements.astype(to_dtype(elements.dtype.newbyteorder("=")), copy=False)
    if elements.ndim == 0:
        return Tensor(scalars.lift(elements.flat[0]))
    name = ir.current().take_name("constant")
    shape = tuple(map(ir.constant, elements.shape))
    return Tensor(ir.Input(name, (elements.dtype,), elements.ndim, shape, elements))


def get_shape(tensor: Tensor) -> Shape:
    held = tensor._get()
    if isinstance(held, Scalar):
        return ()
    if held.shape is None:
        raise error(
            f"'{held.name}' is defined everywhere, and has no shape; read its points "
            "in a stage, or give it one with w.stage(..., shape=...)"
        )
    return held.shape


def read_point(tensor: Tensor, point: Sequence[Expr]) -> Scalar:
    held = tensor._get()
    if isinstance(held, Scalar):
        return held
    return Scalar(ir.read(held, point), held.dtypes[0])


def to_scalar(value: Operand, role: str) -> Scalar:
    if value is None:
        raise error(f"{role} is None; is a 'return' missing?")
    tensor = asarray(value)
    if tensor.ndim != 0:
        raise error(f"{role} must be one value, but has rank {tensor.ndim}; index it")
    return read_point(tensor, ())


def to_extent(value: Operand) -> Expr:
    expr = scalars.to_index(to_scalar(value, "an extent"))
    if not expr.is_extent:
        raise error(
            "an extent or a range may depend only on shapes and on Python integers, "
            "through + - * // w.minimum and w.maximum; to vary it by point, take the "
            "largest and mask with w.where"
        )
    return expr


def to_shape(shape: Operand | Sequence[Operand]) -> Shape:
    """A negative extent counts as 0."""
    parts = shape if isinstance(shape, Sequence) else [shape]
    return tuple(
        e if e.op == "dim" else ir.index_op("maxsi", e, 0)
        for e in map(to_extent, parts)
    )


def make_point(rank: int) -> tuple[Expr, ...]:
    return tuple(ir.variable(f"d{axis}") for axis in range(rank))


def check_variables(exprs: Sequence[Expr], allowed: Sequence[Expr]) -> None:
    for expr in exprs:
        for stray in expr.variables.difference(allowed):
            raise error(
                f"this uses the loop variable '{stray.detail[0]}' of "
                f"{stray.location.file}:{stray.location.line}, outside its stage or "
                "loop; make it a subscript, or accumulate into a tensor from w.zeros"
            )


def make_stage(
    name: str, point: tuple[Expr, ...], value: Scalar, shape: Shape | None
) -> ir.Stage:
    """`name` is taken already."""
    check_variables([value.expr], point)
    expr = scalars.cast(value, value.dtype)
    return ir.Stage(name, (value.dtype,), len(point), shape, point, (expr,))


def define(
    stem: str, shape: Shape, body: Callable[[tuple[Expr, ...]], Scalar]
) -> Tensor:
    point = make_point(len(shape))
    value = body(point)
    if not shape:
        return Tensor(value)
    return Tensor(make_stage(ir.current().take_name(stem), point, value, shape))


def if_one(extent: Expr, one: Expr, other: Expr) -> Expr:
    """Each case is compiled by itself, so a step of a loop cannot choose."""
    if extent.op == "const" or one is other or ir.find_counter(extent):
        return one if extent.constant == 1 else other
    ir.current().stretchable[extent] = None
    return ir.make("if_one", one.type, extent, one, other)


def stretch(extent: Expr, target: Expr) -> None:
    """Requires that `extent` broadcasts to `target`."""
    if extent is not target:
        message = "the extents ", extent, " and ", target, " do not broadcast"
        ir.require_equal(if_one(extent, target, extent), target, *message)


def broadcast_shapes(*shapes: Shape) -> Shape:
    result = []
    for axis in range(-max(map(len, shapes)), 0):
        extents = list(dict.fromkeys(s[axis] for s in shapes if len(s) >= -axis))
        widest = next((e for e in extents if e.constant not in (None, 1)), None)
        if widest is None:
            widest = extents[0]
            for extent in extents[1:]:
                if extent.constant != 1:
                    widest = if_one(widest, extent, widest)
        for extent in extents:
            stretch(extent, widest)
        result.append(widest)
    return tuple(result)


def broadcast_point(own: Shape, shape: Shape, point: Sequence[Expr]) -> list[Expr]:
    """Where `point` of `shape` lies in a tensor of the shape `own`."""
    first = len(shape) - len(own)
    return [
        at if extent is whole else if_one(extent, ir.constant(0), at)
        for extent, whole, at in zip(own, shape[first:], point[first:], strict=True)
    ]


def map_points(
    stem: str, function: Callable[..., Scalar], *operands: Operand
) -> Tensor:
    tensors = [asarray(operand) for operand in operands]
    shapes = [get_shape(tensor) for tensor in tensors]
    shape = broadcast_shapes(*shapes)

    def body(point: tuple[Expr, ...]) -> Scalar:
        points = (broadcast_point(own, shape, point) for own in shapes)
        return function(*map(read_point, tensors, points))

    return define(stem, shape, body)


def apply(name: str, *operands: Operand, stays_weak: bool = False) -> Tensor:
    """A ufunc. Under an operator, Python numbers give a Python number."""

    def function(*values: Scalar) -> Scalar:
        result = scalars.apply(name, *values)
        is_weak = all(v.is_weak for v in values) and result.dtype.kind != "b"
        return replace(result, is_weak=stays_weak and is_weak)

    return map_points(name, function, *operands)


def to_axis(axis: int, rank: int) -> int:
    if not isinstance(axis, int) or not -rank <= axis < rank:
        raise error(f"a tensor of rank {rank} has no axis {axis!r}")
    return axis % rank


def transpose(tensor: Operand, axes: Sequence[int] | None = None) -> Tensor:
    source = asarray(tensor)
    shape, rank = get_shape(source), source.ndim
    order = [to_axis(a, rank) for a in (range(rank)[::-1] if axes is None else axes)]
    if sorted(order) != list(range(rank)):
        raise error(f"{axes} must list each of the {rank} axes once")
    return define(
        "transpose",
        tuple(shape[axis] for axis in order),
        lambda point: read_point(source, [point[order.index(a)] for a in range(rank)]),
    )


def stack(tensors: Sequence[Operand], axis: int = 0) -> Tensor:
    """Joins tensors along a new axis. Unlike NumPy's, it broadcasts them."""
    parts = [asarray(tensor) for tensor in tensors]
    if not parts:
        raise error("there is nothing to stack")
    shapes = [get_shape(part) for part in parts]
    shape = broadcast_shapes(*shapes)
    axis = to_axis(axis, len(shape) + 1)

    def body(point: tuple[Expr, ...]) -> Scalar:
        rest = point[:axis] + point[axis + 1 :]
        points = (broadcast_point(own, shape, rest) for own in shapes)
        *others, result = map(read_point, parts, points)
        for number, value in reversed(list(enumerate(others))):
            test = ir.make("arith.cmpi eq,", "i1", point[axis], ir.constant(number))
            result = scalars.choose(Scalar(test, scalars.BOOL), value, result)
        return result

    return define(
        "stack", (*shape[:axis], ir.constant(len(parts)), *shape[axis:]), body
    )
