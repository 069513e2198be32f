"""Loops, and the assignments to points and slices in them."""

from collections.abc import Iterator, Sequence
from typing import Any

from . import _ir as ir
from . import _scalars as scalars
from ._errors import error, here
from ._indexing import select
from ._ir import Expr, Node, Update
from ._scalars import Scalar
from ._tensor import (
    Operand,
    Tensor,
    asarray,
    broadcast_point,
    check_variables,
    from_index,
    get_shape,
    make_point,
    make_stage,
    read_point,
    stretch,
    to_extent,
)

Range = Any  # An extent, a pair of them, or a `range`.


def to_range(given: Range) -> tuple[Expr, Expr]:
    if isinstance(given, range) and given.step == 1:
        given = given.start, given.stop
    if not isinstance(given, Sequence):
        given = 0, given
    if len(given) != 2 or isinstance(given, range):
        raise error("a range is n or (start, stop); multiply its variable for a step")
    return to_extent(given[0]), to_extent(given[1])


def over(*ranges: Range) -> Iterator[Any]:
    """Loops over the ranges, the last one fastest. The body is traced once."""
    trace = ir.current()
    if trace.open_stages or not ranges:
        raise error(
            "w.over needs a range, and cannot be inside a stage; use w.sum there"
        )
    depth = sum(len(loop.ranges) for loop in trace.loops)
    loop = ir.Loop(
        {ir.variable(f"r{depth + n}"): to_range(r) for n, r in enumerate(ranges)},
        here(),
        trace.count(),
    )
    return _run_once(trace, loop)


def _run_once(trace: ir.Trace, loop: ir.Loop) -> Iterator[Any]:
    variables = tuple(map(from_index, loop.ranges))
    earlier_fault = trace.fault
    trace.fault = error("a loop over w.over cannot be left early", loop.location)
    trace.loops.append(loop)
    yield variables if len(variables) > 1 else variables[0]
    if trace.loops.pop() is not loop:
        raise error("loops over w.over must nest; give one w.over all ranges")
    trace.fault = earlier_fault
    if not loop.updates:
        raise error(
            "this loop assigns to no point of a tensor, and so would run just once; "
            "assign as in t[i] += x, or use Python's range",
            loop.location,
        )


def _find_origin(node: Node, first: int) -> Node:
    """The value that a tensor had before the nodes from `first` on."""
    while isinstance(node, Update) and node.number > first and node.shape is not None:
        node = node.base
    return node


def _only_adds(update: Update) -> bool:
    own = [
        e for e in ir.list_reads(ir.list_exprs(update)) if e.detail[0] is update.base
    ]
    value = update.values[0]
    return (
        len(own) == 1
        and own[0].operands == update.subscripts
        and value.op in ("arith.addi", "arith.addf", "arith.subi", "arith.subf")
        and value.operands[0] is own[0]
        and own[0] not in ir.list_reads(value.operands[1:])
    )


def _check_order(update: Update, loop: ir.Loop) -> None:
    """Each assignment runs over the whole loop before the next, which must not show."""

    def list_inputs(statement: Update) -> set[Node]:
        """What it reads, apart from its own tensor directly."""
        direct = [s for s in ir.list_sources(statement) if s is not statement.base]
        nodes = ir.postorder(
            direct, lambda n: ir.list_sources(n) if n.number > loop.first else ()
        )
        return {_find_origin(node, loop.first) for node in nodes}

    def follows_point_by_point(earlier: Update) -> bool:
        reads = ir.list_reads(ir.list_exprs(update))
        own = [e for e in reads if _find_origin(e.detail[0], loop.first) is written]
        others = [e.detail[0] for e in reads if e not in own]
        loops = {*earlier.pure, *earlier.ranges}
        return (
            set(earlier.subscripts) == loops == {*update.pure, *update.ranges}
            and all(e.operands == earlier.subscripts for e in own)
            and all(node.number < loop.first or node in loop.updates for node in others)
        )

    target, inputs = _find_origin(update, loop.first), list_inputs(update)
    is_safe = target not in inputs
    for earlier in loop.updates:
        written = _find_origin(earlier, loop.first)
        if written is target:
            is_safe &= _only_adds(earlier) and _only_adds(update)
        else:
            is_safe &= target not in list_inputs(earlier)
            is_safe &= written not in inputs or follows_point_by_point(earlier)
    if not is_safe:
        raise error(
            "this assignment depends on the order of the loop's other assignments, or "
            "reads its tensor through a stage or a sum; give each its own loop, and "
            "write a sum as an inner loop with +="
        )


def set_item(tensor: Tensor, key: Any, value: Operand) -> None:
    trace = ir.current()
    if trace.open_stages:
        raise error("a stage cannot assign; return its value, or loop with w.over")
    held = tensor._get()
    if isinstance(held, Scalar):
        base: Node = make_stage(trace.take_name("scalar"), (), held, ())
    elif isinstance(held, ir.Stage | Update) or trace.state and tensor in trace.state:
        base = held
    else:
        raise error(
            f"'{held.name}' cannot change, as the function did not make it; update a "
            "copy from w.copy"
        )

    view, source = select(tensor, key), asarray(value)
    own = get_shape(source)
    if len(own) > len(view.shape):
        raise error(
            f"a value of rank {len(own)} cannot fill a place of rank {len(view.shape)}"
        )
    for extent, target in zip(own[::-1], view.shape[::-1], strict=False):
        stretch(extent, target)
    point = make_point(len(view.shape))
    scalar = read_point(source, broadcast_point(own, view.shape, point))
    if scalar.dtype.kind == "f" and base.dtypes[0].kind != "f":
        raise error(f"a float does not go into {base.dtypes[0]} by itself; use astype")
    stored = scalars.promote(scalar, base.dtypes[0])

    ranges = {v: r for loop in trace.loops for v, r in loop.ranges.items()}
    ranges |= {v: (ir.constant(0), e) for v, e in zip(point, view.shape, strict=True)}
    subscripts = view.locate(point)
    check_variables([*subscripts, stored], list(ranges))

    # A loop whose iterations keep to their own slices may run in any order.
    places = [
        e.operands for e in ir.list_reads([*subscripts, stored]) if e.detail[0] is base
    ]
    pure = tuple(
        at
        for axis, at in enumerate(subscripts)
        if base.shape is not None
        and ranges.get(at) == (ir.constant(0), base.shape[axis])
        and all(
            place[axis] is at and place.count(at) == 1
            for place in (subscripts, *places)
        )
    )
    rest = {v: r for v, r in ranges.items() if v not in pure}
    update = Update(
        base.name,
        base.dtypes,
        base.rank,
        base.shape,
        base,
        pure,
        rest,
        subscripts,
        (stored,),
    )
    if trace.loops:
        _check_order(update, trace.loops[0])
    for loop in trace.loops:
        loop.updates.append(update)
    tensor._set(update)
