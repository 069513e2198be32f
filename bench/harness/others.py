"""Pipelines of other kinds, to show whether gains carry over."""

from collections.abc import Callable

from .pipeline import Expr, Graph, maximum, minimum, total
from .workloads import ROWS, H, W, sliding


def rgb_to_gray() -> Graph:
    g = Graph(
        "rgb_to_gray", "The luma of interleaved 8-bit RGB pixels, in fixed point."
    )
    image = g.placeholder("input", "u8", [H, W, 3], dynamic=(0, 1))

    def luma(y: Expr, x: Expr) -> Expr:
        terms = (image[y, x, c].cast("u16") * w for c, w in enumerate((77, 150, 29)))
        return ((total(terms) + 128) >> 8).cast("u8")

    g.realize(g.stage("gray", luma), [image.dim(0), image.dim(1)])
    g.hand = {"gray": "parallel y by 32; vectorize x by native"}
    return g


def sobel() -> Graph:
    g = Graph("sobel", "Sobel edge strength of an 8-bit image with repeated edges.")
    image = g.placeholder("input", "u8", [H, W], dynamic=(0, 1))
    edge = g.pad("edge", "y x", image)
    wide = g.stage("wide", lambda y, x: edge[y, x].cast("i16"))
    across = g.stage(
        "across", lambda y, x: wide[y, x - 1] + wide[y, x] * 2 + wide[y, x + 1]
    )
    down = g.stage(
        "down", lambda y, x: wide[y - 1, x] + wide[y, x] * 2 + wide[y + 1, x]
    )

    def distance(a: Expr, b: Expr) -> Expr:
        return maximum(a, b) - minimum(a, b)

    def strength(y: Expr, x: Expr) -> Expr:
        dy = distance(across[y - 1, x], across[y + 1, x])
        dx = distance(down[y, x - 1], down[y, x + 1])
        return minimum(dx + dy, 255).cast("u8")

    g.realize(g.stage("strength", strength), [image.dim(0), image.dim(1)])
    g.hand = {"strength": ROWS, "wide": sliding("strength")}
    return g


def upsample() -> Graph:
    g = Graph("upsample", "Bilinear doubling of an 8-bit image with repeated edges.")
    image = g.placeholder("input", "u8", [H // 2, W // 2], dynamic=(0, 1))
    edge = g.pad("edge", "y x", image)

    def taps(at: Callable[[Expr], Expr], v: Expr) -> Expr:
        return at(v // 2) * 3 + at(v // 2 + v % 2 * 2 - 1)

    tall = g.stage("tall", lambda y, x: taps(lambda j: edge[j, x].cast("u16"), y))
    large = g.stage(
        "large", lambda y, x: ((taps(lambda i: tall[y, i], x) + 8) >> 4).cast("u8")
    )
    g.realize(large, [image.dim(0) * 2, image.dim(1) * 2])
    g.hand = {
        # Unrolling by 2 gives each vector only even or only odd pixels. Halide knows
        # which is which only if the last tile is not shifted.
        "large": "split y into yo, yi by 32; parallel yo; "
        "split x into xo, xi by 128 tail guard; split xi into pair, parity by 2; "
        "unroll parity; vectorize pair",
        "tall": "compute_at @large yi; hoist_storage @large yo; vectorize x by native",
    }
    return g


def tone_curve() -> Graph:
    g = Graph(
        "tone_curve",
        "Maps 16-bit color to 8 bits, interpolating in a table of 257 entries.",
    )
    image = g.placeholder("input", "u16", [3, H, W], dynamic=(1, 2))
    table = g.placeholder("table", "u8", [257])

    def look_up(c: Expr, y: Expr, x: Expr) -> Expr:
        level = image[c, y, x]
        entry, weight = (level >> 8).cast("index"), level % 256
        low, high = table[entry].cast("u16"), table[entry + 1].cast("u16")
        return ((low * 256 + (high - low) * weight + 128) >> 8).cast("u8")

    g.realize(g.stage("toned", look_up), [3, image.dim(1), image.dim(2)])
    g.hand = {"toned": "reorder y, c, x; parallel y by 16; vectorize x by 32"}
    return g


def rotate() -> Graph:
    g = Graph("rotate", "Turns a 16-bit image clockwise by a quarter, in 8x8 blocks.")
    image = g.placeholder("input", "u16", [H, W], dynamic=(0, 1))
    block = g.stage("block", lambda y, x: image[image.dim(0) - 1 - y, x])
    turned = g.stage("turned", lambda y, x: block[x, y])
    g.realize(turned, [image.dim(1), image.dim(0)])
    g.hand = {
        "turned": "tile y, x into yo, xo, y, x by 64, 64; parallel yo; "
        "tile y, x into y, x, yi, xi by 8, 8; vectorize xi; unroll yi",
        "block": "compute_at @turned x; vectorize x; unroll y",
    }
    return g


OTHERS = {f.__name__: f for f in (rgb_to_gray, sobel, upsample, tone_curve, rotate)}
