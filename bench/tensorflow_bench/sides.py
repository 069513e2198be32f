"""Gives each side a process, so that no idle thread of one slows another."""

import os
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import TypeVar

from .measure import Measurement, Model

T = TypeVar("T")
# By the model's name and the use of XLA, a measurement for each setting.
Rivals = dict[tuple[str, bool], list[Measurement]]


def isolated(function: Callable[..., T], *arguments: object) -> T:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def run_tensorflow(threads: int, one_dnn: bool) -> tuple[list[Model], Rivals]:
    # TensorFlow reads these as it is imported.
    os.environ["TF_CPP_MIN_LOG_LEVEL"] = "2"
    os.environ["TF_ENABLE_ONEDNN_OPTS"] = str(int(one_dnn))
    # Without this, a session that asks for XLA does not get it on the CPU.
    os.environ["TF_XLA_FLAGS"] = "--tf_xla_cpu_global_jit"
    from . import in_tensorflow

    models = in_tensorflow.build_models()
    return models, {
        (model.name, xla): [
            in_tensorflow.run(model, threads, xla, op_threads)
            for op_threads in (threads, -1)
        ]
        for model in models
        # XLA replaces the kernels that oneDNN would supply.
        for xla in ((False,) if one_dnn else (False, True))
    }


def measure_tensorflow(threads: int) -> tuple[list[Model], Rivals]:
    rivals: Rivals = defaultdict(list)
    for one_dnn in False, True:
        models, measured = isolated(run_tensorflow, threads, one_dnn)
        for key, measurements in measured.items():
            rivals[key] += measurements
    return models, rivals
