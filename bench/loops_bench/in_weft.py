"""The programs, as a user would write them. Beyond a grid, all is zero."""

from typing import Any

import numpy as np
import weft as w
from weft import Tensor


def add_neighbours(u: Tensor) -> Tensor:
    p = w.pad(u, "constant")
    if u.ndim == 2:
        return w.stage(
            lambda y, x: p[y - 1, x] + p[y + 1, x] + p[y, x - 1] + p[y, x + 1],
            shape=u.shape,
        )

    @w.stage(shape=u.shape)
    def around(z: Tensor, y: Tensor, x: Tensor) -> Tensor:
        plane = p[z, y - 1, x] + p[z, y + 1, x] + p[z, y, x - 1] + p[z, y, x + 1]
        return plane + p[z - 1, y, x] + p[z + 1, y, x]

    return around


@w.function
def heat(start: Tensor, steps: Tensor) -> Any:
    def step(t: Tensor, u: Tensor) -> tuple[Tensor]:
        return (u * (1 - u.ndim / 4) + add_neighbours(u) * 0.125,)

    return w.iterate(step, (start,), steps)[0]


@w.function
def wave(start: Tensor, steps: Tensor) -> Any:
    def step(t: Tensor, u: Tensor, before: Tensor) -> tuple[Tensor, Tensor]:
        return u * (2 - u.ndim / 4) + add_neighbours(u) * 0.125 - before, u

    return w.iterate(step, (start, start), steps)[0]


@w.function
def mandelbrot(real: Tensor, imaginary: Tensor, steps: Tensor) -> Tensor:
    @w.stage(shape=(imaginary.shape[0], real.shape[0]))
    def counts(y: Tensor, x: Tensor) -> Any:
        p, q, zero = real[x], imaginary[y], np.float32(0)
        return w.iterate(
            lambda t, a, b, n: (a * a - b * b + p, 2 * a * b + q, n + 1),
            (zero, zero, np.int32(0)),
            steps,
            until=lambda a, b, n: a * a + b * b > 4,
        )[2]

    return counts


@w.function
def edit_distance(first: Tensor, second: Tensor) -> Tensor:
    rows, columns = first.shape[0] + 1, second.shape[0] + 1
    cost = w.stage(lambda i, j: (i + j).astype(np.int32), shape=(rows, columns))
    for i, j in w.over((1, rows), (1, columns)):
        replaced = cost[i - 1, j - 1] + (first[i - 1] != second[j - 1])
        cost[i, j] = w.minimum(w.minimum(cost[i - 1, j], cost[i, j - 1]) + 1, replaced)
    return cost[-1, -1]


@w.function
def gauss_seidel(start: Tensor, steps: Tensor) -> Any:
    def sweep(t: Tensor, u: Tensor) -> tuple[Tensor]:
        for y, x in w.over((1, u.shape[0] - 1), (1, u.shape[1] - 1)):
            u[y, x] = (u[y - 1, x] + u[y + 1, x] + u[y, x + 1] + u[y, x - 1]) * 0.25
        return (u,)

    return w.iterate(sweep, (start,), steps)[0]
