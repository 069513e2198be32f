"""The backend "weft" of `torch.compile`, by way of torch-mlir."""

import warnings
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import torch
from torch.fx.passes.infra.partitioner import CapabilityBasedPartitioner
from torch.fx.passes.operator_support import create_op_support
from torch.utils import _pytree as pytree
from torch_mlir import fx

from . import _native
from ._arrays import to_argument
from ._errors import Error
from ._onnx import to_text
from ._runtime import Graph, encode, raise_error
from ._weights import Watch

# After so many changes, weights are arguments and no longer constants.
_MAX_FREEZES = 2

Runner = Callable[..., Any]


class _Bound(torch.nn.Module):  # type: ignore[misc, unused-ignore]
    """`module`, with the arguments in `fixed` built in, and a flat result."""

    def __init__(self, module: Any, fixed: dict[int, Any], count: int) -> None:
        super().__init__()
        self.module, self.fixed, self.count = module, dict(fixed), count
        for position, value in fixed.items():
            if isinstance(value, torch.Tensor):
                self.register_buffer(f"weight{position}", value.detach())

    def forward(self, *tensors: Any) -> tuple[Any, ...]:
        free = iter(tensors)
        arguments = [
            getattr(self, f"weight{n}", self.fixed[n])
            if n in self.fixed
            else next(free)
            for n in range(self.count)
        ]
        return tuple(pytree.tree_leaves(self.module(*arguments)))


def _export(module: Any, tensors: Sequence[Any]) -> Any:
    """In ATen's ops, none of which writes in place."""
    program = torch.export.export(module, tuple(tensors), strict=False)
    program = program.run_decompositions({})
    if any(
        spec.kind.name != "USER_OUTPUT" for spec in program.graph_signature.output_specs
    ):
        raise Error("it changes an argument or a buffer in place")
    return program


def _import(program: Any, target: str) -> Graph:
    try:
        module = fx.export_and_import(
            program, output_type="linalg-on-tensors", func_name="model"
        )
    except Exception as reason:  # noqa: BLE001
        raise Error(str(reason).strip().partition("\n")[0]) from None
    return Graph(
        to_text(module.operation),
        name="<torch>",
        target=target,
        threads=torch.get_num_threads(),
    )


def _compile(program: Any, tensors: Sequence[Any]) -> Runner:
    """A function that returns a list. Raises `Error` if Weft cannot take all of it."""
    last = next(node for node in program.graph.nodes if node.op == "output")
    examples: list[Any] = [
        getattr(node, "meta", {}).get("val") for node in last.args[0]
    ]
    if not all(
        isinstance(e, torch.Tensor) and all(isinstance(n, int) for n in e.shape)
        for e in examples
    ):
        raise Error("a result is no tensor, or its shape depends on data")
    if any(
        torch.Tag.nondeterministic_seeded in getattr(n.target, "tags", ()) and _draws(n)
        for n in program.graph.nodes
    ):
        raise Error("it draws random numbers")
    layouts = [(tuple(e.shape), e.stride(), e.dtype, e.device) for e in examples]
    uses_gpu = any(t.is_cuda for t in (*tensors, *examples))
    graph = _import(program, "cuda" if uses_gpu else "cpu")

    def share(values: Sequence[Any]) -> tuple[Any, ...]:
        return tuple(
            [to_argument(v, "a tensor") if v.is_cuda else v.detach() for v in values]
        )

    feeds = encode([f"arg{n}" for n in range(len(tensors))])
    fetches = encode([f"result{n}" for n in range(len(layouts))])
    try:
        graph.compile(feeds, fetches, share(tensors))
    except _native.Failure as failure:
        raise_error(failure)

    def run(*arguments: Any) -> list[Any]:
        # What follows may rely on PyTorch's strides, unless those overlap.
        results = [
            torch.empty(shape, dtype=dtype, device=device)
            if 0 in strides
            else torch.empty_strided(shape, strides, dtype=dtype, device=device)
            for shape, strides, dtype, device in layouts
        ]
        places = [r.contiguous() if r.is_cuda else r for r in results]
        try:
            graph.run(feeds, fetches, share(arguments), share(places))
        except _native.Failure as failure:
            raise_error(failure)
        return [
            r if r is p else r.copy_(p) for r, p in zip(results, places, strict=True)
        ]

    return run


def _draws(node: Any) -> bool:
    """Attention and dropout have that tag even where they drop nothing."""
    values = dict(
        zip((a.name for a in node.target._schema.arguments), node.args, strict=False)
    )
    values |= node.kwargs
    if "attention" in str(node.target):
        return bool(values.get("dropout_p", 0))
    return "dropout" not in str(node.target) or bool(values.get("train", True))


def _takes(node: Any) -> bool:
    """Whether Weft can compile this op alone."""
    inputs = [source.meta.get("val") for source in node.all_input_nodes]
    if not all(isinstance(value, torch.Tensor) for value in inputs):
        return False
    graph = torch.fx.Graph()
    copies = {
        source: graph.placeholder(f"x{n}")
        for n, source in enumerate(node.all_input_nodes)
    }
    graph.output(graph.node_copy(node, copies.__getitem__))
    try:
        tensors = [torch.zeros(tuple(v.shape), dtype=v.dtype) for v in inputs]
        single = _Bound(torch.fx.GraphModule({}, graph), {}, len(tensors))
        _compile(_export(single, tensors), tensors)
    except Exception:  # noqa: BLE001
        return False
    return True


