"""Builds a network with seeded weights, and saves it as linalg and as ONNX."""

import logging
import sys
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import timm
import torch
import transformers
from torch_mlir import fx


class Network(NamedTuple):
    module: Any
    arguments: tuple[Any, ...]
    dynamic_shapes: Any = None


def on_tensors(inner: Any, forward: Any) -> Any:
    """Both exporters need a module whose arguments and results are tensors."""
    module = type("Model", (torch.nn.Module,), {"forward": forward})()
    module.inner = inner
    return module


def vision(name: str) -> Network:
    module = timm.create_model(name)
    picture = torch.randn(1, *module.default_cfg["input_size"])
    # Scales that start at zero would hide whole branches from the comparison.
    for weights in module.parameters():
        if weights.ndim == 1:
            weights.uniform_(0.2, 0.6)
    torch.optim.swa_utils.update_bn([torch.cat([picture, picture.flip(1)])], module)
    return Network(module, (picture,))


def minilm(is_dynamic: bool) -> Network:
    def forward(self: Any, tokens: Any, mask: Any) -> Any:
        penalties = (mask[:, None, None, :] - 1) * 1e9
        return self.inner(tokens, penalties).last_hidden_state

    config = transformers.BertConfig(
        hidden_size=384,
        intermediate_size=1536,
        num_hidden_layers=6,
        attn_implementation="eager",
    )
    tokens = torch.randint(config.vocab_size, (1, 128))
    mask = torch.ones_like(tokens)
    mask[:, 100:] = 0
    sizes = {
        0: torch.export.Dim("batch", max=64),
        1: torch.export.Dim("length", max=500),
    }
    module = on_tensors(transformers.BertModel(config), forward)
    return Network(module, (tokens, mask), (sizes, sizes) if is_dynamic else None)


def gpt2(num_tokens: int, num_cached: int) -> Network:
    def prompt(self: Any, tokens: Any) -> Any:
        mask = torch.ones_like(tokens)
        return self.inner(
            tokens, attention_mask=mask, use_cache=False, logits_to_keep=1
        ).logits

    def step(self: Any, tokens: Any, *rows: Any) -> Any:
        cache = transformers.DynamicCache()
        for layer in range(config.n_layer):
            cache.update(rows[2 * layer], rows[2 * layer + 1], layer)
        results = [self.inner(tokens, past_key_values=cache).logits]
        for grown in cache.layers:
            results += [grown.keys, grown.values]
        return tuple(results)

    config = transformers.GPT2Config(n_layer=6, attn_implementation="eager")
    inner = transformers.GPT2LMHeadModel(config)
    tokens = torch.randint(config.vocab_size, (1, num_tokens))
    if not num_cached:
        return Network(on_tensors(inner, prompt), (tokens,))
    shape = 1, config.n_head, num_cached, config.n_embd // config.n_head
    rows = [torch.randn(shape) for _ in range(2 * config.n_layer)]
    return Network(on_tensors(inner, step), (tokens, *rows))


def build(name: str) -> Network:
    match name:
        case "minilm" | "minilm_dynamic":
            return minilm(name == "minilm_dynamic")
        case "gpt2_prompt":
            return gpt2(num_tokens=64, num_cached=0)
        case "gpt2_token":
            return gpt2(num_tokens=1, num_cached=127)
    return vision(name)


def prepare(name: str) -> Network:
    """The same weights each time."""
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    torch.manual_seed(1)
    torch.set_grad_enabled(False)
    network = build(name)
    network[0].eval()
    return network


def export(name: str, folder: Path) -> None:
    module, arguments, dynamic_shapes = prepare(name)
    # torch-mlir finds only the buffers that a state dict holds.
    for part in module.modules():
        for key, buffer in list(part.named_buffers(recurse=False)):
            part.register_buffer(key, buffer)

    results = module(*arguments)
    results = results if isinstance(results, tuple) else (results,)
    folder.mkdir(parents=True, exist_ok=True)
    np.savez(folder / "arguments.npz", *arguments)

    # An example's extent of 1 would stay static.
    if dynamic_shapes:
        arguments = tuple(torch.cat([argument] * 3) for argument in arguments)
    program = torch.export.export(module, arguments, dynamic_shapes=dynamic_shapes)
    torch.onnx.export(
        program, f=folder / "model.onnx", external_data=False, verbose=False
    )
    imported = fx.export_and_import(
        program,
        output_type="linalg-on-tensors",
        func_name="model",
        # With its default decompositions, torch-mlir takes a dynamic length for 1.
        decomposition_table={} if dynamic_shapes else None,
    )
    with (folder / "model.mlir").open("w") as file:
        imported.operation.print(file=file)
    # This comes last, and so marks a whole export.
    np.savez(folder / "results.npz", *results)


if __name__ == "__main__":
    export(sys.argv[1], Path(sys.argv[2]))
