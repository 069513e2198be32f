"""Defines and schedules a pipeline in Halide.

Halide lists dimensions and loops innermost first, hence all the reversals.
"""

import operator
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import halide as hl
import numpy as np

from .pipeline import Expr, Graph, Node, Output, Pad, Placeholder, Stage, Update

OPERATORS: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "mod": operator.mod,
    "shr": operator.rshift,
    "eq": operator.eq,
    "min": hl.min,
    "max": hl.max,
    "select": hl.select,
    "exp": hl.exp,
}

TAILS = {
    "guard": hl.TailStrategy.GuardWithIf,
    "shift": hl.TailStrategy.ShiftInwards,
    "round_up": hl.TailStrategy.RoundUp,
}


def halide_type(type: str) -> Any:
    if type == "index":
        return hl.Int(32)
    return {"f": hl.Float, "i": hl.Int, "u": hl.UInt}[type[0]](int(type[1:]))


def promise_layout(buffer: Any, shape: Sequence[int | None]) -> None:
    """Tells Halide that indices start at 0, and the static extents and strides."""
    stride: int | None = 1
    for k, extent in enumerate(reversed(shape)):
        buffer.dim(k).set_min(0)
        if extent is not None:
            buffer.dim(k).set_extent(extent)
        if stride is not None:
            buffer.dim(k).set_stride(stride)
        stride = None if extent is None or stride is None else stride * extent


