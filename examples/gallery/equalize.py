"""Spreads the levels of a dull picture evenly."""

import numpy as np
import weft as w


@w.function
def equalize(levels: w.Tensor) -> w.Tensor:
    count = w.zeros(256, np.int32)
    for y, x in w.over(*levels.shape):
        count[levels[y, x]] += 1
    for k in w.over((1, 256)):
        count[k] += count[k - 1]
    table: w.Tensor = (count / levels.size * 255).astype(np.uint8)
    return table[levels]
