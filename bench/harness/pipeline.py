"""One description of a pipeline, from which its Weft and Halide forms are made.

A scalar type is written index, i1, fN, or iN or uN for a signed or unsigned integer.
"""

from __future__ import annotations

import inspect
import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar


class Expr:
    """A scalar expression. The arguments of a leaf depend on its op:

    const (value), var (name), dim (placeholder, axis), at (node, *subscripts).
    """

    def __init__(self, op: str, type: str, *args: Any) -> None:
        self.op, self.type, self.args = op, type, args

    @property
    def operands(self) -> list[Expr]:
        return [a for a in self.args if isinstance(a, Expr)]

    def cast(self, type: str) -> Expr:
        return self if type == self.type else Expr("cast", type, self)

    def __add__(self, other: Expr | float) -> Expr:
        return binary("add", self, other)

    def __sub__(self, other: Expr | float) -> Expr:
        return binary("sub", self, other)

    def __mul__(self, other: Expr | float) -> Expr:
        return binary("mul", self, other)

    def __truediv__(self, other: Expr | float) -> Expr:
        return binary("div", self, other)

    def __rtruediv__(self, other: float) -> Expr:
        return binary("div", lift(other, self.type), self)

    def __rsub__(self, other: float) -> Expr:
        return lift(other, self.type) - self

    def __lt__(self, other: Expr | float) -> Expr:
        return Expr("lt", "i1", self, lift(other, self.type))

    def __gt__(self, other: Expr | float) -> Expr:
        return lift(other, self.type) < self

    def __floordiv__(self, other: int) -> Expr:
        return binary("div", self, other)

    def __mod__(self, other: int) -> Expr:
        return binary("mod", self, other)

    def __rshift__(self, other: int) -> Expr:
        return binary("shr", self, other)

    def __neg__(self) -> Expr:
        return lift(0, self.type) - self


def lift(value: Expr | float, type: str) -> Expr:
    if not isinstance(value, Expr):
        return Expr("const", type, float(value) if type[0] == "f" else int(value))
    if value.type != type:
        raise TypeError(f"{value.type} used as {type}")
    return value


def binary(op: str, a: Expr, b: Expr | float) -> Expr:
    return Expr(op, a.type, a, lift(b, a.type))


def minimum(a: Expr, b: Expr | float) -> Expr:
    return binary("min", a, b)


def maximum(a: Expr, b: Expr | float) -> Expr:
    return binary("max", a, b)


def clamp(value: Expr, low: float, high: Expr | float) -> Expr:
    return maximum(minimum(value, high), low)


def equal(a: Expr, b: int) -> Expr:
    return Expr("eq", "i1", a, lift(b, a.type))


def select(condition: Expr, a: Expr | float, b: Expr | float) -> Expr:
    type = next(e.type for e in (a, b) if isinstance(e, Expr))
    return Expr("select", type, condition, lift(a, type), lift(b, type))


def call(function: str, value: Expr, *others: Expr | float) -> Expr:
    """An op of the `math` dialect."""
    return Expr(function, value.type, value, *(lift(v, value.type) for v in others))


def exp(value: Expr) -> Expr:
    return call("exp", value)


def lerp(a: Expr, b: Expr, weight: Expr) -> Expr:
    return a + (b - a) * weight


def total(terms: Iterable[Expr]) -> Expr:
    first, *rest = terms
    return sum(rest, first)


def evaluate(extent: Expr) -> int:
    """The value of an extent, for inputs of the sizes that the benchmark uses."""
    if extent.op == "const":
        return int(extent.args[0])
    if extent.op == "dim":
        placeholder, axis = extent.args
        return int(placeholder.sizes[axis])
    op = "floordiv" if extent.op == "div" else extent.op
    return int(getattr(operator, op)(*map(evaluate, extent.operands)))


@dataclass(eq=False)
class Node:
    name: str
    type: str

    def __getitem__(self, at: Expr | int | tuple[Expr | int, ...]) -> Expr:
        subscripts = at if isinstance(at, tuple) else (at,)
        return Expr("at", self.type, self, *(lift(s, "index") for s in subscripts))


