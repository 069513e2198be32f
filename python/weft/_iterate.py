"""Loops that carry tensors, or scalars within one point."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from typing import Any

from . import _ir as ir
from . import _scalars as scalars
from ._errors import error
from ._ir import Carry, Counter, Expr, Node
from ._scalars import BOOL, Scalar
from ._tensor import (
    Operand,
    Tensor,
    asarray,
    from_index,
    get_shape,
    make_point,
    make_stage,
    read_point,
    to_scalar,
)

Step = Callable[..., Sequence[Operand]]
Until = Callable[..., Operand] | None


def _get_scalar(tensor: Tensor) -> Scalar:
    """Any of its points, for the sake of its type."""
    return read_point(tensor, make_point(tensor.ndim))


def _take_step(step: Step, t: Expr, state: Sequence[Tensor]) -> list[Tensor]:
    # A step may assign to the tensors that it gets.
    returned = step(from_index(t), *(Tensor(tensor._get()) for tensor in state))
    if not isinstance(returned, tuple | list) or len(returned) != len(state):
        raise error(f"the step must return a tuple of {len(state)}, like the state")
    results = [asarray(value) for value in returned]
    for number, (old, new) in enumerate(zip(state, results, strict=True)):
        if old.ndim != new.ndim:
            raise error(
                f"a carried tensor must keep its shape, but number {number} has rank "
                f"{old.ndim}, and its next value {new.ndim}"
            )
    return results


def _test(until: Callable[..., Operand], state: Sequence[Tensor]) -> Expr:
    returned = until(*(Tensor(tensor._get()) for tensor in state))
    return scalars.cast(to_scalar(returned, "the value of 'until'"), BOOL)


def _convert(tensor: Tensor, like: Scalar, number: int) -> Tensor:
    scalar = _get_scalar(tensor)
    if scalar.dtype != like.dtype and not (
        scalar.is_weak and scalars.common_type(scalar, like) == like.dtype
    ):
        raise error(
            f"a carried value must keep its type, but number {number} is {like.dtype}, "
            f"and its next value {scalar.dtype}; use astype"
        )
    if tensor.ndim > 0:
        return tensor
    return Tensor(
        replace(like, expr=scalars.promote(scalar, like.dtype), unwrapped=None)
    )


class _Loop:
    """Tracing is the same for both kinds, apart from these methods."""

    t: Expr

    def carry(self, start: Tensor) -> Tensor:
        raise NotImplementedError

    def close(self, nexts: list[Tensor], done: Expr | None) -> list[Tensor]:
        raise NotImplementedError


class _PointLoop(_Loop):
    def __init__(self, steps: Expr | None) -> None:
        self.first, self.steps = ir.current().count(), steps
        self.t = ir.carried("t", ir.INDEX)
        self.starts: list[Expr] = []
        self.state: list[Scalar] = []

    def carry(self, start: Tensor) -> Tensor:
        scalar = to_scalar(start, "within a stage, a sum or w.over, the state")
        self.starts.append(scalar.expr)
        self.state.append(replace(scalar, expr=ir.carried("state", scalar.expr.type)))
        return Tensor(self.state[-1])

    def close(self, nexts: list[Tensor], done: Expr | None) -> list[Tensor]:
        loop = ir.PointLoop(
            self.t,
            (ir.constant(0), self.steps),
            tuple(scalar.expr for scalar in self.state),
            tuple(self.starts),
            tuple(read_point(tensor, ()).expr for tensor in nexts),
            done,
            self.first,
        )
        return [
            Tensor(replace(scalar, expr=last))
            for scalar, last in zip(self.state, loop.make_results(), strict=True)
        ]


def _to_node(tensor: Tensor, name: str) -> Node:
    held = tensor._get()
    if isinstance(held, Node):
        get_shape(tensor)
        return held
    if held.expr.op == "at" and isinstance(held.expr.detail[0], Carry):
        carry: Node = held.expr.detail[0]
        if carry.rank == 0:
            return carry
    return make_stage(ir.current().take_name(name), (), held, ())


def _wrap(node: Node, is_weak: bool) -> Tensor:
    if node.rank > 0:
        return Tensor(node)
    return Tensor(Scalar(ir.read(node, ()), node.dtypes[0], is_weak))


def _to_count(steps: Expr) -> Expr | None:
    """`steps` as an extent, if it is known before the run."""
    if steps.is_extent:
        return steps
    read = steps.operands[0] if steps.op == "arith.index_cast" else steps
    if read.op == "at" and read.detail[0] in ir.current().scalar_arguments:
        return ir.make("value", ir.INDEX, detail=read.detail[0])
    return None


class _TensorLoop(_Loop):
    def __init__(self, steps: Expr | None, name: str) -> None:
        trace = ir.current()
        self.steps, self.carries = steps, list[Carry]()
        self.weak: list[bool] = []
        self.counter = Counter(trace.take_name(name), (scalars.INT64,), 0, ())
        self.counter.steps = steps and _to_count(steps)
        self.t = ir.make("value", ir.INDEX, detail=self.counter)
        trace.counters.append(self.counter)

    def carry(self, start: Tensor) -> Tensor:
        node = _to_node(start, f"{self.counter.name}_start")
        name = ir.current().take_name(f"{self.counter.name}_state")
        self.carries.append(Carry(name, node.dtypes, node.rank, node.shape))
        self.carries[-1].start, self.carries[-1].loop = node, self.counter
        self.weak.append(_get_scalar(start).is_weak)
        return _wrap(self.carries[-1], self.weak[-1])

    def close(self, nexts: list[Tensor], done: Expr | None) -> list[Tensor]:
        trace, name = ir.current(), self.counter.name
        values = [_to_node(tensor, f"{name}_next") for tensor in nexts]
        for carry, value in zip(self.carries, values, strict=True):
            for axis, (old, new) in enumerate(
                zip(carry.shape or (), value.shape or (), strict=True)
            ):
                message = f"a carried tensor must keep its shape, but axis {axis} has "
                ir.require_equal(old, new, message, old, " elements, and then ", new)
        if self.steps and not self.counter.steps:
            is_over = ir.make("arith.cmpi sge,", "i1", self.t, self.steps)
            done = ir.make("arith.ori", "i1", is_over, done) if done else is_over
        until = _to_node(Tensor(Scalar(done, BOOL)), f"{name}_until") if done else None
        repeat = ir.Repeat(
            trace.take_name(f"{name}_end"),
            (),
            0,
            None,
            self.counter,
            dict(zip(self.carries, values, strict=True)),
            until,
        )
        # What the steps share is computed once.
        ir.store_sources(
            [*values, *filter(None, [until])], lambda n: n.number > self.counter.number
        )

        results = []
        for carry, is_weak in zip(self.carries, self.weak, strict=True):
            own = trace.take_name(f"{name}_result")
            final = ir.Final(own, carry.dtypes, carry.rank, carry.shape)
            final.carry, final.repeat = carry, repeat
            results.append(_wrap(final, is_weak))
        return results


def _settle(like: Scalar, next: Scalar) -> Scalar:
    """A Python number takes the type that the step gives it."""
    if not like.is_weak:
        return like
    return replace(like, dtype=scalars.common_type(like, next), is_weak=next.is_weak)


def iterate(
    step: Step,
    state: Sequence[Operand],
    steps: Operand | None = None,
    until: Until = None,
    *,
    name: str = "loop",
) -> tuple[Any, ...]:
    """Repeats `state = step(t, *state)` for `steps` steps, or `until(*state)` holds.

    `until` is tested before each step. Within a stage, the state is scalars.
    """
    trace = ir.current()
    if not isinstance(state, tuple | list) or not state:
        raise error("the state of a loop is a tuple, as in (u,)")
    if steps is None and until is None:
        raise error("a loop needs 'steps', 'until' or both")
    if not callable(step) or not (until is None or callable(until)):
        raise error("'step' and 'until' are functions of the state")
    count = None if steps is None else scalars.to_index(to_scalar(steps, "'steps'"))
    starts = [asarray(value) for value in state]
    types = [_get_scalar(start) for start in starts]
    is_in_point = bool(trace.open_stages or trace.loops or trace.open_terms)
    saved = [copy(v) for v in (trace.names, trace.suffixes, trace.requirements)]

    while True:
        depth = len(trace.counters)
        loop = _PointLoop(count) if is_in_point else _TensorLoop(count, str(name))
        try:
            carried = [
                loop.carry(_convert(start, like, number))
                for number, (start, like) in enumerate(zip(starts, types, strict=True))
            ]
            done = until and _test(until, carried)
            nexts = _take_step(step, loop.t, carried)
        finally:
            del trace.counters[depth:]
        settled = list(map(_settle, types, map(_get_scalar, nexts)))
        if settled == types:
            break
        # A type only ever grows, so this ends.
        types = settled
        trace.names, trace.suffixes, trace.requirements = map(copy, saved)  # type: ignore[assignment]
    return tuple(loop.close(list(map(_convert, nexts, types, range(len(types)))), done))
