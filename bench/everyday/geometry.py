"""Jobs that move pixels."""

from harness.pipeline import Expr, Graph, Node, call, equal, lerp, select, total

from .parts import H, W, bilinear, color, gray, inside, like, to_byte

BINOMIAL = (1, 4, 6, 4, 1)


def pyramid_down() -> Graph:
    g = Graph("pyramid_down", "Blurs and halves interleaved RGB.")
    image = color(g)
    edge = g.pad("edge", "y x c", image, "reflect")
    tall = g.stage(
        "tall",
        lambda y, x, c: total(
            edge[y * 2 + (k - 2), x, c].cast("u16") * w for k, w in enumerate(BINOMIAL)
        ),
    )
    half = g.stage(
        "half",
        lambda y, x, c: (
            total(tall[y, x * 2 + (k - 2), c] * w for k, w in enumerate(BINOMIAL)) >> 8
        ).cast("u8"),
    )
    g.realize(half, [image.dim(0) // 2, image.dim(1) // 2, 3])
    return g


def double(g: Graph, name: str, source: Node) -> Node:
    def other(v: Expr) -> Expr:
        return v // 2 - 1 + v % 2 * 2

    wide = g.stage(
        f"{name}_x", lambda y, x: source[y, x // 2] * 0.75 + source[y, other(x)] * 0.25
    )
    return g.stage(name, lambda y, x: wide[y // 2, x] * 0.75 + wide[other(y), x] * 0.25)


def halve(g: Graph, name: str, source: Node) -> Node:
    taps = (-1, 0.125), (0, 0.375), (1, 0.375), (2, 0.125)
    tall = g.stage(
        f"{name}_y", lambda y, x: total(source[y * 2 + k, x] * w for k, w in taps)
    )
    return g.stage(name, lambda y, x: total(tall[y, x * 2 + k] * w for k, w in taps))


def boost() -> Graph:
    g = Graph("boost", "Scales each band of a Laplacian pyramid of 5 levels.", True)
    image = gray(g, "f32")
    levels: list[Node] = [g.pad("edge", "y x", image)]
    for level in range(1, 5):
        levels.append(halve(g, f"down{level}", levels[-1]))

    def add_band(level: int, coarse: Node) -> Node:
        blurred = double(g, f"blurred{level}", levels[level + 1])
        base = double(g, f"base{level}", coarse)
        return g.stage(
            f"sum{level}",
            lambda y, x: base[y, x] + (levels[level][y, x] - blurred[y, x]) * 1.3,
        )

    result = levels[-1]
    for level in reversed(range(4)):
        result = add_band(level, result)
    return like(g, g.stage("boosted", lambda y, x: result[y, x]), image)


def enlarge() -> Graph:
    g = Graph("enlarge", "Doubles interleaved RGB, bilinearly.")
    image = g.placeholder("input", "u8", [H // 2, W // 2, 3], dynamic=(0, 1))
    edge = g.pad("edge", "y x c", image)
    wide = g.stage(
        "wide",
        lambda y, x, c: (
            edge[y, x // 2, c].cast("u16") + edge[y, (x + 1) // 2, c].cast("u16")
        ),
    )
    large = g.stage(
        "large",
        lambda y, x, c: ((wide[y // 2, x, c] + wide[(y + 1) // 2, x, c] + 2) >> 2).cast(
            "u8"
        ),
    )
    g.realize(large, [image.dim(0) * 2, image.dim(1) * 2, 3])
    return g


def resize() -> Graph:
    g = Graph("resize", "Shrinks interleaved RGB to 7/10, bilinearly.", True)
    image = color(g)
    small = g.stage(
        "small",
        lambda y, x, c: to_byte(
            bilinear(image, y.cast("f32") / 0.7, x.cast("f32") / 0.7, c)
        ),
    )
    g.realize(small, [image.dim(0) * 7 // 10, image.dim(1) * 7 // 10, 3])
    return g


def bicubic() -> Graph:
    g = Graph("bicubic", "Enlarges floats by 1.3, with separable cubics.", True)
    image = gray(g, "f32")

    def first(v: Expr) -> Expr:
        return call("floor", v.cast("f32") / 1.3)

    def cubic(v: Expr, k: Expr) -> Expr:
        d = call("absf", first(v) + k.cast("f32") - v.cast("f32") / 1.3)
        near, far = (d * 1.5 - 2.5) * d * d + 1, ((d * -0.5 + 2.5) * d - 4) * d + 2
        return select(d < 1, near, far)

    w = g.stage("w", cubic)
    wide = g.reduce(
        "wide",
        lambda y, x, k: (
            w[x, k] * image[y, inside(first(x).cast("index") + k, image, 1)]
        ),
        k=(-1, 3),
    )
    tall = g.reduce(
        "tall",
        lambda y, x, k: w[y, k] * wide[inside(first(y).cast("index") + k, image, 0), x],
        k=(-1, 3),
    )
    g.realize(tall, [image.dim(0) * 13 // 10, image.dim(1) * 13 // 10])
    return g


def area() -> Graph:
    g = Graph("area", "Averages blocks of 4x4 of interleaved RGB.")
    image = color(g)
    sums = g.reduce(
        "sums",
        lambda y, x, c, j, i: image[y * 4 + j, x * 4 + i, c].cast("u16"),
        j=(0, 4),
        i=(0, 4),
    )
    small = g.stage("small", lambda y, x, c: ((sums[y, x, c] + 8) >> 4).cast("u8"))
    g.realize(small, [image.dim(0) // 4, image.dim(1) // 4, 3])
    return g


def remap() -> Graph:
    g = Graph("remap", "Moves each pixel by a field of vectors.", True)
    image, flow = gray(g, "f32"), color(g, "f32", 2, "flow")
    moved = g.stage(
        "moved",
        lambda y, x: bilinear(
            image, y.cast("f32") + flow[y, x, 0] * 9, x.cast("f32") + flow[y, x, 1] * 9
        ),
    )
    return like(g, moved, image)


def polar() -> Graph:
    g = Graph("polar", "Unrolls interleaved RGB around its center.", True)
    image = color(g)

    def sample(y: Expr, x: Expr, c: Expr) -> Expr:
        angle, radius = y.cast("f32") * 0.0058, x.cast("f32") * 0.28
        v, u = (radius * call(name, angle) for name in ("sin", "cos"))
        return to_byte(bilinear(image, v + H / 2, u + W / 2, c))

    return like(g, g.stage("unrolled", sample), image)


def turn() -> Graph:
    g = Graph("turn", "Rotates interleaved RGB by 90 degrees.")
    image = color(g)
    turned = g.stage("turned", lambda y, x, c: image[image.dim(0) - 1 - x, y, c])
    g.realize(turned, [image.dim(1), image.dim(0), 3])
    return g


def demosaic() -> Graph:
    g = Graph("demosaic", "Bilinear interpolation of a Bayer pattern.")
    raw = gray(g)
    edge = g.pad("edge", "y x", raw, "reflect")

    def pick(y: Expr, x: Expr, c: Expr) -> Expr:
        def mean(*offsets: tuple[int, int]) -> Expr:
            terms = (edge[y + j, x + i].cast("u16") for j, i in offsets)
            return (total(terms) // len(offsets)).cast("u8")

        here, wide, tall = edge[y, x], mean((0, -1), (0, 1)), mean((-1, 0), (1, 0))
        plus = mean((0, -1), (0, 1), (-1, 0), (1, 0))
        cross = mean((-1, -1), (-1, 1), (1, -1), (1, 1))

        def by_site(*values: Expr) -> Expr:
            upper, lower = (
                select(equal(x % 2, 0), values[k], values[k + 1]) for k in (0, 2)
            )
            return select(equal(y % 2, 0), upper, lower)

        red, blue = by_site(here, wide, tall, cross), by_site(cross, tall, wide, here)
        green = by_site(plus, here, here, plus)
        return select(equal(c, 0), red, select(equal(c, 1), green, blue))

    g.realize(g.stage("rgb", pick), [raw.dim(0), raw.dim(1), 3])
    return g


def from_nv12() -> Graph:
    g = Graph("from_nv12", "Turns NV12 video into interleaved RGB.")
    luma = gray(g)
    chroma = g.placeholder("chroma", "u8", [H // 2, W // 2, 2], dynamic=(0, 1))

    def convert(y: Expr, x: Expr, c: Expr) -> Expr:
        u, v = (chroma[y // 2, x // 2, k].cast("f32") - 128 for k in (0, 1))
        others = select(equal(c, 1), u * -0.344 - v * 0.714, u * 1.772)
        return to_byte(luma[y, x].cast("f32") + select(equal(c, 0), v * 1.402, others))

    g.realize(g.stage("rgb", convert), [luma.dim(0), luma.dim(1), 3])
    return g


def blend() -> Graph:
    g = Graph("blend", "Lays RGBA over RGB.", True)
    back, front = color(g), color(g, channels=4, name="front")
    mixed = g.stage(
        "mixed",
        lambda y, x, c: to_byte(
            lerp(
                back[y, x, c].cast("f32"),
                front[y, x, c].cast("f32"),
                front[y, x, 3].cast("f32") / 255,
            )
        ),
    )
    return like(g, mixed, back)


JOBS = (
    pyramid_down,
    boost,
    enlarge,
    resize,
    bicubic,
    area,
    remap,
    polar,
    turn,
    demosaic,
    from_nv12,
    blend,
)
