"""The data that pipelines run on, and the comparison of their results."""

import zlib
from pathlib import Path
from typing import Any

import numpy as np

from .pipeline import Graph, Placeholder

Array = Any  # NumPy's own type would need NumPy wherever mypy runs.

KINDS = {"f": "float", "i": "int", "u": "uint"}
DTYPES = {f"{k}{n}": f"{kind}{n}" for k, kind in KINDS.items() for n in (8, 16, 32, 64)}


def sample(node: Placeholder) -> Array:
    """Smooth waves plus noise, as in a photograph. Floats lie between 0 and 1."""
    random = np.random.default_rng(zlib.crc32(node.name.encode()))
    phase = sum(
        np.ix_(*(np.arange(n) * random.uniform(0.01, 0.05) for n in node.sizes))
    )
    unit = 0.5 + 0.35 * np.sin(phase) + random.uniform(-0.1, 0.1, tuple(node.sizes))
    dtype = DTYPES[node.type]
    return (unit if node.type[0] == "f" else unit * np.iinfo(dtype).max).astype(dtype)


def aligned(values: Array) -> Array:
    raw = np.empty(values.nbytes + 64, np.uint8)
    window = raw[-raw.ctypes.data % 64 :][: values.nbytes]
    copy = window.view(values.dtype).reshape(values.shape)
    copy[...] = values
    return copy


def save_inputs(graph: Graph, folder: Path) -> None:
    for node in graph.inputs:
        np.save(folder / f"{node.name}.npy", sample(node))


def load_arguments(graph: Graph, folder: Path) -> list[Array]:
    """The saved inputs, and then an output full of zeros."""
    inputs = [np.load(folder / f"{node.name}.npy") for node in graph.inputs]
    output = np.zeros(graph.output.sizes, DTYPES[graph.output.type])
    return [aligned(array) for array in (*inputs, output)]


def agree(got: Array, want: Array, fastmath: bool) -> bool:
    if not fastmath:
        return bool(np.array_equal(got, want))
    if want.dtype.kind == "f":
        slack = 1e-4 * np.abs(want).max()
    else:
        slack = 1 + np.iinfo(want.dtype).max // 10000
    close = np.isclose(got.astype(float), want.astype(float), rtol=1e-3, atol=slack)
    # A value that rounds the other way can fall into another bin or level.
    return bool(close.mean() > 0.999 and np.isfinite(got).all())
