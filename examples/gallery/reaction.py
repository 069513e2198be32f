"""One step of Gray and Scott's two chemicals, which react and diffuse on a torus."""

import weft as w


def laplacian(field: w.Tensor) -> w.Tensor:
    p = w.pad(field, "wrap")
    return w.stage(
        lambda y, x: (
            p[y - 1, x] + p[y + 1, x] + p[y, x - 1] + p[y, x + 1] - 4 * p[y, x]
        ),
        shape=field.shape,
    )


@w.function
def reaction(u: w.Tensor, v: w.Tensor) -> tuple[w.Tensor, w.Tensor]:
    flow = u * v * v
    return (
        u + 0.16 * laplacian(u) - flow + 0.06 * (1 - u),
        v + 0.08 * laplacian(v) + flow - 0.122 * v,
    )
