"""Gradients, which the compiler derives."""

import re
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import overload

from . import _ir as ir
from ._errors import error
from ._ir import Node
from ._printer import Definition
from ._progress import Progress
from ._scalars import Scalar
from ._syntax import unquote
from ._tensor import (
    Operand,
    Tensor,
    asarray,
    get_shape,
    make_stage,
    map_points,
    read_point,
)
from ._tools import run_tool


def _to_input(value: Operand) -> Node:
    if not isinstance(value, Tensor):
        raise error("a gradient is for an argument, a variable or a traced tensor")
    if value.dtype.kind != "f":
        raise error(f"only floats have gradients, and this is {value.dtype}")
    shape, held = get_shape(value), value._get()
    if isinstance(held, Scalar):
        source = held.expr.detail[0] if held.expr.op == "at" else None
        if source is None or source.rank > 0 or len(source.dtypes) > 1:
            raise error(
                "this scalar is part of the formulas that use it, and has no gradient "
                "of its own; make it with w.stage(lambda: ...)"
            )
        held = source
    # All reads must go through the one tensor that the gradient is for.
    held.is_stored, held.shape = True, shape
    return held


@overload
def grad(loss: Operand, tensors: Tensor, *, or_zero: bool = False) -> Tensor: ...
@overload
def grad(
    loss: Operand, tensors: Sequence[Tensor], *, or_zero: bool = False
) -> list[Tensor]: ...
def grad(
    loss: Operand, tensors: Tensor | Sequence[Tensor], *, or_zero: bool = False
) -> Tensor | list[Tensor]:
    """The gradient of a scalar for one tensor or variable, or a list for a list.

    It is an error if `loss` does not depend on one of them, unless `or_zero`.
    """
    trace, scalar = ir.current(), asarray(loss)
    if trace.open_stages or trace.loops or trace.open_terms:
        raise error("take a gradient outside all stages, sums and loops over w.over")
    if scalar.ndim > 0:
        raise error(f"the loss must be a scalar, but has rank {scalar.ndim}; sum it")
    if scalar.dtype.kind != "f":
        raise error(f"only floats have gradients, and the loss is {scalar.dtype}")
    output = make_stage(trace.take_name("loss"), (), read_point(scalar, ()), ())

    def derive(tensor: Tensor) -> Tensor:
        source = _to_input(tensor)
        name = trace.take_name(f"{source.name}_gradient")
        node = ir.Gradient(name, source.dtypes, source.rank, source.shape)
        node.output, node.input, node.or_zero = output, source, or_zero
        return Tensor(node if node.rank else Scalar(ir.read(node, ()), node.dtypes[0]))

    if isinstance(tensors, list | tuple):
        return [derive(tensor) for tensor in tensors]
    return derive(tensors)  # type: ignore[arg-type]


def stop_gradient(value: Operand) -> Tensor:
    """The same values, which gradients take for constants."""

    def stop(point: Scalar) -> Scalar:
        if point.dtype.kind != "f" or point.expr.op == "const":
            return point
        expr = ir.make("graph.stop_gradient", point.expr.type, point.expr)
        return replace(point, expr=expr)

    return map_points("stop_gradient", stop, value)


_SYMBOL = r'@("[^"]*"|[\w$.]+)'
_DEFINITION = re.compile(
    rf"^ *graph\.(?:stage|pad|update) {_SYMBOL}(?: of {_SYMBOL})?\(([^)]*)\)(.*)$",
    re.MULTILINE,
)


def list_stages(text: str) -> dict[str, list[Definition]]:
    """The stages of a graph once it has its adjoints."""
    with tempfile.TemporaryDirectory(prefix="weft") as folder:
        path = Path(folder) / "function.mlir"
        path.write_text(text, "utf-8")
        expanded = run_tool(
            "weft-opt", path, "--weft-expand-gradients", progress=Progress("deriving")
        )
    stages: dict[str, list[Definition]] = {}
    for name, stage, pure, rest in _DEFINITION.findall(expanded):
        loops = re.findall(r"\w+", pure) + re.findall(r"%(\w+) = ", rest)
        definitions = stages.setdefault(unquote(stage or name), [])
        definitions.insert(
            len(definitions) if stage else 0, Definition(unquote(name), loops)
        )
    return stages
