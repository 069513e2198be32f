"""Calls Weft's code, Halide's and the BLAS the same way, and times the calls."""

import ctypes
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from .arrays import Array, load_arguments
from .options import CPUS, Options
from .pipeline import Graph
from .processes import Failure, isolated

LEAST_CALLS = 4
LEAST_SECONDS = 0.3

Call = Callable[[], int]  # Returns a status, which is 0 for success.


def element_strides(array: Array) -> list[int]:
    return [stride // array.itemsize for stride in array.strides]


@dataclass
class WeftLibrary:
    path: Path

    def bind(self, graph: Graph, arrays: list[Array]) -> Call:
        function = ctypes.CDLL(str(self.path))[f"_mlir_ciface_{graph.name}_run"]
        memrefs = []
        for a in arrays:
            fields = a.ctypes.data, a.ctypes.data, 0, *a.shape, *element_strides(a)
            memrefs.append((ctypes.c_int64 * len(fields))(*fields))
        return lambda: int(function(*memrefs))


class HalideBuffer(ctypes.Structure):
    _fields_ = (
        ("device", ctypes.c_uint64),
        ("device_interface", ctypes.c_void_p),
        ("host", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        ("type", ctypes.c_uint32),
        ("rank", ctypes.c_int32),
        ("dims", ctypes.POINTER(ctypes.c_int32)),
        ("padding", ctypes.c_void_p),
    )


class HalideArgument(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("kind", ctypes.c_int32),
        ("rank", ctypes.c_int32),
        ("type", ctypes.c_uint32),
        ("estimates", ctypes.c_void_p * 5),
    )


class HalideMetadata(ctypes.Structure):
    _fields_ = (
        ("version", ctypes.c_int32),
        ("count", ctypes.c_int32),
        ("arguments", ctypes.POINTER(HalideArgument)),
    )


@dataclass
class HalideLibrary:
    path: Path

    def bind(self, graph: Graph, arrays: list[Array]) -> Call:
        code = ctypes.CDLL(str(self.path))
        # The encoding of a type differs between releases, so ask the library.
        code.pipeline_metadata.restype = ctypes.POINTER(HalideMetadata)
        declared = code.pipeline_metadata().contents.arguments
        buffers = []
        for k, a in enumerate(arrays):
            axes = zip(a.shape[::-1], element_strides(a)[::-1], strict=True)
            fields = [v for extent, stride in axes for v in (0, extent, stride, 0)]
            dims = (ctypes.c_int32 * len(fields))(*fields)
            buffer = HalideBuffer(
                host=a.ctypes.data, type=declared[k].type, rank=a.ndim, dims=dims
            )
            buffers.append(ctypes.pointer(buffer))
        function = code.pipeline
        return lambda: int(function(*buffers))


class Blas:
    """The matrix product of NumPy's wheel."""

    def bind(self, graph: Graph, arrays: list[Array]) -> Call:
        a, b, out = arrays

        def multiply() -> int:
            np.matmul(a, b, out=out)
            return 0

        return multiply


class Contestant(Protocol):
    def bind(self, graph: Graph, arrays: list[Array]) -> Call: ...


def time_here(
    contestant: Contestant, graph: Graph, inputs: Path
) -> tuple[float, Array]:
    arrays = load_arguments(graph, inputs)
    call = contestant.bind(graph, arrays)
    times: list[float] = []
    deadline = time.perf_counter() + LEAST_SECONDS
    while len(times) < LEAST_CALLS or time.perf_counter() < deadline:
        start = time.perf_counter()
        status = call()
        times.append(time.perf_counter() - start)
        if status != 0:
            raise Failure(f"returned status {status}")
    return min(times), arrays[-1]


def best_time(
    contestant: Contestant, graph: Graph, inputs: Path, options: Options
) -> tuple[float, Array]:
    """The seconds of the fastest call in a new process, and the result."""
    threads = str(options.threads)
    os.environ["OMP_NUM_THREADS"] = os.environ["HL_NUM_THREADS"] = threads
    # Inherited settings could hold OpenBLAS to an older processor's kernels.
    for name in [name for name in os.environ if name.startswith("OPENBLAS_")]:
        del os.environ[name]
    # Importing NumPy starts OpenBLAS's threads, which would spin beside the others.
    os.environ["OPENBLAS_NUM_THREADS"] = (
        threads if isinstance(contestant, Blas) else "1"
    )
    if options.cpu:
        os.environ["OPENBLAS_CORETYPE"] = CPUS[options.cpu].openblas_core
    return isolated(time_here, contestant, graph, inputs)
