"""ONNX models, by way of torch-mlir."""

import io
from pathlib import Path
from typing import Any

from ._errors import error

_PIPELINE = (
    "builtin.module(torch-onnx-to-torch-backend-pipeline,"
    "torch-backend-to-linalg-on-tensors-backend-pipeline)"
)


def to_text(module: Any) -> bytes:
    """torch-mlir has a later MLIR, whose bytecode cannot be read here."""
    text = io.BytesIO()
    module.print(file=text, binary=True)
    return text.getvalue()


def lower_onnx(path: Path) -> tuple[bytes, dict[str, str]]:
    """A function in linalg, and its nodes for the names of inputs and outputs."""
    try:
        import onnx
        from torch_mlir import ir, passmanager
        from torch_mlir.dialects import torch as torch_dialect
        from torch_mlir.extras import onnx_importer
    except ImportError as reason:
        raise error(f"ONNX needs the extra 'weft[onnx]': {reason}") from None

    # Each step has exceptions of its own.
    try:
        model = onnx.shape_inference.infer_shapes(onnx.load(path), data_prop=True)
        context = ir.Context()
        torch_dialect.register_dialect(context)
        info = onnx_importer.ModelInfo(model)
        module = info.create_module(context=context).operation
        onnx_importer.NodeImporter.define_function(info.main_graph, module).import_all()
        passmanager.PassManager.parse(_PIPELINE, context).run(module)
    except Exception as reason:  # noqa: BLE001
        raise error(f"cannot import '{path}': {str(reason)[:2000]}") from None
    aliases = {name: f"arg{n}" for n, name in enumerate(info.main_graph.input_map)}
    aliases |= {name: f"result{n}" for n, name in enumerate(info.main_graph.output_map)}
    return to_text(module), aliases
