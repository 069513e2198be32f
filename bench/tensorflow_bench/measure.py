"""What both sides run, and how it is timed."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

BATCH = 32
CLASSES = 10
STEPS_CHECKED = 3
WARM_UP_SECONDS = 0.1
TIMED_SECONDS = 0.3

Array = Any
Call = Callable[..., list[Array]]
# Turns the names of feeds and fetches into a function of the feeds' values.
Prepare = Callable[[list[str], list[str]], Call]


@dataclass
class Model:
    """A GraphDef with the nodes x, labels, init, train, loss and probabilities."""

    name: str
    graph: bytes
    input_shape: tuple[int, ...]


@dataclass
class Measurement:
    seconds: dict[str, float]
    # The first losses, and the predictions after them.
    results: Array


def median_seconds(call: Call, *feeds: Array) -> float:
    def sample(duration: float) -> list[float]:
        samples: list[float] = []
        end = time.perf_counter() + duration
        while (start := time.perf_counter()) < end or len(samples) < 5:
            call(*feeds)
            samples.append(time.perf_counter() - start)
        return samples

    sample(WARM_UP_SECONDS)
    return statistics.median(sample(TIMED_SECONDS))


def measure(model: Model, prepare: Prepare) -> Measurement:
    random = np.random.default_rng(0)
    x = random.random((BATCH, *model.input_shape), np.float32)
    labels = np.eye(CLASSES, dtype=np.float32)[random.integers(CLASSES, size=BATCH)]

    prepare([], ["init"])()
    train = prepare(["x", "labels"], ["loss", "train"])
    infer = prepare(["x"], ["probabilities"])
    losses = [train(x, labels)[0] for _ in range(STEPS_CHECKED)]
    results = np.append(losses, infer(x)[0])
    seconds = {
        "training step": median_seconds(train, x, labels),
        "inference": median_seconds(infer, x),
    }
    return Measurement(seconds, results)
