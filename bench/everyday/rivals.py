"""Jobs that the scheduler was not fitted to. peers.py has their counterparts."""

from harness.pipeline import (
    Expr,
    Graph,
    call,
    equal,
    lift,
    maximum,
    minimum,
    select,
)

from .parts import H, W, bilinear, color, gray, like, sobel

AFFINE = (0.9, 0.2, -30.0), (-0.2, 0.9, 200.0)
LOW, HIGH = (40, 60, 80), (180, 200, 220)
DISC = [(j, i) for j in range(-3, 4) for i in range(-3, 4) if j * j + i * i <= 10]


def laplacian() -> Graph:
    g = Graph("laplacian", "The 5-point Laplacian of interleaved RGB.")
    image = color(g)
    edge = g.pad("edge", "y x c", image, "reflect")
    p = g.stage("p", lambda y, x, c: edge[y, x, c].cast("i16"))
    result = g.stage(
        "result",
        lambda y, x, c: (
            p[y - 1, x, c]
            + p[y + 1, x, c]
            + p[y, x - 1, c]
            + p[y, x + 1, c]
            - p[y, x, c] * 4
        ),
    )
    return like(g, result, image)


def to_hsv() -> Graph:
    g = Graph("to_hsv", "Turns interleaved RGB floats into HSV.", True)
    image = color(g, "f32")

    def convert(y: Expr, x: Expr, c: Expr) -> Expr:
        red, green, blue = (image[y, x, k] for k in range(3))
        most = maximum(maximum(red, green), blue)
        spread = most - minimum(minimum(red, green), blue)
        step = 60 / (spread + 1e-7)
        others = select(
            green < most, (red - green) * step + 240, (blue - red) * step + 120
        )
        hue = select(red < most, others, (green - blue) * step)
        rest = select(equal(c, 1), spread / (most + 1e-7), most)
        return select(equal(c, 0), select(hue < 0, hue + 360, hue), rest)

    return like(g, g.stage("hsv", convert), image)


def dilate_disc() -> Graph:
    g = Graph("dilate_disc", "The maximum under a disc of 7x7.")
    image = gray(g)
    edge = g.pad("edge", "y x", image)
    most = g.reduce(
        "most",
        lambda y, x, j, i: select(
            j.cast("i32") * j.cast("i32") + i.cast("i32") * i.cast("i32") < 11,
            edge[y + j, x + i],
            0,
        ),
        maximum,
        j=(-3, 4),
        i=(-3, 4),
    )
    return like(g, most, image)


def affine() -> Graph:
    g = Graph("affine", "Rotates interleaved RGBA floats, bilinearly.", True)
    image = color(g, "f32", 4)

    def sample(y: Expr, x: Expr, c: Expr) -> Expr:
        u, v = (x.cast("f32") * a + y.cast("f32") * b + d for a, b, d in AFFINE)
        return bilinear(image, v, u, c)

    return like(g, g.stage("turned", sample), image)


def pyramid_up() -> Graph:
    g = Graph("pyramid_up", "Doubles a gray image with a binomial filter.")
    image = g.placeholder("input", "u8", [H // 2, W // 2], dynamic=(0, 1))
    edge = g.pad("edge", "y x", image, "reflect")

    def mix(v: Expr, before: Expr, here: Expr, after: Expr) -> Expr:
        return select(equal(v % 2, 0), before + here * 6 + after, (here + after) * 4)

    wide = g.stage(
        "wide",
        lambda y, x: mix(x, *(edge[y, x // 2 + k].cast("u16") for k in (-1, 0, 1))),
    )
    large = g.stage(
        "large",
        lambda y, x: (
            (mix(y, *(wide[y // 2 + k, x] for k in (-1, 0, 1))) + 32) >> 6
        ).cast("u8"),
    )
    g.realize(large, [image.dim(0) * 2, image.dim(1) * 2])
    return g


def in_range() -> Graph:
    g = Graph("in_range", "Marks the pixels of interleaved RGB in a box of colors.")
    image = color(g)

    def mark(y: Expr, x: Expr) -> Expr:
        mask = lift(255, "u8")
        for k, (low, high) in enumerate(zip(LOW, HIGH, strict=True)):
            value = image[y, x, k]
            mask = select(value < low, 0, select(value > high, 0, mask))
        return mask

    return like(g, g.stage("mask", mark), image)


def corners() -> Graph:
    g = Graph("corners", "The least eigenvalue of the gradients in 5x5.", True)
    image = gray(g)
    edge = g.pad("edge", "y x", image, "reflect")
    dy, dx = (
        g.stage(name, lambda y, x, k=k: sobel(edge, y, x, "f32")[k] / (4 * 5 * 255))
        for k, name in enumerate(("dy", "dx"))
    )
    xx, xy, yy = (
        g.reduce(
            name,
            lambda y, x, j, i, a=a, b=b: a[y + j, x + i] * b[y + j, x + i],
            j=(-2, 3),
            i=(-2, 3),
        )
        for name, a, b in (("xx", dx, dx), ("xy", dx, dy), ("yy", dy, dy))
    )

    def least(y: Expr, x: Expr) -> Expr:
        a, b, c = xx[y, x] / 2, xy[y, x], yy[y, x] / 2
        return a + c - call("sqrt", (a - c) * (a - c) + b * b)

    return like(g, g.stage("least", least), image)


def mean_volume() -> Graph:
    g = Graph("mean_volume", "Means of 7x7x7 in a volume.", True)
    volume = g.placeholder("input", "f32", [128, 200, 256], dynamic=(0, 1, 2))
    edge = g.pad("edge", "z y x", volume)
    sums = g.reduce(
        "sums",
        lambda z, y, x, k, j, i: edge[z + k, y + j, x + i],
        k=(-3, 4),
        j=(-3, 4),
        i=(-3, 4),
    )
    return like(g, g.stage("mean", lambda z, y, x: sums[z, y, x] / 343), volume)


def correlate() -> Graph:
    g = Graph("correlate", "Any filter of 9x9, in doubles.", True)
    image, weights = gray(g, "f64"), g.placeholder("weights", "f64", [9, 9])
    edge = g.pad("edge", "y x", image)
    sums = g.reduce(
        "sums",
        lambda y, x, j, i: edge[y + j - 4, x + i - 4] * weights[j, i],
        j=(0, 9),
        i=(0, 9),
    )
    return like(g, sums, image)


def distances() -> Graph:
    g = Graph("distances", "The distances between two sets of points.", True)
    a, b = (g.placeholder(name, "f64", [1500, 24], dynamic=(0,)) for name in "ab")
    squares = g.reduce(
        "squares",
        lambda i, j, k: (a[i, k] - b[j, k]) * (a[i, k] - b[j, k]),
        k=(0, 24),
    )
    roots = g.stage("roots", lambda i, j: call("sqrt", squares[i, j]))
    g.realize(roots, [a.dim(0), b.dim(0)])
    return g


JOBS = (
    laplacian,
    to_hsv,
    dilate_disc,
    affine,
    pyramid_up,
    in_range,
    corners,
    mean_volume,
    correlate,
    distances,
)
