"""Pipelines that the automatic scheduler was not tuned on. They have no `hand` schedule.

To keep them a fair test, do not change the cost model to suit them.
"""

from collections.abc import Callable
from functools import reduce

from .pipeline import (
    Expr,
    Graph,
    Node,
    Stage,
    clamp,
    exp,
    lift,
    maximum,
    minimum,
    total,
)
from .workloads import H, W


def soften() -> Graph:
    g = Graph("soften", "A 5x5 binomial blur and a color matrix on interleaved RGB.")
    image = g.placeholder("input", "u8", [H, W, 3], dynamic=(0, 1))
    edge = g.pad("edge", "y x c", image)

    def taps(at: Callable[[int], Expr]) -> Expr:
        return total(at(k - 2) * w for k, w in enumerate((1, 4, 6, 4, 1)))

    tall = g.stage(
        "tall", lambda y, x, c: taps(lambda k: edge[y + k, x, c].cast("u16"))
    )
    soft = g.stage("soft", lambda y, x, c: taps(lambda k: tall[y, x + k, c]) >> 8)
    gray = g.stage("gray", lambda y, x: total(soft[y, x, c] for c in range(3)))
    faded = g.stage(
        "faded", lambda y, x, c: ((soft[y, x, c] * 5 + gray[y, x]) >> 3).cast("u8")
    )
    g.realize(faded, [image.dim(0), image.dim(1), 3])
    return g


def heat() -> Graph:
    g = Graph("heat", "Three steps of a 7-point stencil on a volume.", True)
    volume = g.placeholder("input", "f32", [134, 198, 262], dynamic=(0, 1, 2))

    def step(name: str, u: Node) -> Stage:
        def mix(z: Expr, y: Expr, x: Expr) -> Expr:
            z, y, x = z + 1, y + 1, x + 1
            around = (u[z + k, y, x] + u[z, y + k, x] + u[z, y, x + k] for k in (-1, 1))
            return u[z, y, x] * 0.4 + total(around) * 0.1

        return g.stage(name, mix)

    third = step("third", step("second", step("first", volume)))
    g.realize(third, [volume.dim(axis) - 6 for axis in range(3)])
    return g


def shrink() -> Graph:
    g = Graph("shrink", "Resamples planar color to 2/3 with a table of 4 taps.", True)
    image = g.placeholder("input", "f32", [3, H, W], dynamic=(1, 2))
    weights = g.placeholder("weights", "f32", [2, 4])
    edge = g.pad("edge", "c y x", image)

    def taps(at: Callable[[Expr], Expr], v: Expr) -> Expr:
        return total(at(v * 3 // 2 + (k - 1)) * weights[v % 2, k] for k in range(4))

    tall = g.stage("tall", lambda c, y, x: taps(lambda j: edge[c, j, x], y))
    small = g.stage(
        "small", lambda c, y, x: clamp(taps(lambda i: tall[c, y, i], x), 0, 4)
    )
    g.realize(small, [3, image.dim(1) - H // 3 - 2, image.dim(2) - W // 3])
    return g


def top_hat() -> Graph:
    g = Graph("top_hat", "An image less its opening by a 9x9 square, on 8-bit pixels.")
    image = g.placeholder("input", "u8", [H, W], dynamic=(0, 1))

    def square(name: str, source: Node, pick: Callable[[Expr, Expr], Expr]) -> Node:
        wide = g.stage(
            f"{name}_x",
            lambda y, x: reduce(pick, (source[y, x + k] for k in range(-4, 5))),
        )
        return g.stage(
            name, lambda y, x: reduce(pick, (wide[y + k, x] for k in range(-4, 5)))
        )

    eroded = square("eroded", g.pad("edge", "y x", image), minimum)
    opened = square("opened", eroded, maximum)
    peaks = g.stage("peaks", lambda y, x: image[y, x] - opened[y, x])
    g.realize(peaks, [image.dim(0), image.dim(1)])
    return g


def normalize() -> Graph:
    g = Graph("normalize", "Centers each row, and divides it by its variance.", True)
    rows = g.placeholder("input", "f32", [4096, 768], dynamic=(0,))
    scale, shift = (g.placeholder(name, "f32", [768]) for name in ("scale", "shift"))

    def mean(name: str, term: Callable[[Expr, Expr], Expr]) -> Node:
        sums = g.stage(name, lambda i: lift(0, "f32"))
        g.update(
            f"{name}_terms",
            sums,
            lambda i, k: ([i], sums[i] + term(i, k) * (1 / 768)),
            k=(0, 768),
        )
        return sums

    center = mean("center", lambda i, k: rows[i, k])
    offset = g.stage("offset", lambda i, j: rows[i, j] - center[i])
    variance = mean("variance", lambda i, k: offset[i, k] * offset[i, k])
    gain = g.stage("gain", lambda i: 1 / (variance[i] + 1e-5))
    normal = g.stage(
        "normal", lambda i, j: offset[i, j] * gain[i] * scale[j] + shift[j]
    )
    g.realize(normal, [rows.dim(0), 768])
    return g


def attention() -> Graph:
    g = Graph("attention", "Softmax attention: 8 heads, 512 tokens, 64 features.", True)
    q, k, v = (g.placeholder(name, "f32", [8, 512, 64]) for name in "qkv")
    scores = g.stage("scores", lambda h, i, j: lift(0, "f32"))
    g.update(
        "match",
        scores,
        lambda h, i, j, d: ([h, i, j], scores[h, i, j] + q[h, i, d] * k[h, j, d]),
        d=(0, 64),
    )
    peak = g.stage("peak", lambda h, i: lift(-1e30, "f32"))
    g.update(
        "search",
        peak,
        lambda h, i, r: ([h, i], maximum(peak[h, i], scores[h, i, r])),
        r=(0, 512),
    )
    weight = g.stage("weight", lambda h, i, j: exp((scores[h, i, j] - peak[h, i]) / 8))
    mass = g.stage("mass", lambda h, i: lift(0, "f32"))
    g.update(
        "weigh",
        mass,
        lambda h, i, r: ([h, i], mass[h, i] + weight[h, i, r]),
        r=(0, 512),
    )
    mixed = g.stage("mixed", lambda h, i, d: lift(0, "f32"))
    g.update(
        "mix",
        mixed,
        lambda h, i, d, r: ([h, i, d], mixed[h, i, d] + weight[h, i, r] * v[h, r, d]),
        r=(0, 512),
    )
    g.realize(
        g.stage("attended", lambda h, i, d: mixed[h, i, d] / mass[h, i]), [8, 512, 64]
    )
    return g


UNSEEN = {f.__name__: f for f in (soften, heat, shrink, top_hat, normalize, attention)}
