"""Functions as operators that PyTorch can differentiate and compile."""

import uuid
import weakref
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch.types import Number

from ._errors import error
from ._function import Function
from ._gradients import grad
from ._ir import Expr
from ._reductions import sum as total
from ._syntax import evaluate
from ._tensor import Tensor, asarray
from ._tracing import Traced

# An operator takes no Python objects, so it gets a key. No other process has the
# same one, and so none finds this function's code in PyTorch's caches.
_functions: weakref.WeakValueDictionary[str, Function] = weakref.WeakValueDictionary()
_keys: weakref.WeakKeyDictionary[Function, str] = weakref.WeakKeyDictionary()
_pullbacks: weakref.WeakKeyDictionary[Function, dict[tuple[bool, ...], Function]] = (
    weakref.WeakKeyDictionary()
)


def _register(function: Function) -> str:
    key = _keys.setdefault(function, uuid.uuid4().hex)
    _functions[key] = function
    return key


def _merge(layout: str, tensors: Sequence[Any], numbers: Sequence[Any]) -> list[Any]:
    """`layout` has a letter for each argument: a tensor, or a number."""
    sources = {"t": iter(tensors), "n": iter(numbers)}
    return [next(sources[letter]) for letter in layout]


def _to_list(results: Any) -> list[Any]:
    return list(results) if isinstance(results, tuple | list) else [results]


def _trace(function: Function, arguments: Sequence[Any]) -> Traced:
    def imitate(value: Any) -> Any:
        if not isinstance(value, torch.Tensor):
            return 0 if isinstance(value, torch.SymInt) else value
        name = str(value.dtype).removeprefix("torch.")
        if not hasattr(np, name):
            raise error(f"an argument has elements of {name}, which NumPy lacks")
        return np.empty((0,) * value.ndim, name)

    program, _ = function._find_program(tuple(map(imitate, arguments)), {})
    if program.variables:
        raise error("PyTorch cannot see a w.Variable; make it an argument")
    return program.traced


@torch.library.custom_op("weft::call", mutates_args=())  # type: ignore[untyped-decorator, unused-ignore]
def _call(
    key: str, layout: str, tensors: list[torch.Tensor], numbers: Sequence[Number]
) -> list[torch.Tensor]:
    arguments = _merge(layout, tensors, numbers)
    _trace(_functions[key], arguments)
    return [torch.as_tensor(r) for r in _to_list(_functions[key](*arguments))]


@_call.register_fake  # type: ignore[untyped-decorator, unused-ignore]
def _find_shapes(
    key: str, layout: str, tensors: list[torch.Tensor], numbers: Sequence[Number]
) -> list[torch.Tensor]:
    arguments = _merge(layout, tensors, numbers)
    traced = _trace(_functions[key], arguments)
    values = dict(zip(traced.arguments, arguments, strict=True))

    def look_up(expr: Expr) -> Any:
        if expr.op == "dim":
            return values[expr.detail[0]].shape[expr.detail[1]]
        return values[expr.detail]

    return [
        torch.empty(
            [evaluate(extent, look_up) for extent in node.shape or ()],
            dtype=getattr(torch, node.dtypes[0].name),
            device=next((t.device for t in tensors if t.is_cuda), None),
        )
        for node in traced.results.values()
    ]


def _get_pullback(function: Function, wanted: tuple[bool, ...]) -> Function:
    """It takes the arguments, and then a cotangent for each float result."""
    known = _pullbacks.setdefault(function, {})
    body = function._body

    def pullback(*values: Tensor) -> list[Tensor]:
        arguments = values[: len(wanted)]
        results = map(asarray, _to_list(body(*(Tensor(a._get()) for a in arguments))))
        floats = [result for result in results if result.dtype.kind == "f"]
        pairs = zip(floats, values[len(wanted) :], strict=True)
        loss = sum(total(result * cotangent) for result, cotangent in pairs)
        inputs = [a for a, wants in zip(arguments, wanted, strict=True) if wants]
        return grad(loss, inputs, or_zero=True)

    if wanted not in known:
        # A schedule for the forward stages need not suit their adjoints.
        options = replace(function._options, schedule=None, tuned=())
        known[wanted] = Function(pullback, options)
    return known[wanted]


def _save(ctx: Any, inputs: tuple[Any, ...], output: list[torch.Tensor]) -> None:
    key, ctx.layout, tensors, ctx.numbers = inputs
    ctx.function = _functions[key]
    ctx.floats = [result.is_floating_point() for result in output]
    ctx.wanted = [tensor.requires_grad for tensor in tensors]
    ctx.save_for_backward(*tensors)


def _backward(ctx: Any, cotangents: list[torch.Tensor]) -> tuple[Any, ...]:
    floats = [c for c, is_float in zip(cotangents, ctx.floats, strict=True) if is_float]
    wanted = _merge(ctx.layout, ctx.wanted, [False] * len(ctx.numbers))
    results = iter(
        _call(
            _register(_get_pullback(ctx.function, tuple(wanted))),
            ctx.layout + "t" * len(floats),
            [*ctx.saved_tensors, *floats],
            ctx.numbers,
        )
    )
    gradients = [next(results) if wants else None for wants in ctx.wanted]
    # PyTorch takes an empty list for one of tensors.
    return None, None, gradients, None if ctx.numbers else []


_call.register_autograd(_backward, setup_context=_save)


def wrap(function: Function) -> Callable[..., Any]:
    key = _register(function)

    def call(*arguments: Any) -> Any:
        tensors = [a for a in arguments if isinstance(a, torch.Tensor)]
        numbers = [a for a in arguments if not isinstance(a, torch.Tensor)]
        layout = "".join(
            ["t" if isinstance(a, torch.Tensor) else "n" for a in arguments]
        )
        results = _call(key, layout, tensors, numbers)
        return results[0] if len(results) == 1 else tuple(results)

    call.function = function  # type: ignore[attr-defined]
    return call
