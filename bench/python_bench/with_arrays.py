"""The gallery on whole arrays. `xp` is `jax.numpy`, or NumPy for a reference."""

import functools
from typing import Any

import numpy as np

Array = Any


def shifts(xp: Any, a: Array, reach: int, mode: str = "edge") -> Any:
    p = xp.pad(a, [(reach, reach)] * 2 + [(0, 0)] * (a.ndim - 2), mode)
    return lambda j, i: p[reach + j :, reach + i :][: a.shape[0], : a.shape[1]]


def sharpen(xp: Any, photo: Array, amount: float) -> Array:
    taps = [n / 64 for n in (1, 6, 15, 20, 15, 6, 1)]
    p = xp.pad(photo, [(3, 3), (3, 3), (0, 0)], "edge").astype("f4")
    tall: Array = sum(t * p[k : k + photo.shape[0]] for k, t in enumerate(taps))
    blur = sum(t * tall[:, k : k + photo.shape[1]] for k, t in enumerate(taps))
    return xp.clip(photo + (photo - blur) * amount, 0, 255).astype("u1")


def edges(xp: Any, gray: Array) -> Array:
    p = shifts(xp, gray, 1)
    dx = sum(t * (p(k, 1) - p(k, -1)) for k, t in [(-1, 1), (0, 2), (1, 1)])
    dy = sum(t * (p(1, k) - p(-1, k)) for k, t in [(-1, 1), (0, 2), (1, 1)])
    return xp.sqrt(dx * dx + dy * dy)


def median(xp: Any, photo: Array) -> Array:
    def sort(a: Array, b: Array, c: Array) -> tuple[Array, ...]:
        low, high = xp.minimum(a, b), xp.maximum(a, b)
        return xp.minimum(low, c), xp.clip(c, low, high), xp.maximum(high, c)

    p = shifts(xp, photo, 1)
    lows, middles, highs = zip(
        *(sort(p(-1, i), p(0, i), p(1, i)) for i in (-1, 0, 1)), strict=True
    )
    return sort(sort(*lows)[2], sort(*middles)[1], sort(*highs)[0])[1]


def equalize(xp: Any, levels: Array) -> Array:
    size = {"minlength" if xp is np else "length": 256}
    count = xp.cumsum(xp.bincount(levels.ravel(), **size))
    return (count / levels.size * 255).astype("u1")[levels]


def bilateral(xp: Any, gray: Array, spread: float) -> Array:
    p = shifts(xp, gray, 3)
    total = weights = 0
    for j, i in np.ndindex(7, 7):
        other, distance = p(j - 3, i - 3), (j - 3) ** 2 + (i - 3) ** 2
        weight = xp.exp((other - gray) ** 2 * (-0.5 / spread**2) - distance / 8)
        total, weights = total + weight * other, weights + weight
    return total / weights


def resize(xp: Any, photo: Array, height: int, width: int) -> Array:
    result = photo.astype("f4")
    for axis, new in (1, width), (0, height):
        old = photo.shape[axis]
        place = (np.arange(new) + 0.5) * (old / new) - 0.5
        at = np.floor(place).astype(int) + np.arange(-1, 3)[:, None]
        d = abs(place - at).astype("f4")
        taps = np.where(
            d < 1, (1.5 * d - 2.5) * d * d + 1, ((2.5 - 0.5 * d) * d - 4) * d + 2
        )
        result = sum(
            xp.take(result, rows.clip(0, old - 1), axis)
            * t.reshape(-1, *[1] * (2 - axis))
            for rows, t in zip(at, taps, strict=True)
        )
    return xp.clip(result + 0.5, 0, 255).astype("u1")


