"""Prints a pipeline as Weft text."""

import struct
import textwrap
from collections.abc import Sequence

from .pipeline import (
    Expr,
    Graph,
    Node,
    Output,
    Pad,
    Placeholder,
    Stage,
    Update,
    lift,
)

# The operator and its precedence.
AFFINE = {
    "add": ("+", 1),
    "sub": ("-", 1),
    "mul": ("*", 2),
    "div": ("floordiv", 2),
    "mod": ("mod", 2),
}

# A name for the result, and the ops for floats, signed and unsigned integers.
ARITH = {
    "add": ("sum", {"f": "addf", "i": "addi", "u": "addi"}),
    "sub": ("difference", {"f": "subf", "i": "subi", "u": "subi"}),
    "mul": ("product", {"f": "mulf", "i": "muli", "u": "muli"}),
    "div": ("quotient", {"f": "divf", "i": "floordivsi", "u": "divui"}),
    "mod": ("remainder", {"u": "remui"}),
    "shr": ("shifted", {"i": "shrsi", "u": "shrui"}),
    "min": ("smaller", {"f": "minnumf", "i": "minsi", "u": "minui"}),
    "max": ("larger", {"f": "maxnumf", "i": "maxsi", "u": "maxui"}),
    "eq": ("equal", {"i": "cmpi eq,", "u": "cmpi eq,"}),
    "lt": ("less", {"f": "cmpf olt,", "i": "cmpi slt,", "u": "cmpi ult,"}),
}


def signless(type: str) -> str:
    return type.replace("u", "i")


def tensor(type: str, shape: Sequence[int | None]) -> str:
    extents = "".join(f"{'?' if n is None else n}x" for n in shape)
    return f"tensor<{extents}{type.replace('u', 'ui')}>"


def literal(value: float, type: str) -> str:
    if type[0] != "f":
        return str(value)
    roundings = (float(f"{value:.{digits}g}") for digits in range(1, 18))
    code = "f" if type == "f32" else "d"
    bits = struct.pack(code, value)
    shortest = repr(next(v for v in roundings if struct.pack(code, v) == bits))
    return shortest if "." in shortest else shortest.replace("e", ".0e")


def cast_op(source: str, target: str) -> str | None:
    unsigned = source[0] == "u" or source == "i1"
    if "index" in (source, target):
        return "index_castui" if unsigned else "index_cast"
    if source[0] == target[0] == "f":
        return "extf" if target == "f64" else "truncf"
    if source[0] == "f":
        return "fptoui" if target[0] == "u" else "fptosi"
    if target[0] == "f":
        return "uitofp" if unsigned else "sitofp"
    growth = int(target[1:]) - int(source[1:])
    if growth > 0:
        return "extui" if unsigned else "extsi"
    return "trunci" if growth < 0 else None


