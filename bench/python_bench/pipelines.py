"""The main pipelines of bench/graphs, as a user of the package would write them."""

import functools
import math
import operator
from collections.abc import Callable, Iterable

import numpy as np
import weft as w
from weft import Tensor

f32 = np.float32


def total(terms: Iterable[Tensor]) -> Tensor:
    return functools.reduce(operator.add, terms)


def lerp(a: Tensor, b: Tensor, share: Tensor) -> Tensor:
    return a + (b - a) * share


def luma(rgb: Callable[[int], Tensor]) -> Tensor:
    return rgb(0) * 0.299 + rgb(1) * 0.587 + rgb(2) * 0.114


@w.function
def blur(image: Tensor) -> Tensor:
    rows = (image[:, :-2] + image[:, 1:-1] + image[:, 2:]) // 3
    return (rows[:-2] + rows[1:-1] + rows[2:]) // 3


@w.function(fastmath=True)
def harris(image: Tensor) -> Tensor:
    gray = w.stage(lambda y, x: luma(lambda c: image[c, y + 2, x + 2]))
    taps = [(-1, 1 / 12), (0, 2 / 12), (1, 1 / 12)]
    dy = w.stage(
        lambda y, x: total(
            (gray[y + 1, x + k] - gray[y - 1, x + k]) * t for k, t in taps
        )
    )
    dx = w.stage(
        lambda y, x: total(
            (gray[y + k, x + 1] - gray[y + k, x - 1]) * t for k, t in taps
        )
    )

    def window(a: Tensor, b: Tensor) -> Tensor:
        product = w.stage(lambda y, x: a[y, x] * b[y, x])
        return w.stage(
            lambda y, x: total(
                product[y + j, x + i] for j in (-1, 0, 1) for i in (-1, 0, 1)
            ),
            shape=(image.shape[1] - 4, image.shape[2] - 4),
        )

    xx, yy, xy = window(dx, dx), window(dy, dy), window(dx, dy)
    return xx * yy - xy * xy - (xx + yy) ** 2 * 0.04


@w.function(fastmath=True)
def unsharp(image: Tensor) -> Tensor:
    edge = w.pad(image, "edge")
    taps = [math.exp(-k * k / 4.5) / (math.sqrt(2 * math.pi) * 1.5) for k in range(4)]

    def gauss(at: Callable[[int], Tensor]) -> Tensor:
        return total(
            [at(0) * taps[0], *((at(-k) + at(k)) * taps[k] for k in (1, 2, 3))]
        )

    gray = w.stage(lambda y, x: luma(lambda c: edge[c, y, x]))
    down = w.stage(lambda y, x: gauss(lambda k: gray[y + k, x]))
    soft = w.stage(lambda y, x: gauss(lambda k: down[y, x + k]))
    gain = w.stage(lambda y, x: (gray[y, x] * 2 - soft[y, x]) / gray[y, x])
    return w.stage(
        lambda c, y, x: gain[y, x] * image[c, y, x], shape=(3, *image.shape[1:])
    )


