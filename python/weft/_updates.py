"""Loops, and the assignments to points and slices in them."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from . import _ir as ir
from . import _scalars as scalars
from ._errors import error, here
from ._indexing import View, select
from ._ir import Expr, Node, Update, index_op
from ._scalars import Scalar
from ._tensor import (
    Operand,
    Tensor,
    asarray,
    broadcast_point,
    check_variables,
    from_index,
    get_shape,
    if_one,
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


def _is_local(view: View, source: Tensor) -> bool:
    """Whether the view is a fixed box, and each point of it needs only its like."""
    ends = [*view.shape, *(start for start, _, _ in view.axes)]
    return (
        bool(view.axes)
        and all(end.is_extent and not ir.find_counter(end) for end in ends)
        and all(
            source.ndim == 0 if axis is None else step == 1
            for _, axis, step in view.axes
        )
    )


def _overlay(
    base: Node, view: View, get_value: Callable[[Sequence[Expr]], Expr]
) -> Node:
    """Unlike an update, such a stage can be computed tile by tile, and step by step."""
    assert base.shape is not None
    zero, one, point = ir.constant(0), ir.constant(1), make_point(base.rank)
    within, least, is_inside = [zero] * len(view.shape), one, ir.constant(1, "i1")
    for at, extent, (start, axis, _) in zip(point, base.shape, view.axes, strict=True):
        length, offset = (
            one if axis is None else view.shape[axis],
            index_op("subi", at, start),
        )
        if axis is None:
            room = index_op(
                "minsi", start, index_op("subi", index_op("subi", extent, 1), start)
            )
            ir.require(
                room, "the subscript ", start, " lies outside an axis of ", extent
            )
        elif length is extent:
            within[axis] = at
            continue
        else:
            last = index_op("subi", length, 1)
            within[axis] = index_op("maxsi", index_op("minsi", offset, last), 0)
            least = index_op("minsi", least, length)
        for test, end in ("sge", zero), ("slt", length):
            holds = ir.make(f"arith.cmpi {test},", "i1", offset, end)
            is_inside = ir.make("arith.andi", "i1", is_inside, holds)

    old, is_box = ir.read(base, point), all(a is not None for _, a, _ in view.axes)
    detail = "{graph.likely}" if is_box else None
    new = ir.make(
        "arith.select", old.type, is_inside, get_value(within), old, detail=detail
    )
    # An empty box has no point to clamp to.
    is_empty = index_op("subi", 1, least)
    ir.require(
        if_one(is_empty, zero, index_op("subi", least, 1)), "this slice is empty"
    )
    value = Scalar(if_one(is_empty, old, new), base.dtypes[0])
    return make_stage(ir.current().take_name(base.name), point, value, base.shape)


def set_item(tensor: Tensor, key: Any, value: Operand) -> None:
    trace = ir.current()
    if trace.open_stages:
        raise error("a stage cannot assign; return its value, or loop with w.over")
    held = tensor._get()
    if isinstance(held, Scalar):
        base: Node = make_stage(trace.take_name("scalar"), (), held, ())
    elif trace.counters and (
        held.number < trace.counters[-1].number or tensor in trace.state
    ):
        raise error(
            f"a step cannot change '{held.name}', which is from outside its loop; "
            "make it part of the state"
        )
    elif isinstance(held, ir.Stage | Update | ir.Carry | ir.Final) or (
        tensor in trace.state
    ):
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
    if source.dtype.kind == "f" and base.dtypes[0].kind != "f":
        raise error(f"a float does not go into {base.dtypes[0]} by itself; use astype")

    def get_value(point: Sequence[Expr]) -> Expr:
        scalar = read_point(source, broadcast_point(own, view.shape, point))
        return scalars.promote(scalar, base.dtypes[0])

    if trace.counters and not trace.loops and _is_local(view, source):
        tensor._set(_overlay(base, view, get_value))
        return
    point = make_point(len(view.shape))
    stored = get_value(point)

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
    if trace.counters and isinstance(_find_origin(base, 0), ir.Carry):
        # It may then change in place, after the rest of the step.
        others = [node for node in ir.list_sources(update) if node is not base]
        ir.store_sources(
            others,
            lambda node: node.number > trace.loops[0].first if trace.loops else False,
        )
    tensor._set(update)
