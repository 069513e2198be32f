"""Prints the body of a stage or an update."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from . import _ir as ir
from ._errors import Location
from ._ir import Expr, Node
from ._syntax import Sizes, literal, loc, quote, symbol

_CASTS = ("ext", "trunc", "fpto", "sitofp", "uitofp", "index_cast")
_AFFINE = {
    "arith.addi": "+",
    "arith.subi": "-",
    "arith.muli": "*",
    "arith.floordivsi": "floordiv",
}
# A deeper subscript is computed by ops.
_MAX_AFFINE_DEPTH = 12


class Body:
    def __init__(
        self,
        loops: Mapping[Expr, str],
        sizes: Sizes,
        print_place: Callable[["Body", Node, tuple[Expr, ...], Location], str],
    ) -> None:
        """`print_place` spells a node with its subscripts."""
        self.lines: list[str] = []
        self.names = {variable: f"%{name}" for variable, name in loops.items()}
        self.numbers: dict[str, int] = {}
        self.counter = itertools.count()
        self.sizes, self.print_place = sizes, print_place
        # The ops that may round in another way.
        self.loose: set[Expr] = set()

    def add(self, text: str, location: Location, count: int = 1) -> str:
        if text not in self.numbers:
            self.numbers[text] = next(self.counter)
            results = f":{count}" * (count > 1)
            self.lines.append(
                f"%{self.numbers[text]}{results} = {text} {loc(location)}"
            )
        return f"%{self.numbers[text]}"

    def values(self, exprs: Iterable[Expr]) -> list[str]:
        roots = [self.sizes.resolve(expr) for expr in exprs]
        for expr in ir.postorder(roots, self._list_needs):
            if expr not in self.names:
                self.names[expr] = self._print(expr)
        return [self.names[root] for root in roots]

    def subscript(self, expr: Expr, depth: int = 0) -> str:
        expr = self.sizes.resolve(expr)
        if expr.op == "const":
            return literal(expr.constant, ir.INDEX)
        if not self._is_affine(expr, depth):
            return self.values([expr])[0]
        left, right = (self.subscript(e, depth + 1) for e in expr.operands)
        text = f"{left} {_AFFINE[expr.op]} {right}"
        return f"({text})" if depth else text

    def _is_affine(self, expr: Expr, depth: int) -> bool:
        if expr.op not in _AFFINE or depth > _MAX_AFFINE_DEPTH:
            return False
        left, right = (e.constant for e in self.sizes.list_operands(expr))
        if expr.op == "arith.floordivsi":
            return right is not None and right > 0
        return expr.op != "arith.muli" or left is not None or right is not None

    def _list_needs(self, expr: Expr) -> list[Expr]:
        """Of a read, only what its affine subscripts are made of."""
        if expr in self.names:
            return []
        if expr.op == "loop":
            return self._list_invariants(expr)
        pending = [(operand, 0) for operand in self.sizes.list_operands(expr)]
        if expr.op != "at":
            return [operand for operand, _ in pending]
        needs = []
        while pending:
            part, depth = pending.pop()
            if self._is_affine(part, depth):
                pending += [(e, depth + 1) for e in self.sizes.list_operands(part)]
            elif part.op != "const":
                needs.append(part)
        return needs

    def _list_invariants(self, expr: Expr) -> list[Expr]:
        """What the program computed before the loop `expr`."""

        def is_before(part: Expr) -> bool:
            return part.age < expr.detail.first and part.variables <= self.names.keys()

        parts = ir.postorder(
            self.sizes.list_operands(expr),
            lambda e: () if is_before(e) else self.sizes.list_operands(e),
        )
        return list(filter(is_before, parts))

    @contextmanager
    def _region(self, arguments: Mapping[Expr, str]) -> Iterator[None]:
        outer = self.names, self.numbers, self.lines
        self.names, self.numbers, self.lines = (
            {**outer[0], **arguments},
            dict(outer[1]),
            [],
        )
        yield
        outer[2].extend(f"  {line}" for line in self.lines)
        self.names, self.numbers, self.lines = outer

    def _print_loop(self, loop: ir.PointLoop, where: Location) -> str:
        (first, end), state = loop.range, (loop.counter, *loop.carried)
        starts = self.values([first, *loop.starts])
        limit = end and self.values([end])[0]
        types = ", ".join(expr.type for expr in state)
        name = f"%{next(self.counter)}"
        arguments = {expr: f"%{next(self.counter)}" for expr in state}
        bound = ", ".join(map("{} = {}".format, arguments.values(), starts))
        self.lines.append(
            f"{name}:{len(state)} = scf.while ({bound}) : ({types}) -> ({types}) {{"
        )
        with self._region(arguments):
            goes_on = true = self.add("arith.constant true", where)
            if loop.until:
                goes_on = self.add(
                    f"arith.xori {self.values([loop.until])[0]}, {true} : i1", where
                )
            if limit:
                below = self.add(
                    f"arith.cmpi slt, {arguments[loop.counter]}, {limit} : index", where
                )
                goes_on = (
                    self.add(f"arith.andi {below}, {goes_on} : i1", where)
                    if loop.until
                    else below
                )
            self.lines.append(
                f"scf.condition({goes_on}) {', '.join(arguments.values())} : {types}"
            )
        declared = ", ".join(f"{text}: {expr.type}" for expr, text in arguments.items())
        self.lines += ["} do {", f"^step({declared}):"]
        with self._region(arguments):
            one = self.add("arith.constant 1 : index", where)
            count = self.add(
                f"arith.addi {arguments[loop.counter]}, {one} : index", where
            )
            self.lines.append(
                f"scf.yield {', '.join([count, *self.values(loop.nexts)])} : {types}"
            )
        self.lines.append(f"}} {loc(where)}")
        return name

    def _list(self, exprs: Sequence[Expr]) -> str:
        names = ", ".join(self.names[e] for e in exprs)
        return names and f"({names} : {', '.join(e.type for e in exprs)})"

    def _print_effect(
        self, expr: Expr, value: Expr, condition: Expr, *shown: Expr
    ) -> str:
        text, test = f"{quote(expr.detail)} {self._list(shown)}", self.names[condition]
        line = (
            f"print {text} if {test}"
            if expr.op == "print"
            else f"assert {test}, {text}"
        )
        self.lines.append(f"graph.{line} {loc(expr.location)}")
        return self.names[value]

    def _print(self, expr: Expr) -> str:
        op, where = expr.op, expr.location
        if op == "const":
            number = literal(expr.constant, expr.type)
            return self.add(f"arith.constant {number} : {expr.type}", where)
        if op == "loop":
            return self._print_loop(expr.detail, where)
        if op == "last":
            return f"{self.names[expr.operands[0]]}#{expr.detail + 1}"
        if op == "dim":
            return self.add(
                f"graph.dim {symbol(expr.detail[0].name)}[{expr.detail[1]}]", where
            )
        if op == "value":
            value = self.add(f"graph.at {symbol(expr.detail.name)}[] : i64", where)
            return self.add(f"arith.index_cast {value} : i64 to index", where)
        if op == "at":
            node, position = expr.detail
            types = ", ".join(map(ir.scalar_type, node.dtypes))
            place = self.print_place(self, node, expr.operands, where)
            name = self.add(f"graph.at {place} : {types}", where, len(node.dtypes))
            return f"{name}#{position}" if len(node.dtypes) > 1 else name

        operands = self.sizes.list_operands(expr)
        if op in ("print", "check"):
            return self._print_effect(expr, *operands)
        if op == "random":
            return self.add(f"graph.random{self._list(operands)} : {expr.type}", where)
        if op == "extern":
            name, results = expr.detail
            inputs = ", ".join(
                f"{self.names[first]} to {self.names[last]} : {first.type}"
                for first, last in zip(operands[::2], operands[1::2], strict=True)
            )
            call = f"graph.extern {quote(name)}({inputs}) : {', '.join(results)}"
            return self.add(call, where, len(results))
        if op == "result":
            return f"{self.names[operands[0]]}#{expr.detail}"
        text = f"{op} {', '.join(self.names[e] for e in operands)}"
        if expr in self.loose and op in ("arith.addf", "arith.mulf"):
            text += " fastmath<reassoc, contract>"
        text += f"{f' {expr.detail}' if expr.detail else ''} : {operands[-1].type}"
        if op.startswith("arith.") and op.removeprefix("arith.").startswith(_CASTS):
            text += f" to {expr.type}"
        return self.add(text, where)
