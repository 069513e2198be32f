"""Removes specks with the median of 3 by 3 pixels."""

import weft as w


def sort(a: w.Tensor, b: w.Tensor, c: w.Tensor) -> tuple[w.Tensor, ...]:
    low, high = w.minimum(a, b), w.maximum(a, b)
    return w.minimum(low, c), w.clip(c, low, high), w.maximum(high, c)


@w.function
def median(photo: w.Tensor) -> w.Tensor:
    p = w.pad(photo, "edge")

    @w.stage(shape=photo.shape)
    def clean(y: w.Tensor, x: w.Tensor, c: w.Tensor) -> w.Tensor:
        columns = [sort(*(p[y + j, x + i, c] for j in (-1, 0, 1))) for i in (-1, 0, 1)]
        lows, middles, highs = zip(*columns, strict=True)
        return sort(sort(*lows)[2], sort(*middles)[1], sort(*highs)[0])[1]

    return clean
