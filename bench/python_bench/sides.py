"""Times one form of a program of the gallery, in a process of its own."""

import functools
import time
import timeit
from typing import Any

import gallery
import numpy as np
from harness.arrays import sample
from harness.pipeline import Placeholder
from harness.processes import Failure

from . import with_arrays

SHAPE = 1080, 1920, 3


def bind_jax(name: str, arguments: tuple[Any, ...]) -> Any:
    import jax

    static = [n for n, a in enumerate(arguments) if type(a) is int]
    compiled = jax.jit(with_arrays.find(name, jax.numpy), static_argnums=static)
    resident = [a if np.isscalar(a) else jax.device_put(a) for a in arguments]
    return lambda: jax.block_until_ready(compiled(*resident))


def time_gallery(name: str, side: str) -> float:
    photo = sample(Placeholder("photo", "u8", list(SHAPE), SHAPE))
    arguments = gallery.make_arguments(photo)[name]
    if side == "jax":
        call = bind_jax(name, arguments)
    elif side == "numba":
        from . import with_loops

        call = functools.partial(getattr(with_loops, name), *arguments)
    else:
        call = functools.partial(gallery.find(name), *arguments)
    result, times = call(), list[float]()
    end = time.perf_counter() + 0.5
    while len(times) < 3 or time.perf_counter() < end:
        times.append(timeit.timeit(call, number=1))
    if not with_arrays.agree(result, gallery.find(name)(*arguments)):
        raise Failure(f"{side} and Weft differ on {name}")
    return min(times)
