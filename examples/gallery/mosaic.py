"""Stained glass: each pixel takes the colour at the nearest of some seeds."""

import numpy as np
import weft as w


@w.function
def mosaic(photo: w.Tensor, seeds: w.Tensor) -> w.Tensor:
    @w.stage
    def nearest(y: w.Tensor, x: w.Tensor) -> w.Tensor:
        row, column = y.astype(np.int32), x.astype(np.int32)
        return w.argmin(
            lambda k: (row - seeds[k, 0]) ** 2 + (column - seeds[k, 1]) ** 2,
            k=seeds.shape[0],
        )

    colours = w.stage(
        lambda k, c: photo[seeds[k, 0], seeds[k, 1], c],
        shape=(seeds.shape[0], photo.shape[2]),
    )
    return w.stage(lambda y, x, c: colours[nearest[y, x], c], shape=photo.shape)
