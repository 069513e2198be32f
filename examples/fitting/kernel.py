"""Recovers the kernel of a blur from a sharp picture and a shaken one."""

from typing import Any

import numpy as np
import weft as w

from . import adam

SIZE = 15


@w.function
def blur(image: w.Tensor, kernel: w.Tensor) -> w.Tensor:
    edge, half = w.pad(image, "reflect"), SIZE // 2
    return w.stage(
        lambda y, x: w.sum(
            lambda i, j: kernel[i, j] * edge[y + i - half, x + j - half], i=SIZE, j=SIZE
        ),
        shape=image.shape,
    )


def make_shake() -> Any:
    """The path of a camera that moved."""
    t = np.linspace(0, 1, 400)
    y, x = 7 + 5 * np.sin(5 * t) * t, 1 + 12 * t
    counts = np.histogram2d(y, x, SIZE, [(0, SIZE)] * 2)[0]
    return (counts / counts.sum()).astype(np.float32)


def recover(sharp: Any, shaken: Any, steps: int) -> Any:
    kernel = w.Variable(np.full((SIZE, SIZE), 1 / SIZE**2, np.float32))
    descend = adam([kernel])

    @w.function
    def step(sharp: w.Tensor, shaken: w.Tensor, rate: w.Tensor) -> None:
        error = blur(sharp, kernel) - shaken
        # Edges tell more about a blur than flat areas do.
        down, right = error[1:] - error[:-1], error[:, 1:] - error[:, :-1]
        descend(w.sum(down * down) + w.sum(right * right), rate)
        kernel.assign(w.maximum(kernel, 0))

    for number in range(steps):
        step(sharp, shaken, 0.003 * (1 - number / steps))
    return kernel.numpy()
