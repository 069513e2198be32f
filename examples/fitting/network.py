"""Trains a small network to give the colour of a picture at each point."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import weft as w

from . import adam

WIDTH = 64


def layer(inputs: w.Tensor, weights: w.Tensor, bias: w.Tensor) -> w.Tensor:
    def unit(point: w.Tensor, j: w.Tensor) -> w.Tensor:
        total = w.sum(lambda k: inputs[point, k] * weights[k, j], k=weights.shape[0])
        return total + bias[j]

    return w.stage(unit, shape=(inputs.shape[0], weights.shape[1]))


def train(picture: Any, steps: int) -> Iterator[Any]:
    """Gives the network's picture before each step."""
    random = np.random.default_rng(0)
    sizes, scales = [2, WIDTH, WIDTH, 3], [12, 0.2, 0.02]
    weights = [
        w.Variable(random.normal(0, scale, sizes[n : n + 2]).astype(np.float32))
        for n, scale in enumerate(scales)
    ]
    biases = [w.Variable(np.zeros(size, np.float32)) for size in sizes[1:]]
    descend = adam(weights + biases)

    @w.function(fastmath=True)
    def step(points: w.Tensor, colours: w.Tensor, rate: w.Tensor) -> w.Tensor:
        first = w.sin(layer(points, weights[0], biases[0]))
        second = w.sin(layer(first, weights[1], biases[1]))
        guess = layer(second, weights[2], biases[2]) + 0.5
        descend(w.mean((guess - colours) ** 2), rate)
        return guess

    points = np.indices(picture.shape[:2]).reshape(2, -1).T / picture.shape[0] * 2 - 1
    points, colours = points.astype(np.float32, "C"), picture.reshape(-1, 3)
    for number in range(steps):
        rate = 0.02 * (1 - number / steps)
        yield step(points, colours, rate).reshape(picture.shape)
