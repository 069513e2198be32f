"""Calls NVIDIA's driver and Weft's libraries, with nothing but ctypes."""

import _ctypes
import ctypes
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from ctypes import byref, c_int, c_int32, c_int64, c_size_t, c_void_p
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from workloads import Shape

# What run.py unpacks the archive into.
FOLDER = Path(__file__).resolve().parent / "data"


class CheckError(Exception):
    """A check has failed."""


class Driver:
    def __init__(self) -> None:
        self.library = ctypes.CDLL("libcuda.so.1")
        device, context, version = c_int(), c_void_p(), c_int()
        name = ctypes.create_string_buffer(256)
        self.call("cuInit", 0)
        self.call("cuDeviceGet", byref(device), 0)
        self.call("cuDeviceGetName", name, len(name), device)
        self.call("cuDriverGetVersion", byref(version))
        self.call("cuDevicePrimaryCtxRetain", byref(context), device)
        self.call("cuCtxSetCurrent", context)
        # It does not wait for the default stream, and so hides no wrong order.
        self.stream = c_void_p()
        self.call("cuStreamCreate", byref(self.stream), 1)
        self.name = f"{name.value.decode()}, CUDA {version.value / 1000:.1f}"

    def call(self, name: str, *arguments: Any) -> None:
        if status := getattr(self.library, name)(*arguments):
            raise CheckError(f"{name} failed with CUDA error {status}")

    def allocate(self, size: int) -> int:
        address = ctypes.c_uint64()
        self.call("cuMemAlloc_v2", byref(address), c_size_t(max(size, 1)))
        return address.value

    def free(self, address: int) -> None:
        self.call("cuMemFree_v2", c_void_p(address))

    def copy(self, target: int, source: int, size: int) -> None:
        self.call("cuMemcpy", c_void_p(target), c_void_p(source), c_size_t(size))
        self.call("cuCtxSynchronize")

    def clear(self, address: int, size: int) -> None:
        self.call("cuMemsetD8_v2", c_void_p(address), 0, c_size_t(size))


def count_bytes(element: str) -> int:
    return -(-int(re.sub(r"\D", "", element)) // 8)


@dataclass(frozen=True)
class View:
    """A tensor in either memory. Its rows are a multiple of `align` apart."""

    address: int
    element: str
    shape: Shape
    align: int = 1

    @property
    def room(self) -> Shape:
        rows = [-(-last // self.align) * self.align for last in self.shape[-1:]]
        return (*self.shape[:-1], *rows)

    @property
    def size(self) -> int:
        return math.prod(self.room) * count_bytes(self.element)


class WeftTensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("type", c_int),
        ("rank", c_int32),
        ("shape", ctypes.POINTER(c_int64)),
        ("strides", ctypes.POINTER(c_int64)),
    )


class WeftStream(ctypes.Structure):
    _fields_ = (("device", c_int32), ("handle", c_void_p))


@dataclass(frozen=True)
class Parameter:
    name: str
    element: str
    # An open extent is -1.
    shape: Shape


class Entry:
    """One entry of a library, as its header describes it."""

    def __init__(self, library: Path, name: str = "run") -> None:
        header = library.with_suffix(".h").read_text()
        self.codes = dict(re.findall(r"WEFT_(\w+) = (\d+)", header))
        part = header.split(f'// Runs the entry "{name}".')[1]
        comments, declaration = part.split("weft_status ", 2)[:2]
        self.symbol = declaration.split("(")[0]
        self.feeds, self.outputs = (
            [
                Parameter(
                    node,
                    element.lower(),
                    tuple(map(int, re.findall(r"-?\d+", shape.replace("any", "-1")))),
                )
                for node, element, shape in re.findall(
                    rf'{prefix}_\w+: "(.*)", WEFT_(\w+) \[(.*)\]', comments
                )
            ]
            for prefix in ("feed", "fetch")
        )
        self.library = ctypes.CDLL(str(library))
        self.message = ctypes.create_string_buffer(1024)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Gives back the library's device memory."""
        _ctypes.dlclose(self.library._handle)

    @contextmanager
    def use_stream(self, handle: c_void_p, device: int = 0) -> Iterator[None]:
        use = self.library[self.symbol.removesuffix("run") + "use_stream"]
        use(byref(WeftStream(device, handle)))
        try:
            yield
        finally:
            use(None)

    def describe(self, views: Sequence[View]) -> list[Any]:
        def describe(view: View) -> WeftTensor:
            rank = len(view.shape)
            strides = [math.prod(view.room[dim + 1 :]) for dim in range(rank)]
            numbers = c_int64 * rank
            code = int(self.codes[view.element.upper()])
            return WeftTensor(
                view.address, code, rank, numbers(*view.shape), numbers(*strides)
            )

        return [byref(describe(view)) for view in views]

    def call(self, arguments: Sequence[Any], suffix: str = "") -> int:
        return int(self.library[self.symbol + suffix](*arguments, self.message))

    def check(self, status: int) -> None:
        if status:
            raise CheckError(f"status {status}: {self.message.value.decode()}")

    def run(self, views: Sequence[View]) -> None:
        self.check(self.call(self.describe(views)))

    def find_shapes(self, feeds: Sequence[View]) -> tuple[int, list[Shape]]:
        shapes = [(c_int64 * len(output.shape))() for output in self.outputs]
        arguments = [*self.describe(feeds), *filter(len, shapes)]
        return self.call(arguments, "_shapes"), [tuple(shape) for shape in shapes]