@w.function(fastmath=True)
def bilateral_grid(image: Tensor) -> Tensor:
    edge = w.pad(image, "edge")
    grid = w.zeros((2, 16, image.shape[0] // 8 + 6, image.shape[1] // 8 + 6), f32)
    for c, y, x, j, i in w.over(2, *grid.shape[2:], 8, 8):
        value = w.clip(edge[y * 8 + j - 20, x * 8 + i - 20], 0, 1)
        z = w.clip((value * 10 + 0.5).astype(int), 0, 10)
        grid[c, z + 2, y, x] += w.where(c == 0, value, 1)

    def binomial(at: Callable[[int], Tensor]) -> Tensor:
        return at(-2) + at(-1) * 4 + at(0) * 6 + at(1) * 4 + at(2)

    bz = w.stage(
        lambda c, z, y, x: binomial(lambda k: grid[c, z + k + 2, y + 2, x + 2])
    )
    bx = w.stage(lambda c, z, y, x: binomial(lambda k: bz[c, z, y, x + k]))
    by = w.stage(lambda c, z, y, x: binomial(lambda k: bx[c, z, y + k, x]))

    @w.stage
    def sliced(c: Tensor, y: Tensor, x: Tensor) -> Tensor:
        depth = w.clip(image[y, x], 0, 1) * 10
        z = w.clip(depth.astype(int), 0, 10)
        fy, fx = (y % 8).astype(f32) * 0.125, (x % 8).astype(f32) * 0.125

        def row(k: int, j: int) -> Tensor:
            left, right = (by[c, z + k, y // 8 + j, x // 8 + i] for i in (0, 1))
            return lerp(left, right, fx)

        near, far = (lerp(row(k, 0), row(k, 1), fy) for k in (0, 1))
        return lerp(near, far, depth - z.astype(f32))

    return w.stage(lambda y, x: sliced[0, y, x] / sliced[1, y, x], shape=image.shape)


def along_both(source: Tensor, taps: Callable[..., Tensor], x_first: bool) -> Tensor:
    """Applies a filter of one coordinate to the last two axes."""
    for is_x in x_first, not x_first:

        def point(
            k: tuple[Tensor, ...],
            y: Tensor,
            x: Tensor,
            s: Tensor = source,
            is_x: bool = is_x,
        ) -> Tensor:
            return (
                taps(lambda i: s[*k, y, i], x)
                if is_x
                else taps(lambda j: s[*k, j, x], y)
            )

        if source.ndim == 2:
            source = w.stage(lambda y, x, point=point: point((), y, x))
        else:
            source = w.stage(lambda k, y, x, point=point: point((k,), y, x))
    return source


def downsample(source: Tensor) -> Tensor:
    def taps(at: Callable[[Tensor], Tensor], v: Tensor) -> Tensor:
        return (at(2 * v - 1) + (at(2 * v) + at(2 * v + 1)) * 3 + at(2 * v + 2)) * 0.125

    return along_both(source, taps, x_first=False)


def upsample(source: Tensor) -> Tensor:
    def taps(at: Callable[[Tensor], Tensor], v: Tensor) -> Tensor:
        return lerp(
            at((v + 1) // 2), at((v - 1) // 2), (v % 2 * 2 + 1).astype(f32) * 0.25
        )

    return along_both(source, taps, x_first=True)


@w.function(fastmath=True)
def local_laplacian(image: Tensor) -> Tensor:
    edge = w.pad(image, "edge")
    remap = w.stage(
        lambda i: (t := i.astype(f32) * (1 / 256)) * w.exp(t * t * -0.5) * (1 / 7)
    )
    gray = w.stage(lambda y, x: luma(lambda c: edge[c, y, x].astype(f32) * (1 / 65535)))

    def curve(k: Tensor, y: Tensor, x: Tensor) -> Tensor:
        return (
            gray[y, x]
            + remap[w.clip((gray[y, x] * 1792).astype(int), 0, 1792) - k * 256]
        )

    curved, guide = [w.stage(curve)], [gray]
    for j in range(1, 8):
        curved.append(downsample(w.stage(curve) if j == 1 else curved[-1]))
        guide.append(downsample(guide[-1]))

    def collapse(j: int) -> Tensor:
        detail, coarse = curved[j], None
        if j < 7:
            coarse, up = upsample(collapse(j + 1)), upsample(curved[j + 1])
            detail = w.stage(lambda k, y, x: curved[j][k, y, x] - up[k, y, x])

        @w.stage
        def blend(y: Tensor, x: Tensor) -> Tensor:
            level = guide[j][y, x] * 7
            k = w.clip(level.astype(int), 0, 6)
            value = lerp(detail[k, y, x], detail[k + 1, y, x], level - k.astype(f32))
            return value if coarse is None else coarse[y, x] + value

        return blend

    result = collapse(0)
    color = w.stage(
        lambda c, y, x: (
            image[c, y, x].astype(f32) * (result[y, x] + 0.01) / (gray[y, x] + 0.01)
        ),
        shape=(3, *image.shape[1:]),
    )
    return w.clip(color, 0, 65535).astype(np.uint16)


@w.function(fastmath=True)
def nl_means(image: Tensor) -> Tensor:
    edge, window = w.pad(image, "edge"), (-3, 4)
    gap = w.stage(
        lambda v, u, y, x: total(
            (edge[c, y, x] - edge[c, y + v, x + u]) ** 2 for c in range(3)
        )
    )
    tall = w.stage(
        lambda v, u, y, x: total(gap[v, u, y + k, x] for k in range(*window))
    )
    patch = w.stage(
        lambda v, u, y, x: total(tall[v, u, y, x + k] for k in range(*window))
    )
    weight = w.stage(
        lambda v, u, y, x: w.exp(patch[v, u, y, x] * (-1 / (0.12 * 7) ** 2))
    )

    @w.stage
    def sums(c: Tensor, y: Tensor, x: Tensor) -> Tensor:
        def term(v: Tensor, u: Tensor) -> Tensor:
            return weight[v, u, y, x] * w.where(
                c == 3, 1, edge[w.clip(c, 0, 2), y + v, x + u]
            )

        return w.sum(term, v=window, u=window)

    return w.stage(
        lambda c, y, x: w.clip(sums[c, y, x] / sums[3, y, x], 0, 1),
        shape=(3, *image.shape[1:]),
    )


@w.function(fastmath=True)
def iir_blur(image: Tensor) -> Tensor:
    for _ in range(2):
        _, height, width = image.shape
        scan = w.copy(image)
        for c, x, y in w.over(scan.shape[0], width, (1, height)):
            scan[c, y, x] = scan[c, y - 1, x] * 0.9 + scan[c, y, x] * 0.1
        for c, x, back in w.over(scan.shape[0], width, (1, height)):
            y = height - back - 1
            scan[c, y, x] = scan[c, y + 1, x] * 0.9 + scan[c, y, x] * 0.1
        image = w.transpose(scan, (0, 2, 1))
    return image


@w.function
def stencil_chain(image: Tensor) -> Tensor:
    taps = [(j, i, (i + 3) * (j + 3)) for i in range(-2, 3) for j in range(-2, 3)]
    last = w.pad(image, "edge")
    for step in range(32):
        last = w.stage(
            lambda y, x, p=last: total(p[y + j, x + i] * t for j, i, t in taps),
            shape=image.shape if step == 31 else None,
        )
    return last


@w.function(fastmath=True)
def equalize(image: Tensor) -> Tensor:
    _, height, width = image.shape

    def gray() -> Tensor:
        terms = (image[c].astype(np.uint16) * t for c, t in enumerate((77, 150, 29)))
        return (total(terms) >> 8).astype(np.uint8)

    bins, level, rows = gray(), gray(), w.zeros((height, 256), np.int32)
    for y, x in w.over(height, width):
        rows[y, bins[y, x]] += 1
    cdf = w.sum(rows, axis=0, dtype=np.int32)
    for b in w.over((1, 256)):
        cdf[b] += cdf[b - 1]
    lift = cdf[level].astype(f32) * (255 / (height * width)) - level
    even = w.stage(
        lambda c, y, x: image[c, y, x] + lift[y, x], shape=(3, height, width)
    )
    return w.clip(even, 0, 255).astype(np.uint8)


@w.function(fastmath=True)
def conv_layer(image: Tensor, filter: Tensor, bias: Tensor) -> Tensor:
    count, height, width, depth = image.shape

    @w.stage(shape=(count, height - 2, width - 2, bias.shape[0]))
    def conv(n: Tensor, y: Tensor, x: Tensor, c: Tensor) -> Tensor:
        return w.sum(
            lambda j, i, k: filter[j, i, k, c] * image[n, y + j, x + i, k],
            j=3,
            i=3,
            k=depth,
        )

    return w.maximum(conv + bias, 0)


@w.function(fastmath=True)
def matmul(a: Tensor, b: Tensor) -> Tensor:
    return a @ b
