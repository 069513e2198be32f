"""Enlarges a picture to any size, with Catmull-Rom splines."""

import numpy as np
import weft as w


def sample(old: w.Tensor, new: w.Tensor) -> tuple[w.Tensor, w.Tensor]:
    """For each new coordinate, the first of four old ones, and their weights."""
    place = (w.arange(new) + 0.5) * (old / new) - 0.5
    first = w.floor(place) - 1
    d = w.abs(place[:, None] - first[:, None] - w.arange(4)).astype(np.float32)
    near, far = (1.5 * d - 2.5) * d * d + 1, ((2.5 - 0.5 * d) * d - 4) * d + 2
    return w.clip(first.astype(int), -2, old), w.where(d < 1, near, far)


@w.function
def resize(photo: w.Tensor, height: w.Tensor, width: w.Tensor) -> w.Tensor:
    p = w.pad(photo, "edge")
    top, down = sample(photo.shape[0], height)
    left, across = sample(photo.shape[1], width)
    wide = w.stage(
        lambda y, x, c: w.sum(lambda k: across[x, k] * p[y, left[x] + k, c], k=4)
    )
    tall = w.stage(
        lambda y, x, c: w.sum(lambda k: down[y, k] * wide[top[y] + k, x, c], k=4),
        shape=(height, width, photo.shape[2]),
    )
    return w.clip(tall + 0.5, 0, 255).astype(np.uint8)
