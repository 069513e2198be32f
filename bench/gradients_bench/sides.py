"""Times one side of a program, in a process of its own."""

import importlib
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from .options import PROGRAMS

Call = Callable[[], Any]


def make_arguments(name: str) -> list[Any]:
    random = np.random.default_rng(1)
    shapes = PROGRAMS[name]
    arrays = [random.random(shape, np.float32) for shape in (*shapes, shapes[-1])]
    if name == "warp":
        # A smooth flow of some pixels, as between two frames.
        y, x = np.indices(shapes[0][1:]) / 50
        arrays[0] += np.stack([8 * np.sin(x + y), 8 * np.cos(x - y)]).astype("f4")
    if name == "deconvolution":
        arrays[0] /= arrays[0].sum()
    if name == "wave":
        arrays[0][...] = arrays[0] / 8 + 0.125
    return arrays


def bind_weft(loss: Any, is_forward: bool, fastmath: bool, *arrays: Any) -> Call:
    import weft as w

    def both(*inputs: Any) -> Any:
        value = loss(*inputs)
        return [value] if is_forward else [value, *w.grad(value, inputs[:-1])]

    function = w.function(both, fastmath=fastmath)
    return lambda: function(*arrays)


def bind_torch(loss: Any, *arrays: Any) -> Call:
    import torch

    *inputs, target = map(torch.from_numpy, arrays)
    inputs = [tensor.requires_grad_() for tensor in inputs]

    def call() -> Any:
        value = loss(*inputs, target)
        return [value.detach(), *torch.autograd.grad(value, inputs)]

    return call


def bind_jax(loss: Any, *arrays: Any) -> Call:
    import jax

    both = jax.jit(jax.value_and_grad(loss, range(len(arrays) - 1)))
    inputs = jax.device_put(arrays)
    return lambda: jax.tree.leaves(jax.block_until_ready(both(*inputs)))


def time_side(name: str, side: str, fastmath: bool, folder: Path) -> float | None:
    """Leaves its results in `folder`. None if the side lacks the program."""
    library, _, variant = side.partition("/")
    module = importlib.import_module(f"{__package__}.in_{library}")
    loss, arrays = getattr(module, name, None), make_arguments(name)
    if loss is None:
        return None
    if library == "weft":
        call = bind_weft(loss, variant == "forward", fastmath, *arrays)
    elif library == "halide":
        call = module.bind(loss, variant, *arrays)
    else:
        call = (bind_torch if library == "torch" else bind_jax)(loss, *arrays)
    np.savez(folder / f"{library}.npz", *map(np.asarray, call()))
    best, runs, end = float("inf"), 0, time.perf_counter() + 1.5
    while (start := time.perf_counter()) < end or runs < 2:
        call()
        runs, best = runs + 1, min(best, time.perf_counter() - start)
    return best
