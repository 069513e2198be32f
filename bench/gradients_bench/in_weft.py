"""The programs in Weft. Each gives its squared error."""

import weft as w
from weft import Tensor

from .options import CELL, LEVELS, TAPS, WAVE_STEPS


def mix(first: Tensor, second: Tensor, share: Tensor) -> Tensor:
    return first + share * (second - first)


def bilateral_slice(
    grid: Tensor, guide: Tensor, image: Tensor, target: Tensor
) -> Tensor:
    cells = w.pad(grid, "edge")

    @w.stage
    def weights(k: Tensor, y: Tensor, x: Tensor) -> Tensor:
        level = w.clip(guide[y, x] * LEVELS - 0.5, 0, LEVELS - 1)
        z = w.clip(level.astype("i4"), 0, LEVELS - 2)
        row, column = (y - CELL // 2) // CELL, (x - CELL // 2) // CELL
        down, right = (
            (((i - CELL // 2) % CELL).astype("f4") + 0.5) / CELL for i in (y, x)
        )

        def plane(z: Tensor) -> Tensor:
            top, bottom = (
                mix(cells[i, column, z, k], cells[i, column + 1, z, k], right)
                for i in (row, row + 1)
            )
            return mix(top, bottom, down)

        return mix(plane(z), plane(z + 1), level - z.astype("f4"))

    @w.stage(shape=image.shape)
    def out(c: Tensor, y: Tensor, x: Tensor) -> Tensor:
        terms = (weights[4 * c + j, y, x] * image[j, y, x] for j in range(3))
        return sum(terms, weights[4 * c + 3, y, x])

    return w.sum((out - target) ** 2)


def warp(flow: Tensor, image: Tensor, target: Tensor) -> Tensor:
    _, height, width = image.shape

    @w.stage(shape=image.shape)
    def out(c: Tensor, y: Tensor, x: Tensor) -> Tensor:
        v = w.clip(flow[0, y, x] + y.astype("f4"), 0, height - 1)
        u = w.clip(flow[1, y, x] + x.astype("f4"), 0, width - 1)
        i, j = (
            w.clip(v.astype("i4"), 0, height - 2),
            w.clip(u.astype("i4"), 0, width - 2),
        )
        top, bottom = (
            mix(image[c, row, j], image[c, row, j + 1], u - j.astype("f4"))
            for row in (i, i + 1)
        )
        return mix(top, bottom, v - i.astype("f4"))

    return w.sum((out - target) ** 2)


def deconvolution(kernel: Tensor, image: Tensor, target: Tensor) -> Tensor:
    edge, half = w.pad(image, "edge"), TAPS // 2

    @w.stage(shape=image.shape)
    def blur(y: Tensor, x: Tensor) -> Tensor:
        return w.sum(
            lambda i, j: kernel[i, j] * edge[y + i - half, x + j - half], i=TAPS, j=TAPS
        )

    @w.stage(shape=image.shape)
    def variation(y: Tensor, x: Tensor) -> Tensor:
        down, right = edge[y + 1, x] - image[y, x], edge[y, x + 1] - image[y, x]
        return w.sqrt(down * down + right * right + 1e-3)

    return w.sum((blur - target) ** 2 + 0.1 * variation)


def wave(speed: Tensor, start: Tensor, target: Tensor) -> Tensor:
    def step(t: Tensor, past: Tensor, now: Tensor) -> tuple[Tensor, Tensor]:
        u = w.pad(now, "constant")

        @w.stage(shape=now.shape)
        def next(y: Tensor, x: Tensor) -> Tensor:
            around = u[y - 1, x] + u[y + 1, x] + u[y, x - 1] + u[y, x + 1]
            return 2 * now[y, x] - past[y, x] + speed[y, x] * (around - 4 * now[y, x])

        return now, next

    return w.sum((w.iterate(step, (start, start), WAVE_STEPS)[1] - target) ** 2)
