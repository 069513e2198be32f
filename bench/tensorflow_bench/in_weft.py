"""Runs a model through Weft's C API."""

import ctypes as c
from functools import partial
from pathlib import Path

import numpy as np

from .measure import Array, Call, Measurement, Model, measure

DL_CPU = 1
DL_FLOAT = 2


class Tensor(c.Structure):
    _fields_ = (
        ("data", c.c_void_p),
        ("device_type", c.c_int32),
        ("device_id", c.c_int32),
        ("ndim", c.c_int32),
        ("code", c.c_uint8),
        ("bits", c.c_uint8),
        ("lanes", c.c_uint16),
        ("shape", c.POINTER(c.c_int64)),
        ("strides", c.c_void_p),
        ("byte_offset", c.c_uint64),
    )


class ManagedTensor(c.Structure):
    _fields_ = (
        ("tensor", Tensor),
        ("context", c.c_void_p),
        ("deleter", c.CFUNCTYPE(None, c.c_void_p)),
    )


class Feed(c.Structure):
    _fields_ = (("name", c.c_char_p), ("value", c.POINTER(Tensor)))


class Options(c.Structure):
    _fields_ = (
        ("size", c.c_size_t),
        ("graph", c.c_char_p),
        ("schedule", c.c_char_p),
        ("cpu", c.c_char_p),
        ("threads", c.c_uint32),
        ("opt_level", c.c_uint32),
        ("strict", c.c_bool),
        ("explain", c.c_bool),
        ("on_message", c.c_void_p),
        ("user_data", c.c_void_p),
        ("target", c.c_char_p),
        ("chip", c.c_char_p),
    )


def call(library: c.CDLL, name: str, *arguments: object) -> None:
    function = getattr(library, name)
    function.restype = c.c_void_p
    if error := function(*arguments):
        library.weftErrorGetMessage.restype = c.c_char_p
        raise RuntimeError(library.weftErrorGetMessage(c.c_void_p(error)).decode())


def take(result: ManagedTensor) -> Array:
    """Copies a result of floats, and frees it."""
    tensor = result.tensor
    array = np.empty(tensor.shape[: tensor.ndim] if tensor.ndim else (), np.float32)
    c.memmove(array.ctypes.data, tensor.data, array.nbytes)
    result.deleter(c.addressof(result))
    return array


def prepare(
    library: c.CDLL, session: c.c_void_p, feeds: list[str], fetches: list[str]
) -> Call:
    """The function takes dense arrays of floats."""
    tensors = [
        Tensor(device_type=DL_CPU, code=DL_FLOAT, bits=32, lanes=1) for _ in feeds
    ]
    pairs = (Feed * len(feeds))(
        *(Feed(name.encode(), c.pointer(t)) for name, t in zip(feeds, tensors))
    )
    names = (c.c_char_p * len(fetches))(*(name.encode() for name in fetches))
    results = (c.POINTER(ManagedTensor) * len(fetches))()
    arguments = pairs, c.c_size_t(len(pairs)), names, c.c_size_t(len(names)), results

    def run_once(*values: Array) -> list[Array]:
        for tensor, value in zip(tensors, values):
            tensor.data, tensor.ndim = value.ctypes.data, value.ndim
            tensor.shape = (c.c_int64 * value.ndim)(*value.shape)
        call(library, "weftSessionRun", session, *arguments)
        return [take(result.contents) for result in results if result]

    return run_once


def run(model: Model, threads: int, path: Path) -> Measurement:
    library = c.CDLL(str(path))
    options = Options(size=c.sizeof(Options), threads=threads)
    graph, session = c.c_void_p(), c.c_void_p()
    source = model.graph, c.c_size_t(len(model.graph)), b"model.pb"
    call(
        library, "weftGraphCreateFromBuffer", *source, c.byref(options), c.byref(graph)
    )
    call(library, "weftSessionCreate", graph, c.byref(session))
    measurement = measure(model, partial(prepare, library, session))
    library.weftSessionDestroy(session)
    library.weftGraphDestroy(graph)
    return measurement
