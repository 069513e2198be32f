"""Loads a compiled network into each runtime, checks it, and times it."""

import ctypes
import os
import re
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from harness.arrays import Array, aligned
from harness.processes import Failure

# Of the largest value of a result.
TOLERANCE = 1e-4
SECONDS_PER_ROUND = 0.5

Run = Callable[[], list[Array]]


class Measurement(NamedTuple):
    seconds: float
    peak_bytes: int


def describe(array: Array) -> Any:
    """A memref descriptor, which keeps its array alive."""
    strides = [stride // array.itemsize for stride in array.strides]
    words = [0, array.ctypes.data, 0, *array.shape, *strides]
    descriptor: Any = (ctypes.c_int64 * len(words))(*words)
    descriptor.array = array
    return descriptor


def load_weft(file: Path, arguments: list[Array], expected: list[Array]) -> Run:
    entry = ctypes.CDLL(str(file))._mlir_ciface_model_run
    results = [aligned(np.full_like(result, np.nan)) for result in expected]
    descriptors = [describe(array) for array in arguments + results]

    def run() -> list[Array]:
        status = entry(*descriptors)
        if status != 0:
            raise Failure(f"the call gave the status {status}")
        return results

    return run


def load_onnx(file: Path, arguments: list[Array], _: list[Array]) -> Run:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = len(os.sched_getaffinity(0))
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(file, options)
    names = [node.name for node in session.get_inputs()]
    return lambda: session.run(None, dict(zip(names, arguments, strict=True)))


def load_iree(file: Path, arguments: list[Array], _: list[Array]) -> Run:
    from iree import runtime

    # By default it takes one thread of each core.
    runtime.flags.parse_flags(
        "--task_topology_cpu_ids=" + ",".join(map(str, os.sched_getaffinity(0)))
    )
    module = runtime.load_vm_flatbuffer_file(str(file), driver="local-task")

    def run() -> list[Array]:
        results = module.model(*arguments)
        return list(results) if isinstance(results, tuple) else [results]

    return run


def load_torch(file: Path, *_: list[Array]) -> Run:
    """No such file exists. Its stem is the model's name."""
    import torch

    from .export import prepare

    module, arguments = prepare(file.stem)[:2]
    warnings.filterwarnings("error", "Weft leaves")
    compiled = torch.compile(module, backend="weft", fullgraph=True)

    def run() -> list[Array]:
        results = compiled(*arguments)
        return list(results) if isinstance(results, tuple) else [results]

    return run


LOADERS: dict[str, Callable[[Path, list[Array], list[Array]], Run]] = {
    ".so": load_weft,
    ".onnx": load_onnx,
    ".vmfb": load_iree,
    ".torch": load_torch,
}


def measure(file: Path, folder: Path) -> Measurement:
    """`folder` has the arguments, and PyTorch's results."""
    arguments, expected = (
        [aligned(array) for array in np.load(folder / name).values()]
        for name in ("arguments.npz", "results.npz")
    )
    run = LOADERS[file.suffix](file, arguments, expected)

    def check() -> None:
        for got, want in zip(run(), expected, strict=True):
            error = np.abs(np.asarray(got) - want).max() / np.abs(want).max()
            if not error <= TOLERANCE:
                raise Failure(f"{file.name} differs from PyTorch by {error:.1e}")

    # The first call prepares the weights, and the later ones rely on that.
    check()
    times: list[float] = []
    while len(times) < 4 or sum(times) < SECONDS_PER_ROUND:
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    check()
    # Unlike `getrusage`, this leaves out the process before its `exec`.
    peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return Measurement(min(times), int(peak[0]) * 1024)
