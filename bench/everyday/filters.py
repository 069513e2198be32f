"""Jobs that look at a neighbourhood."""

from collections.abc import Callable

from harness.pipeline import (
    Expr,
    Graph,
    Node,
    Stage,
    call,
    exp,
    maximum,
    minimum,
    select,
    total,
)

from .parts import color, distance, gray, like, sobel, to_byte


def gauss_rgba() -> Graph:
    g = Graph("gauss_rgba", "A 9-tap separable blur of interleaved RGBA.", True)
    image, w = color(g, channels=4), g.placeholder("w", "f32", [9])
    edge = g.pad("edge", "y x c", image, "reflect")
    wide = g.reduce(
        "wide", lambda y, x, c, k: w[k] * edge[y, x + k - 4, c].cast("f32"), k=(0, 9)
    )
    tall = g.reduce("tall", lambda y, x, c, k: w[k] * wide[y + k - 4, x, c], k=(0, 9))
    return like(g, g.stage("bytes", lambda y, x, c: to_byte(tall[y, x, c] / 32)), image)


def filter_rgb() -> Graph:
    g = Graph("filter_rgb", "Any 5x5 kernel on interleaved RGB floats.", True)
    image, w = color(g, "f32"), g.placeholder("w", "f32", [5, 5])
    edge = g.pad("edge", "y x c", image)
    sums = g.reduce(
        "sums",
        lambda y, x, c, j, i: w[j, i] * edge[y + j - 2, x + i - 2, c],
        j=(0, 5),
        i=(0, 5),
    )
    return like(g, sums, image)


