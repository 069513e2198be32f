"""Fills in the colours that a camera's sensor lacks. Its pattern is RG over GB."""

import numpy as np
import weft as w


@w.function
def demosaic(raw: w.Tensor) -> w.Tensor:
    mirror = w.pad(raw, "reflect")
    p = w.stage(lambda y, x: mirror[y, x].astype(np.uint16))

    @w.stage(shape=(*raw.shape, 3))
    def photo(y: w.Tensor, x: w.Tensor, c: w.Tensor) -> w.Tensor:
        own = p[y, x]
        across, down = (
            (p[y, x - 1] + p[y, x + 1]) // 2,
            (p[y - 1, x] + p[y + 1, x]) // 2,
        )
        corners = (
            p[y - 1, x - 1] + p[y - 1, x + 1] + p[y + 1, x - 1] + p[y + 1, x + 1]
        ) // 4
        top, left = y % 2 == 0, x % 2 == 0
        red = w.where(top, w.where(left, own, across), w.where(left, down, corners))
        green = w.where(top == left, (across + down) // 2, own)
        blue = w.where(top, w.where(left, corners, down), w.where(left, across, own))
        return w.where(c == 0, red, w.where(c == 1, green, blue)).astype(np.uint8)

    return photo
