"""Counts the work in a pipeline that no schedule avoids: its flops and its bytes."""

import math
from collections import Counter
from collections.abc import Sequence

from .pipeline import Expr, Graph, Node, Output, Placeholder, Stage, Update, evaluate
from .to_mlir import Body

Interval = tuple[float, float]  # Both ends are included.
FLOPS = ("add", "sub", "mul", "div", "exp")


def size_in_bytes(node: Placeholder | Output) -> int:
    return math.prod(node.sizes) * int(node.type[1:]) // 8


def interval(e: Expr, loops: dict[str, Interval]) -> Interval:
    if e.op == "var":
        return loops[e.args[0]]
    if e.type != "index":
        return (
            (0, 2 ** int(e.type[1:]) - 1) if e.type[0] == "u" else (-math.inf, math.inf)
        )
    if e.op in ("const", "dim"):
        return evaluate(e), evaluate(e)
    if e.op == "cast":
        return interval(e.args[0], loops)
    (a, b), (c, d) = (interval(operand, loops) for operand in e.operands)
    if e.op in ("mul", "div", "mod") and not 0 < c == d:
        raise ValueError(f"a subscript's {e.op} must be by a positive constant")
    if e.op == "div":
        return a // c, b // c
    return {
        "add": (a + c, b + d),
        "sub": (a - d, b - c),
        "mul": (a * c, b * c),
        "mod": (0, c - 1),
        "min": (min(a, c), min(b, d)),
        "max": (max(a, c), max(b, d)),
    }[e.op]


def volume(box: Sequence[Interval]) -> int:
    return math.prod(int(high - low + 1) for low, high in box)


def distinct_ops(node: Stage | Update) -> list[Expr]:
    """One of each set of equal expressions, which are those that print as one op."""
    body, ops = Body(), {}
    pending = [node.value, *(node.subscripts if isinstance(node, Update) else [])]
    while pending:
        e = pending.pop()
        ops[body.value(e)] = e
        pending += e.operands
    return list(ops.values())


def depends_on_data(e: Expr) -> bool:
    return e.op == "at" or any(map(depends_on_data, e.operands))


def flops(graph: Graph) -> int:
    """The float operations on data, as written, if no point is computed twice.

    A division or an exp counts as one. A stage has as many points as its bounding
    box, or as there are reads of it if those are fewer.
    """
    output = graph.output
    boxes: dict[Node, list[Interval]] = {
        output.stage: [(0, n - 1) for n in output.sizes]
    }
    reads = Counter[Node]({output.stage: math.prod(output.sizes)})
    count = 0
    for node in reversed(graph.nodes):
        if isinstance(node, Stage):
            loops = dict(zip(node.dims, boxes[node], strict=True))
            points = min(volume(boxes[node]), reads[node])
        elif isinstance(node, Update):
            loops = dict(zip(node.stage.dims, boxes[node.stage], strict=True))
            loops = {d: loops[d] for d in node.dims}
            loops |= {
                k: (evaluate(a), evaluate(b) - 1) for k, (a, b) in node.ranges.items()
            }
            points = volume(list(loops.values()))
        else:
            continue
        for e in distinct_ops(node):
            if e.type == "f32" and e.op in FLOPS and depends_on_data(e):
                count += points
            elif e.op == "at":
                source, box = e.args[0], [interval(s, loops) for s in e.operands]
                reads[source] += points
                pairs = zip(box, boxes.get(source, box), strict=True)
                boxes[source] = [(min(a, c), max(b, d)) for (a, b), (c, d) in pairs]
    return count
