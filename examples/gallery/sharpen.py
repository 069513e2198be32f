"""Unsharp masking: adds back what a blur takes away."""

import numpy as np
import weft as w

TAPS = np.array([1, 6, 15, 20, 15, 6, 1], np.float32) / 64


@w.function
def sharpen(photo: w.Tensor, amount: w.Tensor) -> w.Tensor:
    edge, taps = w.pad(photo, "edge"), w.asarray(TAPS)
    tall = w.stage(
        lambda y, x, c: w.sum(lambda k: taps[k] * edge[y + k - 3, x, c], k=7)
    )
    blur = w.stage(
        lambda y, x, c: w.sum(lambda k: taps[k] * tall[y, x + k - 3, c], k=7),
        shape=photo.shape,
    )
    return w.clip(photo + (photo - blur) * amount, 0, 255).astype(np.uint8)