@dataclass(eq=False)
class Placeholder(Node):
    shape: Sequence[int | None]  # None where an extent is dynamic.
    sizes: Sequence[int]

    def dim(self, axis: int) -> Expr:
        extent = self.shape[axis]
        if extent is None:
            return Expr("dim", "index", self, axis)
        return lift(extent, "index")


@dataclass(eq=False)
class Pad(Node):
    dims: list[str]
    source: Placeholder
    mode: str


@dataclass(eq=False)
class Stage(Node):
    dims: list[str]
    value: Expr


@dataclass(eq=False)
class Update(Node):
    dims: list[str]
    value: Expr
    stage: Stage
    subscripts: list[Expr]
    ranges: dict[str, tuple[Expr, Expr]]


@dataclass(eq=False)
class Output(Node):
    stage: Stage
    extents: list[Expr]

    @property
    def shape(self) -> list[int | None]:
        return [e.args[0] if e.op == "const" else None for e in self.extents]

    @property
    def sizes(self) -> list[int]:
        return [evaluate(e) for e in self.extents]


NodeKind = TypeVar("NodeKind", bound=Node)
Result = TypeVar("Result")
Store = tuple[list[Expr], Expr]  # Subscripts, and the value to store there.


def trace(body: Callable[..., Result]) -> tuple[list[str], Result]:
    """Calls `body` on loop variables, which take the names of its parameters."""
    parameters = inspect.signature(body).parameters.values()
    names = [p.name for p in parameters if p.default is p.empty]
    return names, body(*(Expr("var", "index", name) for name in names))


class Graph:
    output: Output

    def __init__(self, name: str, about: str, fastmath: bool = False) -> None:
        self.name, self.about, self.fastmath = name, about, fastmath
        self.nodes: list[Node] = []
        # For each stage or update, Weft's directives with semicolons between them.
        self.hand: dict[str, str] = {}

    @property
    def inputs(self) -> list[Placeholder]:
        return [n for n in self.nodes if isinstance(n, Placeholder)]

    def directives(self, stage: str) -> list[str]:
        return [d.strip() for d in self.hand[stage].split(";")]

    def add(self, node: NodeKind) -> NodeKind:
        self.nodes.append(node)
        return node

    def placeholder(
        self,
        name: str,
        type: str,
        sizes: Sequence[int],
        dynamic: Sequence[int] = (),
    ) -> Placeholder:
        """Along the `dynamic` axes, the compilers get a size only as an estimate."""
        shape = [None if axis in dynamic else n for axis, n in enumerate(sizes)]
        return self.add(Placeholder(name, type, shape, sizes))

    def pad(self, name: str, dims: str, source: Placeholder, mode: str = "edge") -> Pad:
        return self.add(Pad(name, source.type, dims.split(), source, mode))

    def stage(self, name: str, body: Callable[..., Expr]) -> Stage:
        dims, value = trace(body)
        return self.add(Stage(name, value.type, dims, value))

    def update(
        self,
        name: str,
        stage: Stage,
        body: Callable[..., Store],
        **ranges: tuple[Expr | int, Expr | int],
    ) -> None:
        """`ranges` are those of the reduction loops: half-open, outermost first."""
        names, (subscripts, value) = trace(body)
        dims = [n for n in names if n not in ranges]
        ends = {k: (lift(a, "index"), lift(b, "index")) for k, (a, b) in ranges.items()}
        self.add(Update(name, stage.type, dims, value, stage, subscripts, ends))

    def reduce(
        self,
        name: str,
        term: Callable[..., Expr],
        combine: Callable[[Expr, Expr], Expr] = operator.add,
        start: float = 0,
        **ranges: tuple[Expr | int, Expr | int],
    ) -> Stage:
        """A stage that combines `term` over `ranges`."""
        names, value = trace(term)
        dims = [n for n in names if n not in ranges]
        point = [Expr("var", "index", d) for d in dims]
        stage = self.add(Stage(name, value.type, dims, lift(start, value.type)))
        value = combine(stage[tuple(point)], value)
        ends = {k: (lift(a, "index"), lift(b, "index")) for k, (a, b) in ranges.items()}
        self.add(Update(f"{name}_terms", stage.type, dims, value, stage, point, ends))
        return stage

    def realize(self, stage: Stage, extents: Sequence[Expr | int]) -> None:
        lifted = [lift(e, "index") for e in extents]
        self.output = self.add(Output("out", stage.type, stage, lifted))
