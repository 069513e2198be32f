"""The main pipelines.

Each `hand` schedule follows the strategy that Halide's authors use for it.
"""

import math
from collections.abc import Callable

from .pipeline import (
    Expr,
    Graph,
    Node,
    Stage,
    Store,
    clamp,
    equal,
    exp,
    lerp,
    lift,
    maximum,
    select,
    total,
)

H, W = 2560, 1536
ROWS = "split y into yo, yi by 32; parallel yo; vectorize x by native"


def sliding(consumer: str, store: str = "yo") -> str:
    levels = f"store_at @{consumer} {store}; compute_at @{consumer} yi"
    return f"{levels}; vectorize x by native"


def luma(rgb: Callable[[int], Expr]) -> Expr:
    return rgb(0) * 0.299 + rgb(1) * 0.587 + rgb(2) * 0.114


def blur() -> Graph:
    g = Graph("blur", "A separable 3x3 box filter on 16-bit pixels.")
    image = g.placeholder("input", "u16", [H, W], dynamic=(0, 1))
    rows = g.stage("rows", lambda y, x: total(image[y, x + k] for k in range(3)) // 3)
    cols = g.stage("cols", lambda y, x: total(rows[y + k, x] for k in range(3)) // 3)
    g.realize(cols, [image.dim(0) - 2, image.dim(1) - 2])
    g.hand = {"cols": ROWS, "rows": sliding("cols")}
    return g


def harris() -> Graph:
    g = Graph(
        "harris",
        "Harris corner response; the two gradients share their loops.",
        fastmath=True,
    )
    image = g.placeholder("input", "f32", [3, H, W], dynamic=(1, 2))
    gray = g.stage("gray", lambda y, x: luma(lambda c: image[c, y + 2, x + 2]))
    taps = [(-1, 1 / 12), (0, 2 / 12), (1, 1 / 12)]
    dy = g.stage(
        "dy",
        lambda y, x: total(
            (gray[y + 1, x + k] - gray[y - 1, x + k]) * w for k, w in taps
        ),
    )
    dx = g.stage(
        "dx",
        lambda y, x: total(
            (gray[y + k, x + 1] - gray[y + k, x - 1]) * w for k, w in taps
        ),
    )

    def window(name: str, a: Node, b: Node) -> Node:
        product = g.stage(name, lambda y, x: a[y, x] * b[y, x])
        return g.stage(
            f"sum_{name}",
            lambda y, x: total(
                [product[y + j, x + i] for j in (-1, 0, 1) for i in (-1, 0, 1)]
            ),
        )

    xx, yy, xy = window("xx", dx, dx), window("yy", dy, dy), window("xy", dx, dy)
    trace = g.stage("trace", lambda y, x: xx[y, x] + yy[y, x])
    score = g.stage(
        "score",
        lambda y, x: (
            xx[y, x] * yy[y, x] - xy[y, x] * xy[y, x] - trace[y, x] * trace[y, x] * 0.04
        ),
    )
    g.realize(score, [image.dim(1) - 4, image.dim(2) - 4])
    g.hand = {
        "score": ROWS,
        "gray": sliding("score"),
        "dy": sliding("score"),
        "dx": sliding("score") + "; compute_with @dy x",
    }
    return g


def unsharp() -> Graph:
    g = Graph(
        "unsharp",
        "Unsharp masking of a color image through its luminance.",
        fastmath=True,
    )
    image = g.placeholder("input", "f32", [3, H, W], dynamic=(1, 2))
    edge = g.pad("edge", "c y x", image)
    weights = [
        math.exp(-k * k / 4.5) / (math.sqrt(2 * math.pi) * 1.5) for k in range(4)
    ]

    def gauss(at: Callable[[int], Expr]) -> Expr:
        return total(
            [at(0) * weights[0], *((at(-k) + at(k)) * weights[k] for k in (1, 2, 3))]
        )

    gray = g.stage("gray", lambda y, x: luma(lambda c: edge[c, y, x]))
    down = g.stage("down", lambda y, x: gauss(lambda k: gray[y + k, x]))
    soft = g.stage("soft", lambda y, x: gauss(lambda k: down[y, x + k]))
    gain = g.stage("gain", lambda y, x: (gray[y, x] * 2 - soft[y, x]) / gray[y, x])
    sharp = g.stage("sharp", lambda c, y, x: gain[y, x] * image[c, y, x])
    g.realize(sharp, [3, image.dim(1), image.dim(2)])
    g.hand = {
        "sharp": ROWS + "; reorder yo, yi, c, x",
        **{s: sliding("sharp") for s in ("gray", "down", "gain")},
    }
    return g


def bilateral_grid() -> Graph:
    g = Graph(
        "bilateral_grid",
        "Edge-preserving smoothing: splat into a grid, blur it, slice it.",
        fastmath=True,
    )
    image = g.placeholder("input", "f32", [H, W], dynamic=(0, 1))
    edge = g.pad("edge", "y x", image)
    grid = g.stage("grid", lambda c, z, y, x: lift(0, "f32"))

    def splat(c: Expr, y: Expr, x: Expr, ry: Expr, rx: Expr) -> Store:
        value = clamp(edge[y * 8 + ry - 4, x * 8 + rx - 4], 0, 1)
        z = clamp((value * 10 + 0.5).cast("index"), 0, 10)
        return [c, z, y, x], grid[c, z, y, x] + select(equal(c, 0), value, 1)

    def binomial(at: Callable[[int], Expr]) -> Expr:
        return at(-2) + at(-1) * 4 + at(0) * 6 + at(1) * 4 + at(2)

    g.update("splat", grid, splat, ry=(0, 8), rx=(0, 8))
    bz = g.stage("blur_z", lambda c, z, y, x: binomial(lambda k: grid[c, z + k, y, x]))
    bx = g.stage("blur_x", lambda c, z, y, x: binomial(lambda k: bz[c, z, y, x + k]))
    by = g.stage("blur_y", lambda c, z, y, x: binomial(lambda k: bx[c, z, y + k, x]))

    def trilinear(c: Expr, y: Expr, x: Expr) -> Expr:
        depth = clamp(image[y, x], 0, 1) * 10
        z = clamp(depth.cast("index"), 0, 10)
        fy, fx = (y % 8).cast("f32") * 0.125, (x % 8).cast("f32") * 0.125

        def row(k: int, j: int) -> Expr:
            left, right = (by[c, z + k, y // 8 + j, x // 8 + i] for i in (0, 1))
            return lerp(left, right, fx)

        near, far = (lerp(row(k, 0), row(k, 1), fy) for k in (0, 1))
        return lerp(near, far, depth - z.cast("f32"))

    sliced = g.stage("sliced", trilinear)
    smooth = g.stage("smooth", lambda y, x: sliced[0, y, x] / sliced[1, y, x])
    g.realize(smooth, [image.dim(0), image.dim(1)])
    g.hand = {
        "smooth": "parallel y by 8; vectorize x by 8",
        "blur_y": "compute_at @smooth y; reorder z, y, x, c; "
        "reorder_storage y, x, z, c; vectorize x by 8; unroll c",
        "blur_x": "compute_root; reorder y, z, x, c; parallel y; "
        "vectorize x by 8; unroll c",
        "blur_z": "compute_at @blur_x y; reorder y, x, z, c; "
        "vectorize x by 8; unroll c",
        "grid": "compute_at @blur_z y",
        "splat": "reorder y, x, ry, rx, c; unroll c",
    }
    return g


def downsample(g: Graph, name: str, source: Stage) -> Stage:
    def taps(at: Callable[[int], Expr]) -> Expr:
        return (at(-1) + (at(0) + at(1)) * 3 + at(2)) * 0.125

    if len(source.dims) == 2:
        tall = g.stage(f"{name}_y", lambda y, x: taps(lambda j: source[y * 2 + j, x]))
        return g.stage(name, lambda y, x: taps(lambda i: tall[y, x * 2 + i]))
    tall = g.stage(f"{name}_y", lambda k, y, x: taps(lambda j: source[k, y * 2 + j, x]))
    return g.stage(name, lambda k, y, x: taps(lambda i: tall[k, y, x * 2 + i]))


def upsample(g: Graph, name: str, source: Stage) -> Stage:
    def taps(at: Callable[[Expr], Expr], v: Expr) -> Expr:
        return lerp(
            at((v + 1) // 2), at((v - 1) // 2), ((v % 2) * 2 + 1).cast("f32") * 0.25
        )

    if len(source.dims) == 2:
        wide = g.stage(f"{name}_x", lambda y, x: taps(lambda i: source[y, i], x))
        return g.stage(name, lambda y, x: taps(lambda j: wide[j, x], y))
    wide = g.stage(f"{name}_x", lambda k, y, x: taps(lambda i: source[k, y, i], x))
    return g.stage(name, lambda k, y, x: taps(lambda j: wide[k, j, x], y))


def local_laplacian() -> Graph:
    g = Graph(
        "local_laplacian",
        "Local Laplacian tone mapping: 8 intensity levels, pyramids 8 deep.",
        fastmath=True,
    )
    image = g.placeholder("input", "u16", [3, H, W], dynamic=(1, 2))
    edge = g.pad("edge", "c y x", image)
    remap = g.stage(
        "remap",
        lambda i: (t := i.cast("f32") * (1 / 256)) * exp(t * t * -0.5) * (1 / 7),
    )
    gray = g.stage(
        "gray", lambda y, x: luma(lambda c: edge[c, y, x].cast("f32") * (1 / 65535))
    )

    def curve(k: Expr, y: Expr, x: Expr) -> Expr:
        return (
            gray[y, x]
            + remap[clamp((gray[y, x] * 1792).cast("index"), 0, 1792) - k * 256]
        )

    curved, guide = [g.stage("curved0", curve)], [gray]
    for j in range(1, 8):
        curved.append(
            downsample(
                g,
                f"curved{j}",
                g.stage("curved0_rows", curve) if j == 1 else curved[-1],
            )
        )
        guide.append(downsample(g, f"guide{j}", guide[-1]))

    def collapse(j: int) -> Stage:
        """Level j of the result, from the coarser levels and the detail at j."""
        detail, coarse = curved[j], None
        if j < 7:
            coarse = upsample(g, f"result{j + 1}_up", collapse(j + 1))
            up = upsample(g, f"curved{j + 1}_up", curved[j + 1])
            detail = g.stage(
                f"detail{j}", lambda k, y, x: curved[j][k, y, x] - up[k, y, x]
            )

        def blend(y: Expr, x: Expr) -> Expr:
            level = guide[j][y, x] * 7
            k = clamp(level.cast("index"), 0, 6)
            value = lerp(detail[k, y, x], detail[k + 1, y, x], level - k.cast("f32"))
            return coarse[y, x] + value if coarse else value

        return g.stage(f"result{j}", blend)

    result = collapse(0)
    color = g.stage(
        "color",
        lambda c, y, x: clamp(
            image[c, y, x].cast("f32") * (result[y, x] + 0.01) / (gray[y, x] + 0.01),
            0,
            65535,
        ).cast("u16"),
    )
    g.realize(color, [3, image.dim(1), image.dim(2)])
    rows = "compute_root; parallel y by 32; vectorize x by native"
    hand = {
        "color": "reorder y, x, c; split y into yo, yi by 64; "
        "parallel yo; vectorize x by 16",
        "remap": "compute_root",
        "gray": rows,
        "curved0_rows": sliding("curved1"),
        "result0": "compute_at @color yi; hoist_storage @color yo; "
        "vectorize x by native tail round_up",
    }
    for j in range(1, 8):
        hand[f"guide{j}"] = rows if j < 5 else "compute_root"
        hand[f"curved{j}"] = "compute_root; " + (
            "reorder_storage y, k, x; reorder y, k; split y into yo, yi by 8; "
            "parallel yo; vectorize x by native"
            if j < 5
            else "parallel k"
        )
        hand[f"result{j}"] = (
            sliding("color") + " tail round_up; fold_storage y by 4"
            if j < 5
            else "compute_root"
        )
    g.hand = hand
    return g


def nl_means() -> Graph:
    g = Graph(
        "nl_means",
        "Non-local means denoising: 7x7 patches in a 7x7 search window.",
        fastmath=True,
    )
    image = g.placeholder("input", "f32", [3, H // 4, W], dynamic=(1, 2))
    edge = g.pad("edge", "c y x", image)
    gap = g.stage(
        "gap",
        lambda v, u, y, x: total(
            (d := edge[c, y, x] - edge[c, y + v, x + u]) * d for c in range(3)
        ),
    )
    tall = g.stage(
        "tall", lambda v, u, y, x: total(gap[v, u, y + k, x] for k in range(-3, 4))
    )
    weight = g.stage(
        "weight",
        lambda v, u, y, x: exp(
            total(tall[v, u, y, x + k] for k in range(-3, 4)) * (-1 / (0.12 * 7) ** 2)
        ),
    )
    sums = g.stage("sums", lambda c, y, x: lift(0, "f32"))
    g.update(
        "gather",
        sums,
        lambda c, y, x, v, u: (
            [c, y, x],
            sums[c, y, x]
            + weight[v, u, y, x]
            * select(equal(c, 3), 1, edge[clamp(c, 0, 2), y + v, x + u]),
        ),
        v=(-3, 4),
        u=(-3, 4),
    )
    clean = g.stage("clean", lambda c, y, x: clamp(sums[c, y, x] / sums[3, y, x], 0, 1))
    g.realize(clean, [3, image.dim(1), image.dim(2)])
    per_tile = "compute_at @clean xo; hoist_storage @clean yo; "
    g.hand = {
        "clean": "reorder y, x, c; tile y, x into yo, xo, y, x by 8, 16; "
        "parallel yo; vectorize x by native",
        "gap": per_tile + "vectorize x by native",
        "tall": per_tile + "reorder x, y; vectorize x by native",
        "sums": "compute_at @clean x; bound c = 0 to 4; reorder y, x, c; "
        "unroll c; vectorize x by native",
        "gather": "reorder v, u, y, x, c; unroll c; vectorize x by native",
        "weight": "compute_at @gather x; vectorize x by native",
    }
    return g


def iir_blur() -> Graph:
    g = Graph(
        "iir_blur",
        "A recursive low-pass filter down and up the columns, and then the rows.",
        fastmath=True,
    )
    image = g.placeholder("input", "f32", [3, H, W], dynamic=(1, 2))

    def filter_and_turn(i: int, source: Node, length: Expr) -> Stage:
        scan = g.stage(f"scan{i}", lambda c, y, x: source[c, y, x])

        def step(c: Expr, x: Expr, before: Expr, y: Expr) -> Store:
            return [c, y, x], scan[c, before, x] * 0.9 + scan[c, y, x] * 0.1

        g.update(f"down{i}", scan, lambda c, x, r: step(c, x, r - 1, r), r=(1, length))
        g.update(
            f"up{i}",
            scan,
            lambda c, x, r: step(c, x, length - r, length - r - 1),
            r=(1, length),
        )
        turned = g.stage(f"turned{i}", lambda c, y, x: scan[c, x, y])
        g.hand[turned.name] = (
            "compute_root; tile y, x into yo, xo, y, x by 64, 16; "
            "split y into y, yi by 16; vectorize yi; vectorize x; "
            "fuse c, yo into t; parallel t"
        )
        g.hand[scan.name] = f"compute_at @turned{i} t; vectorize x by native"
        g.hand[f"down{i}"] = g.hand[f"up{i}"] = "reorder r, x; vectorize x by native"
        return turned

    halfway = filter_and_turn(0, image, image.dim(1))
    g.realize(
        filter_and_turn(1, halfway, image.dim(2)), [3, image.dim(1), image.dim(2)]
    )
    return g


def stencil_chain() -> Graph:
    g = Graph(
        "stencil_chain",
        "Thirty-two 5x5 stencils in a row, on wrapping 16-bit integers.",
    )
    image = g.placeholder("input", "u16", [H, W], dynamic=(0, 1))
    taps = [(j, i, (i + 3) * (j + 3)) for i in range(-2, 3) for j in range(-2, 3)]

    def stencil(s: int, source: Node) -> Stage:
        owner, halo = next(o for o in (10, 21, 32) if s <= o), 4 * (32 - s)
        g.hand[f"s{s}"] = (
            sliding(f"s{owner}", "t")
            if s != owner
            else (
                "compute_root; tile y, x into yo, xo, yi, xi "
                f"by {(H + halo) // 4}, {(W + halo) // 4}; "
                "fuse yo, xo into t; parallel t; vectorize xi by native"
            )
        )
        return g.stage(
            f"s{s}", lambda y, x: total(source[y + j, x + i] * w for j, i, w in taps)
        )

    g.hand["edge"] = sliding("s10", "t")
    last = stencil(1, g.pad("edge", "y x", image))
    for s in range(2, 33):
        last = stencil(s, last)
    g.realize(last, [image.dim(0), image.dim(1)])
    return g


def equalize() -> Graph:
    g = Graph(
        "equalize", "Histogram equalization of an 8-bit color image.", fastmath=True
    )
    image = g.placeholder("input", "u8", [3, H, W], dynamic=(1, 2))
    height, width = image.dim(1), image.dim(2)

    def gray(y: Expr, x: Expr) -> Expr:
        return (
            total([image[c, y, x].cast("u16") * w for c, w in enumerate((77, 150, 29))])
            >> 8
        ).cast("u8")

    bins, level = g.stage("bins", gray), g.stage("level", gray)
    row = g.stage("row", lambda y, b: lift(0, "i32"))
    g.update(
        "count",
        row,
        lambda y, r: ([y, b := bins[y, r].cast("index")], row[y, b] + 1),
        r=(0, width),
    )
    rows = g.stage("rows", lambda y, b: row[y, b])
    histogram = g.stage("histogram", lambda b: lift(0, "i32"))
    g.update(
        "merge", histogram, lambda b, r: ([b], histogram[b] + rows[r, b]), r=(0, height)
    )
    cdf = g.stage("cdf", lambda b: histogram[b])
    g.update("scan", cdf, lambda r: ([r], cdf[r - 1] + histogram[r]), r=(1, 256))
    lift_by = g.stage(
        "lift_by",
        lambda y, x: (
            cdf[level[y, x].cast("index")].cast("f32")
            * (255 / (height * width).cast("f32"))
            - level[y, x].cast("f32")
        ),
    )
    even = g.stage(
        "even",
        lambda c, y, x: clamp(image[c, y, x].cast("f32") + lift_by[y, x], 0, 255).cast(
            "u8"
        ),
    )
    g.realize(even, [3, height, width])
    g.hand = {
        "even": "reorder y, x, c; unroll c; parallel y by 8; vectorize x by 32",
        "rows": "compute_root; vectorize b by native; parallel y by 4",
        "row": "compute_at @rows y; vectorize b by native",
        "count": "reorder r, y; unroll y",
        "bins": "compute_at @rows y; vectorize x by 32",
        "histogram": "compute_root; vectorize b by native",
        "merge": "reorder r, b; vectorize b by native",
    }
    return g


def conv_layer() -> Graph:
    n, h, w, channels = 5, 80, 100, 128
    g = Graph(
        "conv_layer",
        "A 3x3 convolution with bias and ReLU, channels last.",
        fastmath=True,
    )
    image = g.placeholder("input", "f32", [n, h + 2, w + 2, channels])
    kernel = g.placeholder("filter", "f32", [3, 3, channels, channels])
    bias = g.placeholder("bias", "f32", [channels])
    conv = g.stage("conv", lambda n, y, x, c: bias[c])
    g.update(
        "taps",
        conv,
        lambda n, y, x, c, ry, rx, k: (
            [n, y, x, c],
            conv[n, y, x, c] + kernel[ry, rx, k, c] * image[n, y + ry, x + rx, k],
        ),
        ry=(0, 3),
        rx=(0, 3),
        k=(0, channels),
    )
    relu = g.stage("relu", lambda n, y, x, c: maximum(conv[n, y, x, c], 0))
    g.realize(relu, [n, h, w, channels])
    registers = "vectorize c by 16; unroll c; unroll x"
    g.hand = {
        "relu": "split c into co, ci by 64; split x into xo, xi by 5; "
        "reorder co, n, y, xo, xi, ci; vectorize ci by 16; unroll ci; unroll xi; "
        "fuse n, y into t; parallel t",
        "conv": "compute_at @relu xo; " + registers,
        "taps": f"reorder n, ry, rx, k, y, x, c; {registers}; unroll k by 2",
    }
    return g


def matmul() -> Graph:
    size = 1024
    g = Graph(
        "matmul",
        "A single-precision matrix product with a packed right operand.",
        fastmath=True,
    )
    a, b = (
        g.placeholder("a", "f32", [size, size]),
        g.placeholder("b", "f32", [size, size]),
    )
    packed = g.stage("packed", lambda p, k, j: b[k, p * 64 + j])
    dot = g.stage("dot", lambda i, j: lift(0, "f32"))
    g.update(
        "terms",
        dot,
        lambda i, j, k: ([i, j], dot[i, j] + a[i, k] * packed[j // 64, k, j % 64]),
        k=(0, size),
    )
    product = g.stage("product", lambda i, j: dot[i, j])
    g.realize(product, [size, size])
    registers = "vectorize j by 16; unroll j; unroll i"
    g.hand = {
        "product": "tile j, i into jo, io, j, i by 64, 6; reorder i, j; "
        f"parallel jo; {registers}",
        "packed": "compute_at @product jo; vectorize j by 16; unroll j",
        "dot": f"compute_at @product io; {registers}",
        "terms": f"reorder k, i, j; {registers}; unroll k by 2",
    }
    return g


MAIN = {
    f.__name__: f
    for f in (
        blur,
        harris,
        unsharp,
        bilateral_grid,
        local_laplacian,
        nl_means,
        iir_blur,
        stencil_chain,
        equalize,
        conv_layer,
        matmul,
    )
}
