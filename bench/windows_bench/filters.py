"""The filters, in Weft and in SciPy."""

from typing import Any

import numpy as np
import weft as w
from scipy import ndimage

TAPS = np.array([1, 4, 6, 4, 1], np.float32) / 16
# How far `chain` reaches.
HALO = 4


def blur(image: w.Tensor) -> w.Tensor:
    edge, taps = w.pad(image, "edge"), w.asarray(TAPS)
    rows = w.stage(lambda y, x: w.sum(lambda k: taps[k] * edge[y, x + k - 2], k=5))
    return w.stage(
        lambda y, x: w.sum(lambda k: taps[k] * rows[y + k - 2, x], k=5),
        shape=image.shape,
    )


@w.function
def sharpen(image: w.Tensor) -> w.Tensor:
    return 2 * image - blur(image)


@w.function
def chain(image: w.Tensor) -> w.Tensor:
    """A blur, the length of Sobel's gradient, and its dilation."""
    soft = w.pad(blur(image), "edge")

    @w.stage(shape=image.shape)
    def slope(y: Any, x: Any) -> w.Tensor:
        down = [soft[y + 1, x + k] - soft[y - 1, x + k] for k in (-1, 0, 1)]
        across = [soft[y + k, x + 1] - soft[y + k, x - 1] for k in (-1, 0, 1)]
        dy, dx = (a + 2 * b + c for a, b, c in (down, across))
        return w.sqrt(dy * dy + dx * dx)

    edge = w.pad(slope, "edge")
    return w.stage(
        lambda y, x: w.max(lambda i, j: edge[y + i - 1, x + j - 1], i=3, j=3),
        shape=image.shape,
    )


def blur_in_scipy(image: Any) -> Any:
    for axis in 1, 0:
        image = ndimage.correlate1d(image, TAPS, axis, mode="nearest")
    return image


def chain_in_scipy(image: Any) -> Any:
    soft = blur_in_scipy(image)
    dy, dx = (ndimage.sobel(soft, axis, mode="nearest") for axis in (0, 1))
    return ndimage.maximum_filter(np.sqrt(dy * dy + dx * dx), 3, mode="nearest")