class Body:
    """The ops of one stage or update, with equal ops shared."""

    def __init__(self, loops: Sequence[str] = ()) -> None:
        self.names_by_op: dict[str, str] = {}
        self.taken = {f"%{loop}" for loop in loops}

    def lines(self) -> list[str]:
        return [f"{name} = {op}" for op, name in self.names_by_op.items()]

    def emit(self, stem: str, op: str) -> str:
        if op not in self.names_by_op:
            name, count = f"%{stem}", 1
            while name in self.taken:
                count += 1
                name = f"%{stem}_{count}"
            self.taken.add(name)
            self.names_by_op[op] = name
        return self.names_by_op[op]

    def affine(self, e: Expr, outer: int = 0, extent: bool = False) -> str:
        """A subscript or an extent. What is not affine in it becomes an op."""
        if e.op == "const":
            return str(e.args[0])
        if e.op == "dim" and extent:
            return f"dim(@{e.args[0].name}, {e.args[1]})"
        additive = e.op in ("add", "sub")
        if not additive and (e.op not in AFFINE or e.args[1].op != "const"):
            return self.value(e)
        (sign, level), (a, b) = AFFINE[e.op], e.args
        if additive and b.op == "const":
            if b.args[0] == 0:
                return self.affine(a, outer, extent)
            if b.args[0] < 0:
                sign, b = "-" if sign == "+" else "+", lift(-b.args[0], "index")
        left, right = self.affine(a, level, extent), self.affine(b, level + 1, extent)
        return f"({left} {sign} {right})" if level < outer else f"{left} {sign} {right}"

    def subscripts(self, subscripts: Sequence[Expr]) -> str:
        return f"[{', '.join(map(self.affine, subscripts))}]"

    def cast(self, value: Expr, target: str) -> str:
        if "index" in (value.type, target) and "f" in (value.type[0], target[0]):
            return self.cast(value.cast("i32"), target)
        op, operand = cast_op(value.type, target), self.value(value)
        if op is None:
            return operand
        types = f"{signless(value.type)} to {signless(target)}"
        return self.emit(f"as_{target}", f"arith.{op} {operand} : {types}")

    def value(self, e: Expr) -> str:
        first, type = e.args[0], signless(e.type)
        if e.op == "var":
            return f"%{first}"
        if e.op == "const":
            text = literal(first, type)
            stem = "c" + text.replace("-", "minus").replace("+", "")
            return self.emit(stem, f"arith.constant {text} : {type}")
        if e.op == "dim":
            return self.emit("extent", f"graph.dim @{first.name}[{e.args[1]}]")
        if e.op == "at":
            read = f"graph.at @{first.name}{self.subscripts(e.operands)} : {type}"
            return self.emit(first.name, read)
        if e.op == "cast":
            return self.cast(first, e.type)
        if e.op == "mod" and e.type[0] != "u":  # remsi would not round down.
            return self.value(first - first // e.args[1] * e.args[1])
        operands = ", ".join(map(self.value, e.operands))
        if e.op == "select":
            return self.emit("chosen", f"arith.select {operands} : {type}")
        if e.op not in ARITH:
            return self.emit(e.op, f"math.{e.op} {operands} : {type}")
        stem, ops = ARITH[e.op]
        return self.emit(
            stem, f"arith.{ops[first.type[0]]} {operands} : {signless(first.type)}"
        )


def block(head: str, lines: Sequence[str]) -> list[str]:
    return [head + " {", *(line and f"  {line}" for line in lines), "}"]


def definition(node: Stage | Update) -> list[str]:
    type, loops = signless(node.type), ", ".join(f"%{d}" for d in node.dims)
    if isinstance(node, Stage):
        body = Body(node.dims)
        head = f"graph.stage @{node.name}({loops}) -> {type}"
        end = f"graph.yield {body.value(node.value)}"
    else:
        body = Body([*node.dims, *node.ranges])
        ranges = ", ".join(
            f"%{k} = {body.affine(a, extent=True)} to {body.affine(b, extent=True)}"
            for k, (a, b) in node.ranges.items()
        )
        head = (
            f"graph.update @{node.name} of @{node.stage.name}({loops}) over ({ranges})"
        )
        value = body.value(node.value)
        end = f"graph.store {value} into {body.subscripts(node.subscripts)}"
    return block(head, [*body.lines(), f"{end} : {type}"])


def node_lines(node: Node) -> list[str]:
    if isinstance(node, Placeholder):
        estimate = f" estimate {list(node.sizes)}" if None in node.shape else ""
        type = tensor(node.type, node.shape)
        return [f"graph.placeholder @{node.name} : {type}{estimate}"]
    if isinstance(node, Pad):
        dims = ", ".join(node.dims)
        return [f"graph.pad @{node.name}({dims}) = @{node.source.name} {node.mode}"]
    if isinstance(node, Output):
        extents = ", ".join(Body().affine(e, extent=True) for e in node.extents)
        type = tensor(node.type, node.shape)
        return [
            "",
            f"graph.realize @{node.name} = @{node.stage.name}[{extents}] : {type}",
        ]
    assert isinstance(node, Stage | Update)
    return ["", *definition(node)]


def graph_text(graph: Graph) -> str:
    lines = [line for node in graph.nodes for line in node_lines(node)]
    lines.append(f"graph.entry @run fetches [@{graph.output.name}]")
    flags = " fastmath<fast>" if graph.fastmath else ""
    return "\n".join(block(f"graph.def @{graph.name}{flags}", lines))


def schedule_text(graph: Graph) -> str:
    lines = []
    for stage in graph.hand:
        directives = [f"schedule.{d}" for d in graph.directives(stage)]
        lines += block(f"schedule.stage @{stage}", directives)
    return "\n".join(block(f"schedule.def @hand for @{graph.name}", lines))


def to_mlir(graph: Graph) -> str:
    about = textwrap.fill(
        graph.about, 80, initial_indent="// ", subsequent_indent="// "
    )
    origin = "// Generated by bench/harness/write_graphs.py."
    schedule = f"\n{schedule_text(graph)}\n" if graph.hand else ""
    return f"{about}\n//\n{origin}\n\n{graph_text(graph)}\n{schedule}"
