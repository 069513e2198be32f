"""Finds ink under uneven light: what is darker than the 31 by 31 pixels around it."""

import numpy as np
import weft as w


@w.function
def threshold(levels: w.Tensor) -> w.Tensor:
    p, window = w.pad(levels, "edge"), (-15, 16)

    @w.stage(shape=levels.shape)
    def total(y: w.Tensor, x: w.Tensor) -> w.Tensor:
        return w.sum(lambda j, i: p[y + j, x + i], j=window, i=window, dtype=np.int32)

    return (levels.astype(np.int32) + 8) * 31**2 > total
