"""Sums and their like, over variables or over axes."""

import builtins
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import numpy.typing as npt

from . import _ir as ir
from . import _scalars as scalars
from ._errors import error
from ._ir import DType, Expr
from ._scalars import FLOAT16, FLOAT32, FLOAT64, INT64, Scalar
from ._tensor import (
    Operand,
    Tensor,
    asarray,
    broadcast_point,
    broadcast_shapes,
    from_index,
    get_shape,
    make_point,
    make_stage,
    read_point,
    to_axis,
    to_dtype,
    to_scalar,
)
from ._updates import to_range

Ranges = dict[Expr, tuple[Expr, Expr]]
Axes = int | Sequence[int] | None
Term = Operand | Callable[..., Operand]


def _fold_in_point(
    ranges: Sequence[tuple[Expr, tuple[Expr, Expr]]],
    starts: tuple[Expr, ...],
    dtypes: Sequence[DType],
    step: Callable[..., Sequence[Scalar]],
) -> tuple[Expr, ...]:
    """No stage can depend on what a loop within a point carries."""
    if not ranges:
        news = step(*map(Scalar, starts, dtypes))
        return tuple(scalars.cast(new, new.dtype) for new in news)
    carried = tuple(ir.carried("total", start.type) for start in starts)
    nexts = _fold_in_point(ranges[1:], carried, dtypes, step)
    loop = ir.PointLoop(*ranges[0], carried, starts, nexts, None, ir.current().count())
    return tuple(loop.make_results())


def _fold(
    kind: str,
    term: Scalar,
    ranges: Ranges,
    starts: Sequence[Scalar],
    step: Callable[..., Sequence[Scalar]],
    may_regroup: bool,
    kept: Sequence[Expr],
) -> Scalar:
    """The last of the values that `step` makes of `starts`, term by term."""
    trace = ir.current()
    free = term.expr.variables.difference(ranges).union(kept)
    dtypes = tuple(start.dtype for start in starts)
    values = tuple(scalars.cast(start, start.dtype) for start in starts)
    if any(variable.op == "carried" for variable in free):
        lasts = _fold_in_point(list(ranges.items()), values, dtypes, step)
        return Scalar(lasts[-1], dtypes[-1])
    point = tuple(sorted(free, key=lambda variable: variable.detail[1]))
    name = trace.take_name("_".join([*trace.open_stages[-1:], kind]))
    base = ir.Stage(name, dtypes, len(point), None, point, values)
    olds = [Scalar(ir.read(base, point, n), dtype) for n, dtype in enumerate(dtypes)]
    values = tuple(scalars.cast(new, new.dtype) for new in step(*olds))
    update = ir.Update(
        name, dtypes, len(point), None, base, point, ranges, point, values, may_regroup
    )
    return Scalar(ir.read(update, point, len(dtypes) - 1), dtypes[-1])


def _convert(scalar: Scalar, dtype: DType) -> Scalar:
    return Scalar(scalars.cast(scalar, dtype), dtype)


