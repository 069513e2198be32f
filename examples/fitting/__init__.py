"""Two programs that learn by gradient descent."""

from collections.abc import Callable, Sequence

import numpy as np
import weft as w


def adam(variables: Sequence[w.Variable]) -> Callable[[w.Tensor, w.Tensor], None]:
    """Kingma and Ba's optimizer. The result takes one step within a function."""
    steps = w.Variable(np.float32(0))
    moments = [
        [w.Variable(np.zeros(v.shape, v.dtype)) for _ in range(2)] for v in variables
    ]

    def descend(loss: w.Tensor, rate: w.Tensor) -> None:
        steps.assign(steps + 1)
        slopes = w.grad(loss, variables)
        for variable, slope, (mean, square) in zip(
            variables, slopes, moments, strict=True
        ):
            mean.assign(0.9 * mean + 0.1 * slope)
            square.assign(0.99 * square + 0.01 * slope * slope)
            size = w.sqrt(square / (1 - 0.99**steps)) + 1e-12
            variable.assign(variable - rate * mean / (1 - 0.9**steps) / size)

    return descend
