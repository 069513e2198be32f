"""Calls a user's function on traced arguments."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from . import _ir as ir
from ._errors import Location, error, locate
from ._ir import Input, Node
from ._scalars import Scalar
from ._tensor import Tensor, asarray, get_shape, make_point, make_stage, read_point


class Kind(NamedTuple):
    """What tracing knows of an argument."""

    name: str
    # Whether it is passed by that name.
    is_keyword: bool
    dtype: ir.DType
    rank: int
    is_weak: bool


@dataclass
class Traced:
    name: str
    location: Location
    trace: ir.Trace
    arguments: list[Input]
    results: dict[str, Node]
    # How the results are returned: `tuple` or `list`, or None for at most one.
    container: type | None

    def pack(self, results: Sequence[Any], convert: Callable[[Any], Any]) -> Any:
        if self.container:
            return self.container(map(convert, results))
        return convert(results[0]) if results else None


def name_arguments(
    body: Callable[..., Any], count: int, keywords: Sequence[str]
) -> list[str]:
    """The parameters that take the positional arguments, and then the keywords."""
    signature = inspect.signature(body)
    try:
        bound = signature.bind(*range(count), **dict.fromkeys(keywords))
    except TypeError as reason:
        raise error(f"{getattr(body, '__name__', 'the function')}: {reason}") from None
    names = []
    for name, value in bound.arguments.items():
        if isinstance(value, tuple):
            names += [f"{name}{n}" for n in range(len(value))]
        elif isinstance(value, int):
            names.append(name)
    return [*names, *keywords]


def _declare(kind: Kind, location: Location) -> tuple[Input, Tensor]:
    node = Input(ir.current().take_name(kind.name), (kind.dtype,), kind.rank, ())
    node.location = location
    node.shape = tuple(
        ir.make("dim", ir.INDEX, detail=(node, a)) for a in range(kind.rank)
    )
    if kind.rank > 0:
        return node, Tensor(node)
    ir.current().scalar_arguments.add(node)
    is_integer = kind.is_weak and kind.dtype.kind == "i"
    expr = ir.make("value", ir.INDEX, detail=node) if is_integer else ir.read(node, ())
    return node, Tensor(Scalar(expr, kind.dtype, kind.is_weak))


def _to_result(value: Any, location: Location) -> Node:
    if not isinstance(value, Tensor | bool | int | float) and not hasattr(
        value, "dtype"
    ):
        raise error(
            f"a function must return a tensor or a tuple of them, not {type(value).__name__}",
            location,
        )
    tensor = asarray(value)
    held = tensor._get()
    if isinstance(held, Node) and held.shape is None:
        raise error(
            f"the result '{held.name}' has no shape; give it one with w.stage(..., shape=...)",
            held.location,
        )
    if isinstance(held, ir.Stage | ir.Update | ir.Gradient):
        return held
    point = make_point(tensor.ndim)
    name = ir.current().take_name("result")
    return make_stage(name, point, read_point(tensor, point), get_shape(tensor))


def _check_effects(trace: ir.Trace, results: list[Node]) -> None:
    if not trace.effects:
        return
    roots = [*results, *(new for _, new in trace.state.values())]
    nodes = ir.postorder(roots, ir.list_sources)
    exprs = (expr for node in nodes for expr in ir.list_exprs(node))
    used = set(ir.postorder(exprs, lambda e: e.operands))
    for effect in trace.effects:
        if effect not in used:
            message = f"no result needs this; use the value that w.{effect.op} returns"
            raise error(message, effect.location)


def trace_function(body: Callable[..., Any], kinds: Sequence[Kind]) -> Traced:
    trace, location = ir.Trace(), locate(body)
    token = ir.ACTIVE.set(trace)
    try:
        declared = [_declare(kind, location) for kind in kinds]
        pairs = [
            (kind, tensor) for kind, (_, tensor) in zip(kinds, declared, strict=True)
        ]
        returned = body(
            *(tensor for kind, tensor in pairs if not kind.is_keyword),
            **{kind.name: tensor for kind, tensor in pairs if kind.is_keyword},
        )
        if trace.fault:
            raise trace.fault
        container = next((t for t in (tuple, list) if isinstance(returned, t)), None)
        values = returned if container else [] if returned is None else [returned]
        results = [_to_result(value, location) for value in values]
    finally:
        ir.ACTIVE.reset(token)
    if not results and all(old is new for old, new in trace.state.values()):
        raise error("this function returns nothing, and assigns no variable", location)
    _check_effects(trace, results)
    own = getattr(body, "__name__", "")
    name = own if own.isidentifier() and own.isascii() else "function"
    named = {f"result{number}": node for number, node in enumerate(results)}
    return Traced(
        name, location, trace, [node for node, _ in declared], named, container
    )
