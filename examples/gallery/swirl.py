"""Twists a picture around its centre, with bilinear lookups."""

import numpy as np
import weft as w


@w.function
def swirl(photo: w.Tensor, turn: w.Tensor) -> w.Tensor:
    height, width, _ = photo.shape
    v = (w.arange(height, np.float32) - height / 2)[:, None]
    u = w.arange(width, np.float32) - width / 2
    angle = turn * w.exp((u * u + v * v) * (-16 / height**2))
    row = w.clip(w.sin(angle) * u + w.cos(angle) * v + height / 2, 0, height - 1)
    column = w.clip(w.cos(angle) * u - w.sin(angle) * v + width / 2, 0, width - 1)

    @w.stage(shape=photo.shape)
    def twisted(y: w.Tensor, x: w.Tensor, c: w.Tensor) -> w.Tensor:
        j = w.clip(row[y, x].astype(np.int32), 0, height - 2)
        i = w.clip(column[y, x].astype(np.int32), 0, width - 2)
        down, right = (
            row[y, x] - j.astype(np.float32),
            column[y, x] - i.astype(np.float32),
        )
        above = photo[j, i, c] * (1 - right) + photo[j, i + 1, c] * right
        below = photo[j + 1, i, c] * (1 - right) + photo[j + 1, i + 1, c] * right
        return (above * (1 - down) + below * down).astype(np.uint8)

    return twisted
