"""The strength of edges, by Sobel's operator."""

import weft as w


@w.function
def edges(gray: w.Tensor) -> w.Tensor:
    p = w.pad(gray, "edge")
    across = w.stage(lambda y, x: p[y, x + 1] - p[y, x - 1])
    down = w.stage(lambda y, x: p[y + 1, x] - p[y - 1, x])

    @w.stage(shape=gray.shape)
    def strength(y: w.Tensor, x: w.Tensor) -> w.Tensor:
        dx = across[y - 1, x] + 2 * across[y, x] + across[y + 1, x]
        dy = down[y, x - 1] + 2 * down[y, x] + down[y, x + 1]
        return w.sqrt(dx * dx + dy * dy)

    return strength
