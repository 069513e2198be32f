"""Gives each side a process, so that no idle thread of one slows another."""

import os
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import TypeVar

from . import in_weft
from .measure import Measurement, Model

ROUNDS = 2

T = TypeVar("T")
# By the model's name, the use of XLA and that of a callable, a measurement for
# each setting.
Rivals = dict[tuple[str, bool, bool], list[Measurement]]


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
        (model.name, xla, as_callable): [
            in_tensorflow.run(model, threads, xla, op_threads, as_callable)
            for op_threads in (threads, -1)
        ]
        for model in models
        # XLA replaces the kernels that oneDNN would supply.
        for xla in ((False,) if one_dnn else (False, True))
        for as_callable in (False, True)
    }


def measure_all(
    threads: int, library: Path
) -> tuple[list[Model], dict[str, list[Measurement]], Rivals]:
    """The sides take turns, as the machine's speed drifts."""
    rivals: Rivals = defaultdict(list)
    own = defaultdict(list)
    for one_dnn in (False, True) * ROUNDS:
        models, measured = isolated(run_tensorflow, threads, one_dnn)
        for key, measurements in measured.items():
            rivals[key] += measurements
        for model in models * 2:
            own[model.name].append(isolated(in_weft.run, model, threads, library))
    return models, own, rivals
