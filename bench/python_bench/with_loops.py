"""The gallery in Numba's parallel loops, with inner loops that LLVM can vectorize."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np

Array = Any
Jit = Callable[[Callable[..., Any]], Callable[..., Any]]
parallel: Jit = numba.njit(parallel=True, error_model="numpy")
inlined: Jit = numba.njit(inline="always", error_model="numpy")
prange: Any = numba.prange
f32: Any = np.float32


@inlined
def clamp(at: int, extent: int) -> int:
    return min(max(at, 0), extent - 1)


@parallel
def pad(a: Array, reach: int) -> Array:
    """Repeats the edges of a picture with a last axis of channels, as flat rows."""
    height, width, channels = a.shape
    rows, margin = a.reshape(height, -1), reach * channels
    out = np.empty((height + 2 * reach, (width + 2 * reach) * channels), a.dtype)
    for y in prange(len(out)):
        row, inside = rows[clamp(y - reach, height)], out[y, margin:]
        for x in range(len(row)):
            inside[x] = row[x]
        for x in range(margin):
            out[y, x] = row[x % channels]
            inside[len(row) + x] = row[len(row) - channels + x % channels]
    return out


@parallel
def sharpen(photo: Array, amount: float) -> Array:
    taps = np.array([1, 6, 15, 20, 15, 6, 1], f32) / f32(64)
    p, out = pad(photo, 3), np.empty((len(photo), photo[0].size), np.uint8)
    for y in prange(len(photo)):
        tall = np.zeros(p.shape[1], f32)
        for k in range(7):
            for x in range(len(tall)):
                tall[x] += taps[k] * f32(p[y + k, x])
        for x in range(out.shape[1]):
            blur, own = f32(0), f32(p[y + 3, x + 9])
            for k in range(7):
                blur += taps[k] * tall[x + 3 * k]
            out[y, x] = min(max(own + (own - blur) * f32(amount), f32(0)), f32(255))
    return out.reshape(photo.shape)


@parallel
def edges(gray: Array) -> Array:
    p, out = pad(gray.reshape((*gray.shape, 1)), 1), np.empty_like(gray)
    for y in prange(len(gray)):
        a, b, c = p[y], p[y + 1], p[y + 2]
        for x in range(gray.shape[1]):
            dx = a[x + 2] - a[x] + f32(2) * (b[x + 2] - b[x]) + c[x + 2] - c[x]
            dy = c[x] - a[x] + f32(2) * (c[x + 1] - a[x + 1]) + c[x + 2] - a[x + 2]
            out[y, x] = np.sqrt(dx * dx + dy * dy)
    return out


@inlined
def sort(a: int, b: int, c: int) -> tuple[int, int, int]:
    low, high = min(a, b), max(a, b)
    return min(low, c), min(max(c, low), high), max(high, c)


@parallel
def median(photo: Array) -> Array:
    p, out = pad(photo, 1), np.empty((len(photo), photo[0].size), np.uint8)
    for y in prange(len(photo)):
        top, middle, bottom = p[y], p[y + 1], p[y + 2]
        for x in range(out.shape[1]):
            a = sort(top[x], middle[x], bottom[x])
            b = sort(top[x + 3], middle[x + 3], bottom[x + 3])
            c = sort(top[x + 6], middle[x + 6], bottom[x + 6])
            low, high = max(a[0], b[0], c[0]), min(a[2], b[2], c[2])
            out[y, x] = sort(low, sort(a[1], b[1], c[1])[1], high)[1]
    return out.reshape(photo.shape)


@parallel
def equalize(levels: Array) -> Array:
    counts = np.zeros((16, 256), np.int32)
    for part in prange(16):
        for y in range(part, len(levels), 16):
            for level in levels[y]:
                counts[part, level] += 1
    table = (counts.sum(0).cumsum() / levels.size * 255).astype(np.uint8)
    out = np.empty_like(levels)
    for y in prange(len(levels)):
        for x in range(levels.shape[1]):
            out[y, x] = table[levels[y, x]]
    return out


@parallel
def bilateral(gray: Array, spread: float) -> Array:
    p, out = pad(gray.reshape((*gray.shape, 1)), 3), np.empty_like(gray)
    scale = f32(-0.5 / spread**2)
    for y in prange(len(gray)):
        for x in range(gray.shape[1]):
            total = weights = f32(0)
            for j in range(7):
                for i in range(7):
                    other, distance = (
                        p[y + j, x + i],
                        f32(((j - 3) ** 2 + (i - 3) ** 2) / 8),
                    )
                    weight = np.exp((other - gray[y, x]) ** 2 * scale - distance)
                    total, weights = total + weight * other, weights + weight
            out[y, x] = total / weights
    return out


@inlined
def sample(old: int, new: int) -> tuple[Array, Array]:
    places, taps = np.empty((new, 4), np.uint32), np.empty((new, 4), f32)
    for n in range(new):
        place = (n + 0.5) * (old / new) - 0.5
        for k in range(4):
            at = int(np.floor(place)) - 1 + k
            places[n, k], d = clamp(at, old), abs(place - at)
            near, far = (1.5 * d - 2.5) * d * d + 1, ((2.5 - 0.5 * d) * d - 4) * d + 2
            taps[n, k] = near if d < 1 else far
    return places, taps


@parallel
def resize(photo: Array, height: int, width: int) -> Array:
    rows, down = sample(photo.shape[0], height)
    columns, across = sample(photo.shape[1], width)
    wide, out = (
        np.empty((len(photo), width * 3), f32),
        np.empty((height, width * 3), np.uint8),
    )
    for y in prange(len(photo)):
        for x in range(width):
            for c in range(3):
                total = f32(0)
                for k in range(4):
                    total += across[x, k] * f32(photo[y, columns[x, k], c])
                wide[y, x * 3 + c] = total
    for y in prange(height):
        p, q, r, s = (
            wide[rows[y, 0]],
            wide[rows[y, 1]],
            wide[rows[y, 2]],
            wide[rows[y, 3]],
        )
        t = down[y, 0], down[y, 1], down[y, 2], down[y, 3]
        for x in range(width * 3):
            value = t[0] * p[x] + t[1] * q[x] + t[2] * r[x] + t[3] * s[x]
            out[y, x] = min(max(value + f32(0.5), f32(0)), f32(255))
    return out.reshape(height, width, 3)


@parallel
def swirl(photo: Array, turn: float) -> Array:
    height, width, _ = photo.shape
    out, one = np.empty_like(photo), f32(1)
    for y in prange(height):
        for x in range(width):
            v, u = f32(y - height / 2), f32(x - width / 2)
            angle = f32(turn) * np.exp((u * u + v * v) * f32(-16 / height**2))
            sin, cos = np.sin(angle), np.cos(angle)
            row = min(max(sin * u + cos * v + f32(height / 2), f32(0)), f32(height - 1))
            column = min(
                max(cos * u - sin * v + f32(width / 2), f32(0)), f32(width - 1)
            )
            j, i = min(int(row), height - 2), min(int(column), width - 2)
            down, right = row - f32(j), column - f32(i)
            for c in range(3):
                above = photo[j, i, c] * (one - right) + photo[j, i + 1, c] * right
                below = (
                    photo[j + 1, i, c] * (one - right) + photo[j + 1, i + 1, c] * right
                )
                out[y, x, c] = above * (one - down) + below * down
    return out


@parallel
def demosaic(raw: Array) -> Array:
    p, out = pad(raw.reshape((*raw.shape, 1)), 1), np.empty((*raw.shape, 3), np.uint8)
    p[0], p[-1] = p[2], p[-3]
    for row in p:
        row[0], row[-1] = row[2], row[-3]
    for y in prange(len(raw)):
        a, b, c = p[y], p[y + 1], p[y + 2]
        for x in range(raw.shape[1]):
            own, across, down = (
                b[x + 1],
                (b[x] + b[x + 2]) // 2,
                (a[x + 1] + c[x + 1]) // 2,
            )
            corners = (a[x] + a[x + 2] + c[x] + c[x + 2]) // 4
            top, left = y % 2 == 0, x % 2 == 0
            out[y, x, 0] = (
                (own if left else across) if top else (down if left else corners)
            )
            out[y, x, 1] = (across + down) // 2 if top == left else own
            out[y, x, 2] = (
                (corners if left else down) if top else (across if left else own)
            )
    return out


@parallel
def threshold(levels: Array) -> Array:
    p, out = (
        pad(levels.reshape((*levels.shape, 1)), 15),
        np.empty(levels.shape, np.bool_),
    )
    for strip in prange((len(levels) + 127) // 128):
        tall = np.zeros(p.shape[1], np.int32)
        for y in range(strip * 128, min(strip * 128 + 128, len(levels)) + 30):
            for x in range(len(tall)):
                tall[x] += p[y, x]
            if y < strip * 128 + 30:
                continue
            total, own, found = tall[:30].sum(), levels[y - 30], out[y - 30]
            for x in range(len(own)):
                total += tall[x + 30]
                found[x] = (own[x] + 8) * 31**2 > total
                total -= tall[x]
            oldest = p[y - 30]
            for x in range(len(tall)):
                tall[x] -= oldest[x]
    return out


@parallel
def mandelbrot(height: int, width: int) -> Array:
    out = np.empty((height, width), np.int32)
    for y in prange(height):
        for x in range(width):
            a = re = f32(x) * f32(2.8 / width) - f32(2.1)
            b = im = f32(y) * f32(2.8 / height) - f32(1.4)
            count = 0
            while count < 48 and re * re + im * im < 4:
                re, im, count = re * re - im * im + a, f32(2) * re * im + b, count + 1
            out[y, x] = count
    return out


@inlined
def laplacian(field: Array, y: int) -> Array:
    a, b, c = field[y - 1], field[y], field[(y + 1) % len(field)]
    out = np.empty_like(b)
    for x in range(len(b) - 2):
        out[x + 1] = a[x + 1] + c[x + 1] + b[x] + b[x + 2] - f32(4) * b[x + 1]
    for x in (-1, 0):
        out[x] = a[x] + c[x] + b[x - 1] + b[x + 1] - f32(4) * b[x]
    return out


@parallel
def reaction(u: Array, v: Array) -> tuple[Array, Array]:
    new_u, new_v = np.empty_like(u), np.empty_like(v)
    for y in prange(len(u)):
        du, dv = laplacian(u, np.int64(y)), laplacian(v, np.int64(y))
        for x in range(u.shape[1]):
            p, q = u[y, x], v[y, x]
            new_u[y, x] = p + f32(0.16) * du[x] - p * q * q + f32(0.06) * (f32(1) - p)
            new_v[y, x] = q + f32(0.08) * dv[x] + p * q * q - f32(0.122) * q
    return new_u, new_v


@parallel
def mosaic(photo: Array, seeds: Array) -> Array:
    out, width = np.empty_like(photo), photo.shape[1]
    for y in prange(len(photo)):
        least, nearest = np.full(width, 2**31 - 1, np.int32), np.zeros(width, np.int32)
        for k in range(len(seeds)):
            rise, column = np.int32((np.int64(y) - seeds[k, 0]) ** 2), seeds[k, 1]
            for x in range(width):
                distance = np.int32(rise + np.int32(x - column) * np.int32(x - column))
                nearest[x] = k if distance < least[x] else nearest[x]
                least[x] = min(distance, least[x])
        for x in range(width):
            out[y, x] = photo[seeds[nearest[x], 0], seeds[nearest[x], 1]]
    return out
