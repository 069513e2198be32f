"""Times one side of a program, in a process of its own."""

import ctypes
import functools
import importlib
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from harness.processes import run_c_compiler

from .options import PROGRAMS

Call = Callable[[], Any]


def make_arguments(name: str) -> tuple[Any, ...]:
    kind, shape, steps, _ = PROGRAMS[name]
    random = np.random.default_rng(1)
    if kind == "mandelbrot":
        real = np.linspace(-2.2, 1, shape[1], dtype=np.float32)
        return real, np.linspace(-0.9, 0.9, shape[0], dtype=np.float32), steps
    if kind == "edit_distance":
        return tuple(random.integers(4, size=(2, *shape), dtype=np.uint8))
    if kind == "lstm":
        return (random.random((shape[0], steps, shape[1]), np.float32),)
    # It is so hot that it does not decay to subnormal numbers.
    return random.random(shape, np.float32) * np.float32(1e30), steps


def bind_c(kind: str, folder: Path, first: Any, *others: Any) -> list[Call]:
    source, library = Path(__file__).with_name("plain.c"), folder / "plain.so"
    flags = "-O3", "-march=native", "-fopenmp", "-shared", "-fPIC"
    # A rounding decides where Mandelbrot's points escape.
    contract = f"-ffp-contract={'off' if kind == 'mandelbrot' else 'fast'}"
    run_c_compiler(*flags, contract, source, "-o", library)

    def call(function: str, *arguments: Any) -> Any:
        return getattr(ctypes.CDLL(str(library)), function)(
            *(
                a.ctypes if isinstance(a, np.ndarray) else ctypes.c_long(a)
                for a in arguments
            )
        )

    def stencil(threads: int) -> Any:
        grids = np.zeros((2 + (kind == "wave"), *np.add(first.shape, 2)), np.float32)
        inside = (slice(1, -1),) * first.ndim
        grids[(slice(None, None, 2), *inside)] = first
        extents = (0, *first.shape)[-3:]
        last = call("stencil", grids, *extents, *others, kind == "wave", threads)
        return grids[(last, *inside)]

    def mandelbrot() -> Any:
        counts = np.empty((others[0].size, first.size), np.int32)
        call("mandelbrot", first, others[0], counts, *counts.shape, others[1])
        return counts

    def gauss_seidel() -> Any:
        call("gaussSeidel", grid := first.copy(), *first.shape, *others)
        return grid

    if kind == "edit_distance":
        row = np.empty(first.size + 1, np.int32)
        return [lambda: call("editDistance", first, *others, row, first.size)]
    if kind in ("heat", "wave"):
        cores = len(os.sched_getaffinity(0))
        counts = {cores, 1 if first.size < 1 << 16 else cores}
        return [functools.partial(stencil, threads) for threads in counts]
    return [mandelbrot if kind == "mandelbrot" else gauss_seidel]


def bind_devito(kind: str, start: Any, steps: int) -> list[Call]:
    os.environ.update(DEVITO_LANGUAGE="openmp", DEVITO_LOGGING="ERROR")
    devito: Any = importlib.import_module("devito")
    grid = devito.Grid(start.shape, tuple(n - 1 for n in start.shape))
    order = 1 + (kind == "wave")
    u = devito.TimeFunction(name="u", grid=grid, time_order=order, space_order=2)
    next = u + 0.125 * u.laplace + (u - u.backward if kind == "wave" else 0)
    operator = devito.Operator(
        devito.Eq(u.forward, next, subdomain=grid.subdomains["domain"])
    )

    def call() -> Any:
        u.data[:order] = start
        operator.apply(time_m=order - 1, time_M=order - 2 + steps)
        return np.asarray(u.data[(order - 1 + steps) % (order + 1)])

    return [call]


def bind_tensorflow(folder: Path, sequences: Any) -> list[Call]:
    """Saves the model for Weft too."""
    os.environ["TF_CPP_MIN_LOG_LEVEL"] = "3"
    tf: Any = importlib.import_module("tensorflow")
    tf.keras.utils.set_random_seed(1)
    layer = tf.keras.layers.LSTM(sequences.shape[2], return_sequences=True)
    model = tf.keras.Sequential([tf.keras.Input(sequences.shape[1:]), layer])
    model.export(str(folder / "lstm"), verbose=False)
    given = tf.constant(sequences)
    return [
        functools.partial(tf.function(model, jit_compile=uses_xla), given)
        for uses_xla in (False, True)
    ]


def bind_weft(kind: str, is_tiled: bool, folder: Path, *arguments: Any) -> list[Call]:
    import weft

    from . import in_weft

    function: Any = (
        weft.load(folder / "lstm") if kind == "lstm" else getattr(in_weft, kind)
    )
    if not is_tiled:
        function = function.schedule(lambda s: s.tile_steps(1))
    return [functools.partial(function, *arguments)]


def time_side(name: str, side: str, folder: Path) -> float:
    """The best of its variants. Leaves its result in `folder`."""
    kind, arguments = PROGRAMS[name][0], make_arguments(name)
    if side == "c":
        calls = bind_c(kind, folder, *arguments)
    elif side == "devito":
        calls = bind_devito(kind, *arguments)
    elif side == "tensorflow":
        calls = bind_tensorflow(folder, *arguments)
    else:
        calls = bind_weft(kind, side == "weft", folder, *arguments)
    best = float("inf")
    for call in calls:
        np.save(folder / f"{side}.npy", call())
        runs, end = 0, time.perf_counter() + 1.5
        while (start := time.perf_counter()) < end or runs < 2:
            call()
            runs, best = runs + 1, min(best, time.perf_counter() - start)
    return best
