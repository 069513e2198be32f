"""What tracing records: expressions in MLIR's ops, and the nodes that hold them."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from ._errors import Location, error, here

DType = np.dtype[Any]
Item = TypeVar("Item")

INDEX = "index"
# The ops that an extent may have, by their names in extents.
EXTENT_OPS: dict[str, tuple[str, Callable[[int, int], int]]] = {
    "arith.addi": ("+", operator.add),
    "arith.subi": ("-", operator.sub),
    "arith.muli": ("*", operator.mul),
    "arith.floordivsi": ("floordiv", lambda a, b: a // b if b else 0),
    "arith.minsi": ("min", min),
    "arith.maxsi": ("max", max),
}


def is_supported(dtype: DType) -> bool:
    return dtype.kind in "biuf" and dtype.itemsize <= 8 and dtype.isnative


def scalar_type(dtype: DType) -> str:
    """As a body spells it."""
    if not is_supported(dtype):
        raise error(
            f"Weft has no element type {dtype}; use bool, an integer, or a float of "
            "16 to 64 bits"
        )
    bits = 1 if dtype.kind == "b" else 8 * dtype.itemsize
    return f"{'f' if dtype.kind == 'f' else 'i'}{bits}"


@dataclass(eq=False, slots=True)
class Expr:
    """A scalar. Equal ones are one object, apart from loop variables.

    Besides MLIR's ops, `op` may be:
    - "var", a loop variable with the name `detail`;
    - "carried", a value in a step of a `PointLoop`;
    - "loop", the `PointLoop` `detail`, and "last", its value number `detail`;
    - "const", the number `detail`;
    - "dim", the extent `detail[1]` of the input `detail[0]`;
    - "value", the integer argument or the `Counter` `detail`;
    - "at", value number `detail[1]` of the node `detail[0]`;
    - "if_one", the second operand if the first is an extent of 1, else the third;
    - "print" and "check", the first operand, with a condition and the text `detail`;
    - "random", a number for the operands;
    - "extern", a call of `detail[0]` on pairs of corners, with the types `detail[1]`,
      and "result", its value number `detail`.
    """

    op: str
    type: str
    operands: tuple[Expr, ...]
    detail: Any
    location: Location
    trace: Trace
    variables: frozenset[Expr]
    # Whether it comes from data or from floats, which only a run can bound.
    is_irregular: bool
    # Whether it is known before a run.
    is_extent: bool
    # The nodes and the loops from this number on are younger.
    age: int = field(default_factory=lambda: current().counter)

    @property
    def constant(self) -> Any:
        return self.detail if self.op == "const" else None


@dataclass(eq=False)
class Node:
    name: str
    dtypes: tuple[DType, ...]
    rank: int
    # None if it is defined everywhere.
    shape: tuple[Expr, ...] | None
    location: Location = field(default_factory=here, init=False)
    number: int = field(default_factory=lambda: current().count(), init=False)
    # Whether the user's subscripts reach it, which may lie outside its shape.
    is_indexed: bool = field(default=False, init=False)
    # Whether all reads go to one copy of the whole.
    is_stored: bool = field(default=False, init=False)


@dataclass(eq=False)
class Input(Node):
    """An argument, a variable, or a constant with these elements."""

    elements: np.ndarray[Any, Any] | None = None


@dataclass(eq=False)
class Counter(Input):
    """The start of a loop on tensors, and the number of its earlier steps."""

    steps: Expr | None = field(init=False)


@dataclass(eq=False)
class Carry(Input):
    start: Node = field(init=False)
    loop: Counter = field(init=False)


@dataclass(eq=False)
class Repeat(Node):
    loop: Counter
    nexts: dict[Carry, Node]
    until: Node | None


@dataclass(eq=False)
class Final(Input):
    carry: Carry = field(init=False)
    repeat: Repeat = field(init=False)


@dataclass(eq=False)
class Gradient(Input):
    output: Node = field(init=False)
    input: Node = field(init=False)
    or_zero: bool = field(init=False)


@dataclass(eq=False)
class Pad(Node):
    source: Node
    mode: str
    fill: Expr


@dataclass(eq=False)
class Stage(Node):
    variables: tuple[Expr, ...]
    values: tuple[Expr, ...]


@dataclass(eq=False)
class Update(Node):
    """`base` with some points replaced. Its reads of `base` see those before."""

    base: Node
    pure: tuple[Expr, ...]
    ranges: dict[Expr, tuple[Expr, Expr]]
    subscripts: tuple[Expr, ...]
    values: tuple[Expr, ...]
    may_regroup: bool = False


@dataclass(eq=False)
class PointLoop:
    """A loop within one point. Without an end of its range, it has `until`."""

    counter: Expr
    range: tuple[Expr, Expr | None]
    carried: tuple[Expr, ...]
    starts: tuple[Expr, ...]
    nexts: tuple[Expr, ...]
    until: Expr | None
    # What is older than this was computed before the loop.
    first: int

    def list_inner(self) -> list[Expr]:
        return [*self.nexts, *filter(None, [self.until])]

    def make_results(self) -> list[Expr]:
        operands = *filter(None, self.range), *self.starts, *self.list_inner()
        loop = make("loop", "none", *operands, detail=self)
        loop.variables -= {self.counter, *self.carried}
        return [
            make("last", e.type, loop, detail=n) for n, e in enumerate(self.carried)
        ]


@dataclass
class Requirement:
    """`condition` is an extent that must not be negative."""

    condition: Expr
    message: tuple[str | Expr, ...]
    location: Location


@dataclass(eq=False)
class Loop:
    """A `for` over `w.over`."""

    ranges: dict[Expr, tuple[Expr, Expr]]
    location: Location
    # The nodes from this number on were made inside it.
    first: int
    updates: list[Update] = field(default_factory=list)


class Trace:
    def __init__(self) -> None:
        self.exprs: dict[Hashable, Expr] = {}
        self.names = {"run"}
        self.suffixes: dict[str, int] = {}
        self.counter: int = 0
        self.requirements: list[Requirement] = []
        # The extents that broadcasting may have to stretch.
        self.stretchable: dict[Expr, None] = {}
        self.loops: list[Loop] = []
        # The names of the stages whose bodies are being traced.
        self.open_stages: list[str] = []
        # Likewise for the terms of reductions, and for the steps of loops on tensors.
        self.open_terms = 0
        self.counters: list[Counter] = []
        self.scalar_arguments: set[Node] = set()
        # For each `Variable`, its input and the node that it holds by now.
        self.state: dict[Any, tuple[Input, Node]] = {}
        # The prints and the checks, each of which a result must use.
        self.effects: list[Expr] = []
        # Each `Extern`, by the name of its function in the graph.
        self.externs: dict[str, Any] = {}
        # What went wrong where no exception could be raised.
        self.fault: Exception | None = None

    def count(self) -> int:
        self.counter += 1
        return self.counter

    def take_name(self, wanted: str) -> str:
        name = wanted
        # The results have such names.
        while name in self.names or re.fullmatch(r"result\d+", name):
            self.suffixes[wanted] = self.suffixes.get(wanted, 1) + 1
            name = f"{wanted}_{self.suffixes[wanted]}"
        self.names.add(name)
        return name


ACTIVE: ContextVar[Trace | None] = ContextVar("weft", default=None)


def current() -> Trace:
    trace = ACTIVE.get()
    if trace is None:
        raise error("this works only inside a function that has @w.function")
    return trace


def make(op: str, type: str, *operands: Expr, detail: Any = None) -> Expr:
    trace = current()
    if any(operand.trace is not trace for operand in operands):
        raise error("this value was traced in another call; pass it as an argument")
    if type == INDEX and op in EXTENT_OPS:
        left, right = (operand.constant for operand in operands)
        if left is not None and right is not None:
            return constant(EXTENT_OPS[op][1](left, right))
        neutral = {"+": 0, "-": 0, "*": 1, "floordiv": 1}.get(EXTENT_OPS[op][0])
        if right is not None and right == neutral:
            return operands[0]

    key = op, type, operands, repr(detail) if op == "const" else detail
    if key not in trace.exprs:
        is_extent = op in ("const", "dim", "value") or (
            (op in EXTENT_OPS or op == "if_one") and all(e.is_extent for e in operands)
        )
        trace.exprs[key] = Expr(
            op,
            type,
            operands,
            detail,
            here(),
            trace,
            frozenset().union(*(e.variables for e in operands)),
            type not in (INDEX, "i1")
            or op == "at"
            or any(e.is_irregular for e in operands),
            is_extent and type == INDEX,
        )
    return trace.exprs[key]


def constant(value: float, type: str = INDEX) -> Expr:
    return make("const", type, detail=value)


def variable(name: str) -> Expr:
    trace = current()
    detail = name, trace.count()
    loop = Expr("var", INDEX, (), detail, here(), trace, frozenset(), False, False)
    loop.variables = frozenset([loop])
    return loop


def carried(name: str, type: str) -> Expr:
    value = variable(name)
    value.op, value.type, value.is_irregular = "carried", type, True
    return value


def index_op(name: str, left: Expr | int, right: Expr | int) -> Expr:
    operands = (constant(e) if isinstance(e, int) else e for e in (left, right))
    return make(f"arith.{name}", INDEX, *operands)


def read(node: Node, subscripts: Iterable[Expr], position: int = 0) -> Expr:
    type = scalar_type(node.dtypes[position])
    return make("at", type, *subscripts, detail=(node, position))


def require(condition: Expr, *message: str | Expr) -> None:
    if condition.constant is None or condition.constant < 0:
        current().requirements.append(Requirement(condition, message, here()))


def require_equal(left: Expr, right: Expr, *message: str | Expr) -> None:
    if left is not right:
        gaps = index_op("subi", left, right), index_op("subi", right, left)
        require(index_op("minsi", *gaps), *message)


def postorder(
    roots: Iterable[Item], list_parts: Callable[[Item], Iterable[Item]]
) -> Iterator[Item]:
    """Each item once, after its parts. Chains may be too long for recursion."""
    seen: set[Item] = set()
    stack: list[tuple[Item | None, Iterator[Item]]] = [(None, iter(roots))]
    while stack:
        part = next((p for p in stack[-1][1] if p not in seen), None)
        if part is not None:
            seen.add(part)
            stack.append((part, iter(list_parts(part))))
        elif (done := stack.pop()[0]) is not None:
            yield done


def list_reads(roots: Iterable[Expr]) -> list[Expr]:
    return [e for e in postorder(roots, lambda e: e.operands) if e.op == "at"]


def list_exprs(node: Node) -> tuple[Expr, ...]:
    if isinstance(node, Update):
        return (*node.subscripts, *node.values)
    return node.values if isinstance(node, Stage) else ()


def is_extern(node: Node) -> bool:
    return isinstance(node, Stage) and node.values[0].op == "result"


def list_sources(node: Node) -> list[Node]:
    exprs = list(postorder(list_exprs(node), lambda e: e.operands))
    sources = [e.detail[0] for e in exprs if e.op == "at"]
    sources += [e.detail for e in exprs if isinstance(e.detail, Counter)]
    if isinstance(node, Update):
        sources.append(node.base)
    if isinstance(node, Pad):
        sources.append(node.source)
    if isinstance(node, Carry):
        sources += [node.start, node.loop]
    if isinstance(node, Repeat):
        sources += [*node.nexts, *node.nexts.values(), *filter(None, [node.until])]
    if isinstance(node, Final):
        sources.append(node.repeat)
    if isinstance(node, Gradient):
        sources += [node.output, node.input]
    return sources


def find_counter(extent: Expr) -> Counter | None:
    """The innermost loop whose step decides `extent`."""
    values = (e.detail for e in postorder([extent], lambda e: e.operands))
    counters = (node for node in values if isinstance(node, Counter))
    return max(counters, key=lambda node: node.number, default=None)


def store_sources(roots: Iterable[Node], is_inside: Callable[[Node], bool]) -> None:
    """Stores the nearest tensors that `roots` need, of those that are not inside."""

    def is_tensor(node: Node) -> bool:
        is_scalar = node.rank == 0 and len(node.dtypes) == 1
        return not is_inside(node) and (node.shape is not None or is_scalar)

    for node in postorder(roots, lambda n: () if is_tensor(n) else list_sources(n)):
        if is_tensor(node) and list_sources(node):
            node.is_stored, node.shape = True, node.shape or ()
