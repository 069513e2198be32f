"""Checks and times Weft's kernels on the first GPU. bench/gpu/bundle builds them."""

import ctypes
import math
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from ctypes import byref, c_float, c_int, c_int32, c_int64, c_size_t, c_void_p
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).resolve().parent
RUNS = 30
# Fast math lets the CPU and the GPU round differently.
TOLERANCE = 1e-4
ELEMENT_BYTES = {"ui16": 2, "f32": 4, "i64": 8}

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Workload:
    name: str
    element: str
    inputs: Sequence[Shape]
    output: Shape


WORKLOADS = [
    Workload("blur", "ui16", [(16384, 16384)], (16382, 16382)),
    Workload("harris", "f32", [(3, 8192, 8192)], (8188, 8188)),
    Workload("unsharp", "f32", [(3, 8192, 8192)], (3, 8192, 8192)),
    Workload("matmul", "f32", [(4096, 4096), (4096, 4096)], (4096, 4096)),
]


class WeftTensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("type", c_int),
        ("rank", c_int32),
        ("shape", ctypes.POINTER(c_int64)),
        ("strides", ctypes.POINTER(c_int64)),
    )


def type_code(element: str) -> int:
    header = (FOLDER / "support.h").read_text()
    return int(header.split(f"WEFT_{element.upper()} = ")[1].split(",")[0].split()[0])