class _Part(torch.nn.Module):  # type: ignore[misc, unused-ignore]
    def __init__(self, module: Any) -> None:
        super().__init__()
        self.run = _Lazy(module, splits=False)

    def forward(self, *arguments: Any) -> Any:
        return self.run(*arguments)


def _split(program: Any) -> Runner:
    """Leaves to PyTorch each kind of op that Weft cannot take."""
    module = program.module(check_guards=False)
    verdicts: dict[Hashable, bool] = {}

    def is_taken(_: Any, node: Any) -> bool:
        if node.op != "call_function":
            return False
        if not isinstance(node.target, torch._ops.OpOverload):
            return all(is_taken(None, source) for source in node.all_input_nodes)
        types = [
            getattr(s.meta.get("val"), "dtype", None) for s in node.all_input_nodes
        ]
        key = str(node.target), *types
        if key not in verdicts:
            verdicts[key] = _takes(node)
        return verdicts[key]

    partitioner = CapabilityBasedPartitioner(
        module, create_op_support(is_taken), allows_single_node_partition=True
    )
    module = partitioner.partition_and_fuse(prefix="weft_")
    for name, part in list(module.named_children()):
        if name.startswith("weft_"):
            setattr(module, name, _Part(part))
    left = sorted({key[0] for key, is_ok in verdicts.items() if not is_ok})  # type: ignore[index]
    if left:
        warnings.warn(f"Weft leaves these to PyTorch: {', '.join(left)}", stacklevel=1)
    return lambda *tensors: list(module(*tensors))


def _is_weight(value: Any) -> bool:
    return (
        isinstance(value, torch.Tensor)
        # One on a GPU is used where it lies.
        and value.is_cpu
        and value.is_contiguous()
        and (
            isinstance(value, torch.nn.Parameter)
            or hasattr(value, "_dynamo_static_input_type")
        )
    )


class _Lazy:
    """Compiles for the shapes and the integers of each call."""

    def __init__(self, module: Any, splits: bool) -> None:
        self.module, self.splits = module, splits
        self.compiled: dict[Hashable, tuple[Runner, Watch | None]] = {}
        self.freezes: dict[Hashable, int] = {}
        self.weights: list[int] | None = None
        self.others: list[int] = []
        self.has_warned = False

    def _stay(self, reason: str) -> Runner:
        if not self.has_warned:
            self.has_warned = True
            warnings.warn(f"Weft leaves this graph to PyTorch: {reason}", stacklevel=1)
        return self.module  # type: ignore[no-any-return]

    def _build(self, arguments: Sequence[Any], frozen: Sequence[int]) -> Runner:
        fixed = {
            n: a
            for n, a in enumerate(arguments)
            if n in frozen or not isinstance(a, torch.Tensor)
        }
        free = [n for n in range(len(arguments)) if n not in fixed]
        tensors = [arguments[n].detach() for n in free]
        if any(
            isinstance(a, torch.Tensor) and not (a.is_cpu or a.is_cuda)
            for a in arguments
        ):
            return self._stay("a tensor is not on the CPU or a CUDA device")
        try:
            program = _export(_Bound(self.module, fixed, len(arguments)), tensors)
            try:
                run = _compile(program, tensors)
            except Error:
                if not self.splits:
                    raise
                run = _split(program)
        except Exception as reason:  # noqa: BLE001
            return self._stay(str(reason).partition("\n")[0])
        last = next(node for node in self.module.graph.nodes if node.op == "output")
        is_single = isinstance(last.args[0], torch.fx.Node)

        def call(*arguments: Any) -> Any:
            results = run(*(arguments[n] for n in free))
            return results[0] if is_single else tuple(results)

        return call

    def __call__(self, *arguments: Any) -> Any:
        if torch.is_grad_enabled() and any(
            getattr(a, "requires_grad", False) for a in arguments
        ):
            return self._stay("it needs gradients; call it under torch.no_grad()")(
                *arguments
            )
        if self.weights is None:
            self.others = [n for n, a in enumerate(arguments) if not _is_weight(a)]
            self.weights = [n for n, a in enumerate(arguments) if _is_weight(a)]
        key = tuple(getattr(arguments[n], "shape", arguments[n]) for n in self.others)
        run, watch = self.compiled.get(key, (None, None))
        weights = [*map(arguments.__getitem__, self.weights)]
        if run is None or (watch and not watch.is_current(weights)):
            self.freezes[key] = self.freezes.get(key, 0) + 1
            frozen = self.weights if self.freezes[key] <= _MAX_FREEZES else []
            run = self._build(arguments, frozen)
            self.compiled[key] = run, Watch(weights) if frozen else None
        return run(*arguments)


def backend(module: Any, examples: Sequence[Any]) -> Runner:
    return _Lazy(module, splits=True).__call__
