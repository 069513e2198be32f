"""Compares two libraries of layers.py, of which many threads call the first."""

import _ctypes
import ctypes
import math
import random
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

IMAGE = (ctypes.c_float * (3 * 13 * 21))(*random.choices(range(-3, 4), k=3 * 13 * 21))


def describe(array, *shape):
    address = ctypes.addressof(array)
    strides = [math.prod(shape[dim + 1 :]) for dim in range(len(shape))]
    return (ctypes.c_int64 * (3 + 2 * len(shape)))(
        address, address, 0, *shape, *strides
    )


def run(library, columns=37):
    result = (ctypes.c_float * 37)()
    status = library._mlir_ciface_layers_run(
        describe(IMAGE, 1, 3, 13, 21), describe(result, 1, columns)
    )
    return status, list(result)


def race(library, barrier):
    barrier.wait()
    return [run(library) for _ in range(3)]


expected = run(ctypes.CDLL(sys.argv[2]))
assert expected[0] == 0
assert any(expected[1])
for _ in range(5):
    library = ctypes.CDLL(sys.argv[1])
    # A run that fails leaves nothing half prepared.
    assert run(library, columns=36)[0] != 0
    with ThreadPoolExecutor(8) as pool:
        for results in pool.map(race, [library] * 8, [threading.Barrier(8)] * 8):
            assert results == [expected] * 3
    _ctypes.dlclose(library._handle)
