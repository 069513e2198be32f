"""Jobs on single pixels, and those that sum up many."""

from harness.pipeline import Expr, Graph, call, equal, exp, lift, maximum, select, total

from .parts import color, gray, like, to_byte

TO_XYZ = (0.434, 0.376, 0.19), (0.213, 0.715, 0.072), (0.018, 0.109, 0.873)


def to_lab() -> Graph:
    g = Graph("to_lab", "Turns interleaved sRGB into CIELAB.", True)
    image = color(g, "f32")
    linear = g.stage(
        "linear", lambda y, x, c: call("powf", (image[y, x, c] + 0.055) / 1.055, 2.4)
    )

    def convert(y: Expr, x: Expr, c: Expr) -> Expr:
        a, b, d = (
            call("cbrt", total(linear[y, x, k] * w for k, w in enumerate(row)))
            for row in TO_XYZ
        )
        others = select(equal(c, 1), (a - b) * 500, (b - d) * 200)
        return select(equal(c, 0), b * 116 - 16, others)

    return like(g, g.stage("lab", convert), image)


def look_up() -> Graph:
    g = Graph("look_up", "A table for each channel of interleaved RGB.")
    image, table = color(g), g.placeholder("table", "u8", [256, 3])
    mapped = g.stage("mapped", lambda y, x, c: table[image[y, x, c].cast("index"), c])
    return like(g, mapped, image)


def gabor() -> Graph:
    g = Graph("gabor", "Multiplies f64 by a Gaussian and a wave.")
    image = gray(g, "f64")

    def modulate(y: Expr, x: Expr) -> Expr:
        v, u = y.cast("f64") / 500 - 1, x.cast("f64") / 900 - 1
        return image[y, x] * exp(-(u * u + v * v)) * call("cos", u * 40 + v * 9)

    return like(g, g.stage("modulated", modulate), image)


def histograms() -> Graph:
    g = Graph("histograms", "A histogram for each channel of interleaved RGB.")
    image = color(g)
    counts = g.stage("counts", lambda c, level: lift(0, "i32"))

    def count(c: Expr, y: Expr, x: Expr) -> tuple[list[Expr], Expr]:
        level = image[y, x, c].cast("index")
        return [c, level], counts[c, level] + 1

    g.update("count", counts, count, y=(0, image.dim(0)), x=(0, image.dim(1)))
    g.realize(counts, [3, 256])
    return g


def balance() -> Graph:
    g = Graph("balance", "Scales each channel of interleaved RGB by its mean.", True)
    image = color(g)
    sums = g.reduce(
        "sums",
        lambda c, y, x: image[y, x, c].cast("i32"),
        y=(0, image.dim(0)),
        x=(0, image.dim(1)),
    )
    scaled = g.stage(
        "scaled",
        lambda y, x, c: to_byte(
            image[y, x, c].cast("f32") * (sums[1].cast("f32") / sums[c].cast("f32"))
        ),
    )
    return like(g, scaled, image)


def standardize() -> Graph:
    g = Graph("standardize", "Gives each column a mean of 0 and a variance of 1.", True)
    table = g.placeholder("input", "f32", [20000, 100], dynamic=(0, 1))
    rows, count = (0, table.dim(0)), table.dim(0).cast("f32")
    sums = g.reduce("sums", lambda x, y: table[y, x], y=rows)
    gap = g.stage("gap", lambda y, x: table[y, x] - sums[x] / count)
    squares = g.reduce("squares", lambda x, y: gap[y, x] * gap[y, x], y=rows)
    scores = g.stage(
        "scores", lambda y, x: gap[y, x] / call("sqrt", squares[x] / count)
    )
    return like(g, scores, table)


def project() -> Graph:
    g = Graph("project", "The largest value along the depth of a volume.")
    volume = g.placeholder("input", "u16", [200, 256, 256], dynamic=(0, 1, 2))
    most = g.reduce(
        "most", lambda y, x, z: volume[z, y, x], maximum, z=(0, volume.dim(0))
    )
    g.realize(most, [volume.dim(1), volume.dim(2)])
    return g


def integral() -> Graph:
    g = Graph("integral", "A table of summed areas.")
    image = gray(g)
    sums = g.stage("sums", lambda y, x: image[y, x].cast("i32"))
    g.update(
        "across",
        sums,
        lambda y, k: ([y, k], sums[y, k] + sums[y, k - 1]),
        k=(1, image.dim(1)),
    )
    g.update(
        "down",
        sums,
        lambda x, k: ([k, x], sums[k, x] + sums[k - 1, x]),
        k=(1, image.dim(0)),
    )
    return like(g, sums, image)


def quantize() -> Graph:
    g = Graph("quantize", "The distance of each pixel from 16 colors.", True)
    image, palette = color(g), g.placeholder("palette", "f32", [16, 3])
    gap = g.stage(
        "gap", lambda k, y, x, c: image[y, x, c].cast("f32") - palette[k, c] * 255
    )
    squares = g.reduce(
        "squares", lambda k, y, x, c: gap[k, y, x, c] * gap[k, y, x, c], c=(0, 3)
    )
    nearest = g.reduce(
        "nearest", lambda y, x, k: -squares[k, y, x], maximum, -1e9, k=(0, 16)
    )
    result = g.stage("error", lambda y, x: to_byte(call("sqrt", -nearest[y, x])))
    return like(g, result, image)


def error() -> Graph:
    g = Graph("error", "The squared error between two interleaved images.")
    image, other = color(g), color(g, name="other")
    gap = g.stage(
        "gap", lambda y, x, c: image[y, x, c].cast("i32") - other[y, x, c].cast("i32")
    )
    sums = g.reduce(
        "sums",
        lambda y, x, c: (gap[y, x, c] * gap[y, x, c]).cast("i64"),
        y=(0, image.dim(0)),
        x=(0, image.dim(1)),
        c=(0, 3),
    )
    g.realize(sums, [])
    return g


JOBS = (
    to_lab,
    look_up,
    gabor,
    histograms,
    balance,
    standardize,
    project,
    integral,
    quantize,
    error,
)
