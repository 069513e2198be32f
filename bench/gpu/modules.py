"""Workloads in PyTorch. Each is its own peer, and the source of Weft's graph.

Weights are arguments, so that a bundle holds none. Running this file exports one.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from workloads import Shape

torch = import_module("torch")
layers = torch.nn.functional

# Gives the next argument, which has this shape.
Take = Callable[..., Any]


def product(take: Take) -> Any:
    return take(4096, 4096) @ take(4096, 4096)


def convolve(
    take: Take, x: Any, count: int, size: int, stride: int = 1, groups: int = 1
) -> Any:
    weights = take(count, x.shape[1] // groups, size, size)
    return layers.conv2d(x, weights, take(count), stride, size // 2, groups=groups)


def convolution(take: Take) -> Any:
    return convolve(take, take(32, 128, 56, 56), 128, 3).relu()


def connect(take: Take, x: Any, count: int) -> Any:
    return layers.linear(x, take(count, x.shape[-1]), take(count))


def resnet(take: Take) -> Any:
    """The layers of ResNet-18, with its norms folded."""
    x = convolve(take, take(1, 3, 224, 224), 64, 7, 2).relu()
    x = layers.max_pool2d(x, 3, 2, 1)
    for count in 64, 64, 128, 128, 256, 256, 512, 512:
        stride = count // x.shape[1]
        inner = convolve(take, x, count, 3, stride).relu()
        beside = x if stride == 1 else convolve(take, x, count, 1, stride)
        x = (convolve(take, inner, count, 3) + beside).relu()
    return connect(take, x.mean((2, 3)), 1000)


def mobilenet(take: Take) -> Any:
    """The layers of MobileNetV2, with its norms folded."""
    x = layers.relu6(convolve(take, take(1, 3, 224, 224), 32, 3, 2))
    x = convolve(take, layers.relu6(convolve(take, x, 32, 3, groups=32)), 16, 1)
    groups = (24, 2, 2), (32, 3, 2), (64, 4, 2), (96, 3, 1), (160, 3, 2), (320, 1, 1)
    for count, repeats, stride in groups:
        for block in range(repeats):
            wide = 6 * x.shape[1]
            y = layers.relu6(convolve(take, x, wide, 1))
            y = layers.relu6(convolve(take, y, wide, 3, 1 if block else stride, wide))
            y = convolve(take, y, count, 1)
            x = x + y if block else y
    return connect(take, layers.relu6(convolve(take, x, 1280, 1)).mean((2, 3)), 1000)


def transform(take: Take, tokens: int, width: int, cached: int) -> Any:
    x = take(tokens, width)
    for _ in range(6):
        mixed = connect(take, layers.layer_norm(x, [width]), 3 * width)
        query, *past = mixed.reshape(tokens, 3, 12, -1).permute(1, 2, 0, 3).unbind()
        if cached:
            past = [torch.cat([take(12, cached, width // 12), new], 1) for new in past]
        scores = query @ past[0].transpose(1, 2) * (width // 12) ** -0.5
        heard = (scores.softmax(-1) @ past[1]).transpose(0, 1).reshape(tokens, width)
        x = x + connect(take, heard, width)
        wide = layers.gelu(connect(take, layers.layer_norm(x, [width]), 4 * width))
        x = x + connect(take, wide, width)
    return x


def encoder(take: Take) -> Any:
    """Six layers of MiniLM's size, on 128 tokens."""
    return transform(take, tokens=128, width=384, cached=0)


def decoder(take: Take) -> Any:
    """Six layers of GPT-2's size, on one token after 127."""
    return connect(take, transform(take, tokens=1, width=768, cached=127), 50257)


@dataclass(frozen=True)
class Module:
    body: Callable[[Take], Any]
    dtype: Any = torch.float32

    def __call__(self, *arguments: Any) -> Any:
        rest = list(arguments)
        return self.body(lambda *_: rest.pop(0))

    def list_shapes(self) -> list[Shape]:
        shapes = []

        def take(*shape: int) -> Any:
            shapes.append(shape)
            return torch.empty(shape, dtype=self.dtype, device="meta")

        self.body(take)
        return shapes


MODULES = {
    "matmul_f16": Module(product, torch.float16),
    "matmul_bf16": Module(product, torch.bfloat16),
    "conv_f16": Module(convolution, torch.float16),
    "resnet": Module(resnet),
    "mobilenet": Module(mobilenet),
    "encoder": Module(encoder),
    "decoder": Module(decoder),
}


def export(module: Module, path: Path) -> None:
    arguments = [torch.zeros(s, dtype=module.dtype) for s in module.list_shapes()]
    members = {"forward": lambda _, *values: module(*values)}
    program = torch.export.export(
        type("Model", (torch.nn.Module,), members)(), tuple(arguments)
    )
    imported = import_module("torch_mlir.fx").export_and_import(
        program, output_type="linalg-on-tensors", func_name="run"
    )
    path.write_text(str(imported))


if __name__ == "__main__":
    export(MODULES[sys.argv[1]], Path(sys.argv[2]))