def box_mean() -> Graph:
    g = Graph("box_mean", "The mean of a 31x31 square, as one reduction.")
    image = gray(g)
    edge = g.pad("edge", "y x", image)
    sums = g.reduce(
        "sums",
        lambda y, x, j, i: edge[y + j, x + i].cast("u32"),
        j=(-15, 16),
        i=(-15, 16),
    )
    return like(g, g.stage("mean", lambda y, x: (sums[y, x] // 961).cast("u8")), image)


def erode_rgb() -> Graph:
    g = Graph("erode_rgb", "A 15x15 minimum filter of interleaved RGB.")
    image = color(g)
    edge = g.pad("edge", "y x c", image)
    least = g.reduce(
        "least",
        lambda y, x, c, j, i: edge[y + j, x + i, c],
        minimum,
        255,
        j=(-7, 8),
        i=(-7, 8),
    )
    return like(g, least, image)


def median() -> Graph:
    g = Graph("median", "A 3x3 median of interleaved RGB.")
    image = color(g)
    edge = g.pad("edge", "y x c", image)

    def middle(a: Expr, b: Expr, c: Expr) -> Expr:
        return maximum(minimum(a, b), minimum(maximum(a, b), c))

    def least(a: Expr, b: Expr, c: Expr) -> Expr:
        return minimum(minimum(a, b), c)

    def most(a: Expr, b: Expr, c: Expr) -> Expr:
        return maximum(maximum(a, b), c)

    def columns(pick: Callable[..., Expr]) -> Stage:
        return g.stage(
            pick.__name__,
            lambda y, x, c: pick(*(edge[y + k, x, c] for k in (-1, 0, 1))),
        )

    pairs = (most, columns(least)), (middle, columns(middle)), (least, columns(most))
    result = g.stage(
        "median",
        lambda y, x, c: middle(
            *(pick(*(s[y, x + k, c] for k in (-1, 0, 1))) for pick, s in pairs)
        ),
    )
    return like(g, result, image)


def bilateral() -> Graph:
    g = Graph("bilateral", "A direct 7x7 bilateral filter.", True)
    image = gray(g, "f32")
    edge = g.pad("edge", "y x", image)

    def weight(y: Expr, x: Expr, j: Expr, i: Expr) -> Expr:
        gap = edge[y + j, x + i] - edge[y, x]
        return exp(gap * gap * -50 - (j * j + i * i).cast("f32") / 8)

    mass = g.reduce("mass", weight, j=(-3, 4), i=(-3, 4))
    sums = g.reduce(
        "sums",
        lambda y, x, j, i: weight(y, x, j, i) * edge[y + j, x + i],
        j=(-3, 4),
        i=(-3, 4),
    )
    return like(g, g.stage("smooth", lambda y, x: sums[y, x] / mass[y, x]), image)


def guided() -> Graph:
    g = Graph("guided", "The guided filter, with 17x17 means.", True)
    image = gray(g, "f32")
    edge = g.pad("edge", "y x", image)

    def mean(name: str, term: Callable[[Expr, Expr], Expr]) -> Node:
        tall = g.reduce(f"{name}_y", lambda y, x, k: term(y + k, x), k=(-8, 9))
        wide = g.reduce(f"{name}_x", lambda y, x, k: tall[y, x + k], k=(-8, 9))
        return g.stage(name, lambda y, x: wide[y, x] / 289)

    first = mean("first", lambda y, x: edge[y, x])
    second = mean("second", lambda y, x: edge[y, x] * edge[y, x])
    spread = g.stage("spread", lambda y, x: second[y, x] - first[y, x] * first[y, x])
    gain = g.stage("gain", lambda y, x: spread[y, x] / (spread[y, x] + 0.01))
    a = mean("a", lambda y, x: gain[y, x])
    b = mean("b", lambda y, x: first[y, x] * (1 - gain[y, x]))
    result = g.stage("guided", lambda y, x: a[y, x] * image[y, x] + b[y, x])
    return like(g, result, image)


def threshold() -> Graph:
    g = Graph("threshold", "Compares each pixel with the mean of 11x11.")
    image = gray(g)
    edge = g.pad("edge", "y x", image)
    wide = g.reduce("wide", lambda y, x, k: edge[y, x + k].cast("u16"), k=(-5, 6))
    sums = g.reduce("sums", lambda y, x, k: wide[y + k, x], k=(-5, 6))
    mask = g.stage(
        "mask", lambda y, x: (image[y, x].cast("u16") * 121 > sums[y, x]).cast("u8")
    )
    return like(g, mask, image)


def edges() -> Graph:
    g = Graph("edges", "Canny's gradients, directions and thinning.", True)
    image = gray(g)
    edge = g.pad("edge", "y x", image)
    dy = g.stage("dy", lambda y, x: sobel(edge, y, x, "i16")[0].cast("f32"))
    dx = g.stage("dx", lambda y, x: sobel(edge, y, x, "i16")[1].cast("f32"))
    size = g.stage(
        "size", lambda y, x: call("sqrt", dy[y, x] * dy[y, x] + dx[y, x] * dx[y, x])
    )

    def thin(y: Expr, x: Expr) -> Expr:
        def around(j: int, i: int) -> Expr:
            return maximum(size[y + j, x + i], size[y - j, x - i])

        rise, run = call("absf", dy[y, x]), call("absf", dx[y, x])
        slanted = select(dy[y, x] * dx[y, x] > 0, around(1, 1), around(1, -1))
        rival = select(rise > run * 2.414, around(1, 0), slanted)
        rival = select(rise < run * 0.414, around(0, 1), rival)
        return to_byte(select(size[y, x] < rival, 0, size[y, x]))

    return like(g, g.stage("thin", thin), image)


def orientation() -> Graph:
    g = Graph("orientation", "The angle of the gradient.")
    image = gray(g, "f32")
    edge = g.pad("edge", "y x", image, "reflect")
    angle = g.stage("angle", lambda y, x: call("atan2", *sobel(edge, y, x, "f32")))
    return like(g, angle, image)


def template() -> Graph:
    g = Graph("template", "Absolute differences from a 16x16 template.")
    image, patch = gray(g), g.placeholder("patch", "u8", [16, 16])
    sums = g.reduce(
        "sums",
        lambda y, x, j, i: distance(image[y + j, x + i], patch[j, i]).cast("u16"),
        j=(0, 16),
        i=(0, 16),
    )
    g.realize(sums, [image.dim(0) - 15, image.dim(1) - 15])
    return g


def wave() -> Graph:
    g = Graph("wave", "A step of the wave equation in a volume, to 8th order.", True)
    now, before = (
        g.placeholder(name, "f32", [192, 200, 256], dynamic=(0, 1, 2))
        for name in ("now", "before")
    )
    u = g.pad("u", "z y x", now, "wrap")

    def step(z: Expr, y: Expr, x: Expr) -> Expr:
        around = total(
            (u[z + k, y, x] + u[z, y + k, x] + u[z, y, x + k]) * (0.1 / k / k)
            for k in (-4, -3, -2, -1, 1, 2, 3, 4)
        )
        return u[z, y, x] * 1.1 - before[z, y, x] + around

    return like(g, g.stage("next", step), now)


def blur_volume() -> Graph:
    g = Graph("blur_volume", "A 7-tap separable blur of a volume of f64.", True)
    volume = g.placeholder("input", "f64", [128, 160, 200], dynamic=(0, 1, 2))
    w, u = g.placeholder("w", "f64", [7]), g.pad("u", "z y x", volume)
    deep = g.reduce("deep", lambda z, y, x, k: w[k] * u[z + k - 3, y, x], k=(0, 7))
    tall = g.reduce("tall", lambda z, y, x, k: w[k] * deep[z, y + k - 3, x], k=(0, 7))
    wide = g.reduce("wide", lambda z, y, x, k: w[k] * tall[z, y, x + k - 3], k=(0, 7))
    return like(g, wide, volume)


def fir() -> Graph:
    g = Graph("fir", "A 127-tap filter of interleaved stereo sound.", True)
    sound = g.placeholder("input", "f32", [480000, 2], dynamic=(0,))
    w = g.placeholder("w", "f32", [127])
    sums = g.reduce("sums", lambda t, c, k: w[k] * sound[t + k, c], k=(0, 127))
    g.realize(sums, [sound.dim(0) - 126, 2])
    return g


JOBS = (
    gauss_rgba,
    filter_rgb,
    box_mean,
    erode_rgb,
    median,
    bilateral,
    guided,
    threshold,
    edges,
    orientation,
    template,
    wave,
    blur_volume,
    fir,
)