def _get_worst(dtype: DType, wants_most: bool) -> Scalar:
    ends: tuple[Any, Any] = -np.inf, np.inf
    if dtype.kind != "f":
        ends = (
            (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        )
    return scalars.lift(dtype.type(ends[not wants_most]))


def _count(ranges: Ranges) -> Expr:
    count = ir.constant(1)
    for start, stop in ranges.values():
        length = ir.index_op("maxsi", ir.index_op("subi", stop, start), 0)
        count = ir.index_op("muli", length, count)
    return count


def _find_extreme(
    kind: str, term: Scalar, ranges: Ranges, kept: Sequence[Expr]
) -> Scalar:
    for start, stop in ranges.values():
        length = ir.index_op("subi", stop, start)
        ir.require(
            ir.index_op("subi", length, 1), f"'{kind}' needs at least one element"
        )
    term = _convert(term, term.dtype)
    wants_most = kind.endswith("max")
    worst = _get_worst(term.dtype, wants_most)
    if not kind.startswith("arg"):
        name = f"{kind}imum"
        return _fold(
            kind,
            term,
            ranges,
            [worst],
            lambda old: [scalars.apply(name, old, term)],
            False,
            kept,
        )

    # Several variables count as one, in row-major order.
    position, first = next((v, r[0]) for v, r in ranges.items())
    if len(ranges) > 1:
        position = first = ir.constant(0)
        for variable, (start, stop) in ranges.items():
            row = ir.index_op("muli", position, ir.index_op("subi", stop, start))
            position = ir.index_op("addi", row, ir.index_op("subi", variable, start))

    def step(best: Scalar, place: Scalar) -> list[Scalar]:
        wins = scalars.apply("greater" if wants_most else "less", term, best)
        if term.dtype.kind == "f":
            is_first_nan = scalars.apply(
                "greater", scalars.apply("isnan", term), scalars.apply("isnan", best)
            )
            wins = scalars.apply("bitwise_or", wins, is_first_nan)
        new = term, Scalar(position, INT64)
        return [
            scalars.choose(wins, *pair) for pair in zip(new, (best, place), strict=True)
        ]

    return _fold(kind, term, ranges, [worst, Scalar(first, INT64)], step, False, kept)


def _accumulate(
    kind: str,
    term: Scalar,
    ranges: Ranges,
    dtype: DType | None,
    may_regroup: bool,
    kept: Sequence[Expr],
) -> Scalar:
    sample = np.ones(1, term.dtype)
    result = dtype or getattr(np, kind)(sample).dtype
    # Long sums would lose their small terms.
    is_widened = result == FLOAT16 or (
        result == FLOAT32 and may_regroup and kind != "prod"
    )
    running = (FLOAT32 if result == FLOAT16 else FLOAT64) if is_widened else result
    term = _convert(_convert(term, result), running)
    name = "multiply" if kind == "prod" else "add"
    start = scalars.lift(running.type(kind == "prod"))
    total = _fold(
        kind,
        term,
        ranges,
        [start],
        lambda old: [scalars.apply(name, old, term)],
        may_regroup,
        kept,
    )
    if kind == "mean":
        total = scalars.apply("divide", total, Scalar(_count(ranges), INT64, True))
    return _convert(total, result)


def _reduce(
    kind: str,
    term: Term,
    axis: Axes,
    keepdims: bool,
    dtype: npt.DTypeLike | None,
    named: dict[str, Any],
) -> Tensor:
    def combine(value: Scalar, ranges: Ranges, kept: Sequence[Expr] | None) -> Scalar:
        if kind in ("sum", "prod", "mean"):
            target = None if dtype is None else to_dtype(dtype)
            return _accumulate(
                kind, value, ranges, target, kept is not None, kept or ()
            )
        return _find_extreme(kind, value, ranges, kept or ())

    if callable(term):
        if not named or axis is not None or keepdims:
            raise error(
                f"name the range of each variable, as in w.{kind}(lambda k: ..., k=n)"
            )
        ranges = {ir.variable(name): to_range(given) for name, given in named.items()}
        arguments = dict(zip(named, map(from_index, ranges), strict=True))
        ir.current().open_terms += 1
        try:
            value = to_scalar(term(**arguments), f"a term of '{kind}'")
        finally:
            ir.current().open_terms -= 1
        return Tensor(combine(value, ranges, None))
    if named:
        raise error(f"ranges go with a function; give w.{kind} a lambda, or use 'axis'")

    tensor = asarray(term)
    shape, point = get_shape(tensor), make_point(tensor.ndim)
    given = (
        range(len(shape))
        if axis is None
        else axis
        if isinstance(axis, Sequence)
        else [axis]
    )
    axes = sorted(to_axis(a, len(shape)) for a in given)
    if len(set(axes)) < len(axes):
        raise error(f"{axis} repeats an axis")
    ranges = {point[a]: (ir.constant(0), shape[a]) for a in axes}
    ranges = ranges or {ir.variable("k"): to_range(1)}
    kept = [at for at in point if at not in ranges]
    value = combine(read_point(tensor, point), ranges, kept)
    dims = [
        (ir.variable(f"d{a}"), ir.constant(1)) if a in axes else (point[a], shape[a])
        for a in range(len(shape))
        if keepdims or a not in axes
    ]
    return _finish(kind, value, dims)


def _finish(stem: str, value: Scalar, dims: Sequence[tuple[Expr, Expr]]) -> Tensor:
    if not dims:
        return Tensor(replace(value, is_weak=False))
    point, shape = zip(*dims, strict=True)
    return Tensor(make_stage(ir.current().take_name(stem), point, value, shape))


def sum(
    term: Term,
    axis: Axes = None,
    *,
    keepdims: bool = False,
    dtype: npt.DTypeLike | None = None,
    **ranges: Any,
) -> Tensor:
    """Adds a function's terms in their order, or a tensor's elements in any order."""
    return _reduce("sum", term, axis, keepdims, dtype, ranges)


def prod(
    term: Term,
    axis: Axes = None,
    *,
    keepdims: bool = False,
    dtype: npt.DTypeLike | None = None,
    **ranges: Any,
) -> Tensor:
    return _reduce("prod", term, axis, keepdims, dtype, ranges)


def mean(
    term: Term,
    axis: Axes = None,
    *,
    keepdims: bool = False,
    dtype: npt.DTypeLike | None = None,
    **ranges: Any,
) -> Tensor:
    return _reduce("mean", term, axis, keepdims, dtype, ranges)


def max(
    term: Term, axis: Axes = None, *, keepdims: bool = False, **ranges: Any
) -> Tensor:
    return _reduce("max", term, axis, keepdims, None, ranges)


def min(
    term: Term, axis: Axes = None, *, keepdims: bool = False, **ranges: Any
) -> Tensor:
    return _reduce("min", term, axis, keepdims, None, ranges)


def argmax(
    term: Term, axis: Axes = None, *, keepdims: bool = False, **ranges: Any
) -> Tensor:
    """The first place of the maximum. Over one variable, that is its value."""
    return _reduce("argmax", term, axis, keepdims, None, ranges)


def argmin(
    term: Term, axis: Axes = None, *, keepdims: bool = False, **ranges: Any
) -> Tensor:
    """The first place of the minimum. Over one variable, that is its value."""
    return _reduce("argmin", term, axis, keepdims, None, ranges)


def matmul(left: Operand, right: Operand) -> Tensor:
    """As NumPy's. Its sums may be regrouped."""
    a, b = asarray(left), asarray(right)
    own, other = get_shape(a), get_shape(b)
    if not own or not other:
        raise error("a matrix product needs tensors; multiply by a scalar with '*'")
    length, depth = own[-1], other[-builtins.min(2, len(other))]
    message = "a row of ", length, " elements cannot multiply a column of ", depth
    ir.require_equal(length, depth, *message)

    batch = broadcast_shapes(own[:-2], other[:-2])
    outer = make_point(len(batch))
    rows = [(ir.variable("i"), extent) for extent in own[-2:-1]]
    columns = [(ir.variable("j"), other[-1])] if len(other) > 1 else []
    k = ir.variable("k")
    factors = (
        read_point(a, [*broadcast_point(own[:-2], batch, outer), *dict(rows), k]),
        read_point(b, [*broadcast_point(other[:-2], batch, outer), k, *dict(columns)]),
    )
    result = np.result_type(a.dtype, b.dtype)
    running = FLOAT32 if result == FLOAT16 else result
    term = scalars.apply("multiply", *(_convert(f, running) for f in factors))
    dims = [*zip(outer, batch, strict=True), *rows, *columns]
    total = _fold(
        "products",
        term,
        {k: (ir.constant(0), length)},
        [scalars.lift(running.type(0))],
        lambda old: [scalars.apply("add", old, term)],
        True,
        list(dict(dims)),
    )
    return _finish("matmul", _convert(total, result), dims)