class HalidePipeline:
    def __init__(self, graph: Graph, target: Any) -> None:
        self.graph, self.target = graph, target
        self.funcs: dict[str, Any] = {}
        self.loops: dict[str, dict[str, Any]] = {}
        self.update_index: dict[str, int] = {}
        self.types = {node.name: halide_type(node.type) for node in graph.nodes}
        for node in graph.nodes:
            self.define(node)
        self.output = self.funcs[graph.output.stage.name]
        self.pipeline = hl.Pipeline(self.output)

    def expr(self, e: Expr, loops: dict[str, Any], seen: dict[Expr, Any]) -> Any:
        if e in seen:
            return seen[e]
        first, operands = e.args[0], [self.expr(a, loops, seen) for a in e.operands]
        if e.op == "var":
            value = hl.Expr(loops[first])
        elif e.op == "const":
            constant = float(np.float32(first)) if e.type == "f32" else first
            value = hl.cast(halide_type(e.type), hl.Expr(constant))
        elif e.op == "dim":
            value = (
                self.funcs[first.name].dim(len(first.shape) - 1 - e.args[1]).extent()
            )
        elif e.op == "at":
            read = self.funcs[first.name][operands[::-1]]
            value = read if isinstance(read, hl.Expr) else hl.Expr(read)
        elif e.op == "cast":
            value = hl.cast(halide_type(e.type), operands[0])
        else:
            value = OPERATORS[e.op](*operands)
        seen[e] = value
        return value

    def define(self, node: Node) -> None:
        name = node.name
        if isinstance(node, Placeholder):
            self.funcs[name] = hl.ImageParam(self.types[name], len(node.shape), name)
            promise_layout(self.funcs[name], node.shape)
        elif isinstance(node, Output):
            promise_layout(self.funcs[node.stage.name].output_buffer(), node.shape)
        elif isinstance(node, Update):
            self.define_update(node)
        else:
            assert isinstance(node, Pad | Stage)
            loops = self.loops[name] = {d: hl.Var(d) for d in node.dims}
            point = list(loops.values())[::-1]
            if isinstance(node, Pad):
                source = self.funcs[node.source.name]
                value = hl.BoundaryConditions.repeat_edge(source)[point]
            else:
                value = self.expr(node.value, loops, {})
            self.funcs[name] = hl.Func(name)
            self.funcs[name][point] = value

    def define_update(self, node: Update) -> None:
        seen: dict[Expr, Any] = {}
        bounds = [
            (self.expr(a, {}, seen), self.expr(b - a, {}, seen))
            for a, b in node.ranges.values()
        ]
        domain = hl.RDom(bounds[::-1], node.name + "_r")
        loops = self.loops[node.name] = {d: hl.Var(d) for d in node.dims}
        loops.update({k: domain[i] for i, k in enumerate(reversed(node.ranges))})
        func = self.funcs[node.name] = self.funcs[node.stage.name]
        self.update_index[node.name] = func.num_update_definitions()
        point = [self.expr(s, loops, seen) for s in reversed(node.subscripts)]
        func[point] = self.expr(node.value, loops, seen)

    def schedulable(self, name: str) -> Any:
        func = self.funcs[name]
        return (
            func.update(self.update_index[name]) if name in self.update_index else func
        )

    def schedule_by_hand(self) -> None:
        graph = self.graph
        for node in graph.nodes:
            if isinstance(node, Update):
                # Weft's default for a stage with updates. A directive may replace it.
                self.funcs[node.name].compute_root()
                if node.name not in graph.hand:
                    self.schedulable(node.name).unscheduled()
        directives = [(s, d) for s in graph.hand for d in graph.directives(s)]
        # Loops must exist before other stages name them.
        for stage, directive in sorted(directives, key=lambda d: "@" in d[1]):
            self.apply(stage, directive)

    def apply(self, name: str, directive: str) -> None:
        verb, _, rest = directive.partition(" ")
        parts = re.split(r"\b(into|by|tail)\b", rest)
        names, *lists = (re.findall(r"-?\w+", part) for part in parts[::2])
        clauses = dict(zip(parts[1::2], lists, strict=True))
        stage, loops = self.schedulable(name), self.loops[name]
        lanes = self.target.natural_vector_size(self.types[name])
        factors = [lanes if f == "native" else int(f) for f in clauses.get("by", [])]
        tail = [TAILS[t] for t in clauses.get("tail", [])]
        new = clauses.get("into", [])

        def derive(old: str, new: list[str]) -> list[Any]:
            kind = hl.RVar if isinstance(loops[old], hl.RVar) else hl.Var
            return [loops.setdefault(n, kind(n)) for n in new]

        if verb in ("split", "tile"):
            for k, (old, factor) in enumerate(zip(names, factors, strict=True)):
                stage.split(
                    loops[old], *derive(old, new[k :: len(names)]), factor, *tail
                )
            if verb == "tile":
                stage.reorder(*(loops[n] for n in reversed(new)))
        elif verb == "fuse":
            stage.fuse(loops[names[1]], loops[names[0]], *derive(names[0], new))
        elif verb in ("reorder", "reorder_storage"):
            getattr(stage, verb)(*(loops[n] for n in reversed(names)))
        elif verb in ("parallel", "vectorize", "unroll", "fold_storage"):
            getattr(stage, verb)(loops[names[0]], *factors, *tail)
        elif verb in ("compute_at", "store_at", "hoist_storage"):
            getattr(stage, verb)(self.funcs[names[0]], self.loops[names[0]][names[1]])
        elif verb == "compute_with":
            other, loop = self.schedulable(names[0]), self.loops[names[0]][names[1]]
            stage.compute_with(other, loop, hl.LoopAlignStrategy.NoAlign)
        elif verb == "bound":
            loop, start, _, end = names
            stage.bound(loops[loop], int(start), int(end) - int(start))
        elif verb == "compute_root":
            stage.compute_root()
        else:
            raise ValueError(f"no translation of '{directive}' for Halide")

    def autoschedule(self, autoscheduler: str, threads: int) -> None:
        for node in self.graph.inputs:
            self.funcs[node.name].set_estimates([(0, n) for n in reversed(node.sizes)])
        self.output.set_estimates([(0, n) for n in reversed(self.graph.output.sizes)])
        plugin = f"libautoschedule_{autoscheduler.lower()}.so"
        hl.load_plugin(str(next(Path(hl.__file__).parent.rglob(plugin))))
        parameters = hl.AutoschedulerParams(autoscheduler, {"parallelism": threads})
        self.pipeline.apply_autoscheduler(self.target, parameters)

    def write_object(self, path: Path) -> None:
        """Writes the function `pipeline`, without Halide's runtime."""
        target = self.target.with_feature(hl.TargetFeature.NoRuntime)
        if not self.graph.fastmath:
            target = target.with_feature(hl.TargetFeature.StrictFloat)
        arguments = [self.funcs[node.name] for node in self.graph.inputs]
        self.pipeline.compile_to_object(str(path), arguments, "pipeline", target)
