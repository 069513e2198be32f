"""What several jobs are made of."""

from harness.pipeline import (
    Expr,
    Graph,
    Node,
    Placeholder,
    Stage,
    call,
    clamp,
    lerp,
    maximum,
    minimum,
)

H, W = 1080, 1920


def gray(g: Graph, type: str = "u8", name: str = "input") -> Placeholder:
    return g.placeholder(name, type, [H, W], dynamic=(0, 1))


def color(
    g: Graph, type: str = "u8", channels: int = 3, name: str = "input"
) -> Placeholder:
    return g.placeholder(name, type, [H, W, channels], dynamic=(0, 1))


def like(g: Graph, stage: Stage, image: Placeholder) -> Graph:
    g.realize(stage, [image.dim(axis) for axis in range(len(stage.dims))])
    return g


def to_byte(value: Expr) -> Expr:
    return clamp(value + 0.5, 0, 255).cast("u8")


def distance(a: Expr, b: Expr) -> Expr:
    return maximum(a, b) - minimum(a, b)


def inside(position: Expr, image: Placeholder, axis: int) -> Expr:
    return clamp(position, 0, image.dim(axis) - 1)


def bilinear(image: Placeholder, v: Expr, u: Expr, *rest: Expr) -> Expr:
    top, left = call("floor", v), call("floor", u)

    def at(down: int, right: int) -> Expr:
        y = inside(top.cast("index") + down, image, 0)
        x = inside(left.cast("index") + right, image, 1)
        return image[(y, x, *rest)].cast("f32")

    upper, lower = (lerp(at(k, 0), at(k, 1), u - left) for k in (0, 1))
    return lerp(upper, lower, v - top)


def sobel(source: Node, y: Expr, x: Expr, type: str) -> tuple[Expr, Expr]:
    """The derivatives down and across."""

    def p(j: int, i: int) -> Expr:
        return source[y + j, x + i].cast(type)

    down = p(1, -1) + p(1, 0) * 2 + p(1, 1) - p(-1, -1) - p(-1, 0) * 2 - p(-1, 1)
    across = p(-1, 1) + p(0, 1) * 2 + p(1, 1) - p(-1, -1) - p(0, -1) * 2 - p(1, -1)
    return down, across