def pitched(shape: Shape) -> Shape:
    """Rounds the rows up to 64 elements, as cudaMallocPitch would."""
    return (*shape[:-1], -(-shape[-1] // 64) * 64)


def describe(address: int, element: str, shape: Shape) -> WeftTensor:
    room = pitched(shape) if shape else ()
    strides = [math.prod(room[dim + 1 :]) for dim in range(len(shape))]
    numbers = c_int64 * len(shape)
    return WeftTensor(
        address, type_code(element), len(shape), numbers(*shape), numbers(*strides)
    )


def bind(library: str, name: str, tensors: Sequence[WeftTensor]) -> Callable[[], None]:
    function = getattr(ctypes.CDLL(str(FOLDER / f"{library}.so")), name)
    message = ctypes.create_string_buffer(4096)
    arguments = [byref(tensor) for tensor in tensors]

    def call() -> None:
        if function(*arguments, message) != 0:
            sys.exit(f"error: {library}: {message.value.decode()}")

    return call


class Driver:
    """The few calls of NVIDIA's driver that the benchmark makes itself."""

    def __init__(self) -> None:
        try:
            self.library = ctypes.CDLL("libcuda.so.1")
        except OSError as error:
            sys.exit(f"error: NVIDIA's driver cannot be loaded: {error}")
        device, context = c_int(), c_void_p()
        name = ctypes.create_string_buffer(256)
        self.call("cuInit", 0)
        self.call("cuDeviceGet", byref(device), 0)
        self.call("cuDeviceGetName", name, len(name), device)
        self.call("cuDevicePrimaryCtxRetain", byref(context), device)
        self.call("cuCtxSetCurrent", context)
        self.name = name.value.decode()

    def call(self, name: str, *arguments: Any) -> None:
        if status := getattr(self.library, name)(*arguments):
            sys.exit(f"error: {name} failed with CUDA error {status}")

    def allocate(self, size: int) -> int:
        address = ctypes.c_uint64()
        self.call("cuMemAlloc_v2", byref(address), c_size_t(size))
        return address.value

    def copy(self, target: int, source: int, size: int) -> None:
        self.call("cuMemcpy", c_void_p(target), c_void_p(source), c_size_t(size))
        self.call("cuCtxSynchronize")


class Array:
    """Zeroed elements on the host, and room for them on the GPU."""

    def __init__(self, driver: Driver, element: str, shape: Shape) -> None:
        self.element, self.shape = element, shape
        self.count = math.prod(pitched(shape))
        self.size = self.count * ELEMENT_BYTES[element]
        self.memory = ctypes.create_string_buffer(self.size)
        self.host = ctypes.addressof(self.memory)
        self.device = driver.allocate(self.size)

    def at(self, address: int) -> WeftTensor:
        return describe(address, self.element, self.shape)

    def flat(self) -> WeftTensor:
        return describe(self.host, self.element, (self.count,))


def fill(array: Array, seed: int) -> None:
    numbers = [c_int64(array.count), c_int64(seed << 40)]
    scalars = [describe(ctypes.addressof(number), "i64", ()) for number in numbers]
    bind("support", f"weft_support_fill_{array.element}", [*scalars, array.flat()])()


def check(name: str, actual: Array, expected: Array) -> None:
    if actual.element == "f32":
        error = c_float()
        result = describe(ctypes.addressof(error), "f32", ())
        tensors = [actual.flat(), expected.flat(), result]
        bind("support", "weft_support_compare", tensors)()
        if not error.value <= TOLERANCE:
            sys.exit(f"error: {name} is off by {error.value:g} of its largest value")
    elif actual.memory.raw != expected.memory.raw:
        sys.exit(f"error: {name} differs from its reference")


def measure(run: Callable[[], object]) -> float:
    """The median seconds of a call that waits for the GPU."""
    times = []
    for _ in range(2 * RUNS):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return statistics.median(times[RUNS:])


def measure_cublas(size: int) -> float | None:
    try:
        torch = import_module("torch")
    except ImportError:
        return None
    if not torch.cuda.is_available():
        return None
    torch.backends.cuda.matmul.allow_tf32 = False
    a, b, out = (torch.rand(size, size, device="cuda") + 0.5 for _ in range(3))
    return measure(lambda: (torch.mm(a, b, out=out), torch.cuda.synchronize()))


def measure_copy(driver: Driver, traffic: int) -> float:
    """A copy reads half of `traffic` bytes, and writes half."""
    source, target = driver.allocate(traffic // 2), driver.allocate(traffic // 2)
    seconds = measure(lambda: driver.copy(target, source, traffic // 2))
    for address in source, target:
        driver.call("cuMemFree_v2", c_void_p(address))
    return seconds


def benchmark(driver: Driver, work: Workload) -> list[str]:
    inputs = [Array(driver, work.element, shape) for shape in work.inputs]
    expected = Array(driver, work.element, work.output)
    for seed, array in enumerate(inputs):
        fill(array, seed)
    for array in inputs:
        driver.copy(array.device, array.host, array.size)

    entry = f"weft_{work.name}_run"
    on_host = [array.at(array.host) for array in (*inputs, expected)]
    bind(f"{work.name}-reference", entry, on_host)()
    times = {}
    for schedule in "gpu", "auto":
        actual = Array(driver, work.element, work.output)
        on_device = [array.at(array.device) for array in (*inputs, actual)]
        driver.copy(actual.device, actual.host, actual.size)
        run = bind(f"{work.name}-{schedule}", entry, on_device)
        run()
        driver.copy(actual.host, actual.device, actual.size)
        check(f"{work.name} under {schedule}", actual, expected)
        times[schedule] = measure(run)
        driver.call("cuMemFree_v2", c_void_p(actual.device))

    peer: float | None
    if work.name == "matmul":
        amount, unit = 2 * work.output[0] ** 3 / 1e12, "TFLOP/s"
        peer_name, peer = "cuBLAS", measure_cublas(work.output[0])
    else:
        traffic = sum(array.size for array in (*inputs, expected))
        amount, unit = traffic / 1e9, "GB/s"
        peer_name, peer = "copy", measure_copy(driver, traffic)
    for array in *inputs, expected:
        driver.call("cuMemFree_v2", c_void_p(array.device))
    return [
        f"| {work.name} | `{schedule}` | {seconds * 1e3:.3f} "
        f"| {amount / seconds:.1f} {unit} | {peer_name} | "
        + (f"{peer * 1e3:.3f} | {peer / seconds:.0%} |" if peer else "no PyTorch | - |")
        for schedule, seconds in times.items()
    ]


def main() -> None:
    names = [work.name for work in WORKLOADS]
    if unknown := set(sys.argv[1:]) - set(names):
        sys.exit(f"error: no workload {min(unknown)}; name any of {', '.join(names)}")
    driver = Driver()
    print(f"{driver.name}\n")
    print(
        "| Pipeline | Schedule | Weft, ms | Rate | Peer | Peer, ms | Of the peer's speed |"
    )
    print("| --- | --- | ---: | ---: | --- | ---: | ---: |")
    for work in WORKLOADS:
        if work.name in (sys.argv[1:] or names):
            print(*benchmark(driver, work), sep="\n", flush=True)


if __name__ == "__main__":
    main()
