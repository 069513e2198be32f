"""How many of 48 steps each point stays near the origin."""

import numpy as np
import weft as w


@w.function
def mandelbrot(height: w.Tensor, width: w.Tensor) -> w.Tensor:
    @w.stage(shape=(height, width))
    def steps(y: w.Tensor, x: w.Tensor) -> w.Tensor:
        a = re = x.astype(np.float32) * (2.8 / width) - 2.1
        b = im = y.astype(np.float32) * (2.8 / height) - 1.4
        count = w.asarray(np.int32(0))
        for _ in range(48):
            count += re * re + im * im < 4
            re, im = re * re - im * im + a, 2 * re * im + b
        return count

    return steps
