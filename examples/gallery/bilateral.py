"""Smooths surfaces, and keeps their edges."""

import numpy as np
import weft as w

NEARNESS = np.exp(-np.add.outer(*[np.arange(-3, 4, dtype=np.float32) ** 2] * 2) / 8)


@w.function
def bilateral(gray: w.Tensor, spread: w.Tensor) -> w.Tensor:
    p, nearness = w.pad(gray, "edge"), w.asarray(NEARNESS)

    @w.stage
    def weight(y: w.Tensor, x: w.Tensor, j: w.Tensor, i: w.Tensor) -> w.Tensor:
        gap = p[y + j, x + i] - gray[y, x]
        return nearness[j + 3, i + 3] * w.exp(gap * gap * (-0.5 / spread**2))

    @w.stage(shape=gray.shape)
    def smooth(y: w.Tensor, x: w.Tensor) -> w.Tensor:
        window = -3, 4
        total = w.sum(
            lambda j, i: weight[y, x, j, i] * p[y + j, x + i], j=window, i=window
        )
        return total / w.sum(lambda j, i: weight[y, x, j, i], j=window, i=window)

    return smooth