def swirl(xp: Any, photo: Array, turn: float) -> Array:
    height, width, _ = photo.shape
    v = (xp.arange(height, dtype="f4") - height / 2)[:, None]
    u = xp.arange(width, dtype="f4") - width / 2
    angle = turn * xp.exp((u * u + v * v) * (-16 / height**2))
    row = xp.clip(xp.sin(angle) * u + xp.cos(angle) * v + height / 2, 0, height - 1)
    column = xp.clip(xp.cos(angle) * u - xp.sin(angle) * v + width / 2, 0, width - 1)
    j, i = (
        xp.minimum(row.astype("i4"), height - 2),
        xp.minimum(column.astype("i4"), width - 2),
    )
    down, right = (
        (row - j.astype("f4"))[..., None],
        (column - i.astype("f4"))[..., None],
    )
    above = photo[j, i] * (1 - right) + photo[j, i + 1] * right
    below = photo[j + 1, i] * (1 - right) + photo[j + 1, i + 1] * right
    return (above * (1 - down) + below * down).astype("u1")


def demosaic(xp: Any, raw: Array) -> Array:
    p = shifts(xp, raw.astype("u2"), 1, "reflect")
    own, across, down = p(0, 0), (p(0, -1) + p(0, 1)) // 2, (p(-1, 0) + p(1, 0)) // 2
    corners = (p(-1, -1) + p(-1, 1) + p(1, -1) + p(1, 1)) // 4
    top, left = (
        xp.arange(raw.shape[0])[:, None] % 2 == 0,
        xp.arange(raw.shape[1]) % 2 == 0,
    )
    red = xp.where(top, xp.where(left, own, across), xp.where(left, down, corners))
    green = xp.where(top == left, (across + down) // 2, own)
    blue = xp.where(top, xp.where(left, corners, down), xp.where(left, across, own))
    return xp.stack([red, green, blue], -1).astype("u1")


def threshold(xp: Any, levels: Array) -> Array:
    p = xp.pad(levels, (16, 15), "edge").astype("i4").cumsum(0).cumsum(1)
    total = p[31:, 31:] - p[:-31, 31:] - p[31:, :-31] + p[:-31, :-31]
    return (levels.astype("i4") + 8) * 31**2 > total


def mandelbrot(xp: Any, height: int, width: int) -> Array:
    a = re = xp.arange(width, dtype="f4") * (2.8 / width) - 2.1
    b = im = xp.arange(height, dtype="f4")[:, None] * (2.8 / height) - 1.4
    count = xp.zeros((height, width), "i4")
    for _ in range(48):
        count += re * re + im * im < 4
        re, im = re * re - im * im + a, 2 * re * im + b
    return count


def reaction(xp: Any, u: Array, v: Array) -> tuple[Array, Array]:
    def laplacian(field: Array) -> Array:
        p = shifts(xp, field, 1, "wrap")
        return p(-1, 0) + p(1, 0) + p(0, -1) + p(0, 1) - 4 * field

    flow = u * v * v
    return (
        u + 0.16 * laplacian(u) - flow + 0.06 * (1 - u),
        v + 0.08 * laplacian(v) + flow - 0.122 * v,
    )


def mosaic(xp: Any, photo: Array, seeds: Array) -> Array:
    y, x = (xp.arange(n, dtype="i4")[:, None] for n in photo.shape[:2])
    distances = (y - seeds[:, 0])[:, None] ** 2 + (x - seeds[:, 1]) ** 2
    return photo[seeds[:, 0], seeds[:, 1]][distances.argmin(-1)]


def find(name: str, xp: Any) -> Any:
    return functools.partial(globals()[name], xp)


def agree(got: Array, want: Array) -> bool:
    """Up to the roundings of floats, which may tip a few integers."""
    got, want = np.asarray(got), np.asarray(want)
    if got.dtype != want.dtype or got.shape != want.shape:
        return False
    slack = {"f": 1e-5, "u": 1}.get(got.dtype.kind, 0)
    share = np.mean(abs(got.astype(float) - want) <= slack)
    return bool(share >= (0.999 if got.dtype.kind == "i" else 1))
