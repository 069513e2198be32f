"""Runs the fuzzer's programs, and compares them with the CPU's answers."""

import ctypes
import json
import math
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from device import FOLDER, CheckError, Driver, Entry, View, count_bytes

BAD_ARGUMENT = 7
INFINITY = {"f16": 0x7C00, "bf16": 0x7F80, "f32": 0x7F800000, "f64": 0x7FF << 52}


def read_elements(data: bytes, element: str, fast_math: bool) -> list[int]:
    """The bits of each element, with -1 for any NaN. Fast math has one zero."""
    width = count_bytes(element)
    magnitude = (1 << 8 * width - 1) - 1
    numbers = (
        int.from_bytes(data[start : start + width], "little")
        for start in range(0, len(data), width)
    )
    if fast_math and element in INFINITY:
        numbers = (bits if bits & magnitude else 0 for bits in numbers)
    return [
        -1 if bits & magnitude > INFINITY.get(element, math.inf) else bits
        for bits in numbers
    ]


def check_run(
    driver: Driver, entry: Entry, run: dict[str, Any], on_device: bool
) -> bool:
    """Returns false if the CPU needs a tensor that is on the device."""
    memory = []

    def place(element: str, shape: tuple[int, ...], data: bytes = b"") -> View:
        size = math.prod(shape) * count_bytes(element)
        memory.append(ctypes.create_string_buffer(data, size + 1))
        return View(ctypes.addressof(memory[-1]), element, shape)

    feeds = [
        place(given["type"], tuple(given["shape"]), bytes.fromhex(given["hex"]))
        for given in (run["feeds"][feed.name] for feed in entry.feeds)
    ]
    status, shapes = entry.find_shapes(feeds)
    if status == 0:
        outputs = [
            place(output.element, shape)
            for output, shape in zip(entry.outputs, shapes, strict=True)
        ]
        moved = [
            (view, driver.allocate(view.size))
            for view in feeds + outputs
            if on_device and view.shape
        ]
        for view, address in moved:
            driver.copy(address, view.address, view.size)
        addresses = dict(moved)
        views = [
            View(addresses.get(view, view.address), view.element, view.shape)
            for view in feeds + outputs
        ]
        # The runs after the first go through CUDA graphs.
        with entry.use_stream(driver.stream) if on_device else nullcontext():
            status = entry.call(entry.describe(views))
        driver.call("cuStreamSynchronize", driver.stream)
        for view, address in moved:
            driver.copy(view.address, address, view.size)
            driver.free(address)
    if on_device and status == BAD_ARGUMENT:
        return False
    if status != run["status"]:
        entry.check(status)
        raise CheckError(f"status 0, but the CPU gives {run['status']}")
    if status:
        return True

    for output, view in zip(entry.outputs, outputs, strict=True):
        wanted = run["outputs"][output.name]
        if list(view.shape) != wanted["shape"]:
            raise CheckError(f"'{output.name}' has the shape {view.shape}")
        actual, expected = (
            read_elements(data, view.element, run["fast_math"])
            for data in (
                ctypes.string_at(view.address, view.size),
                bytes.fromhex(wanted["hex"]),
            )
        )
        for position, (got, want) in enumerate(zip(actual, expected, strict=True)):
            if got != want:
                raise CheckError(
                    f"element {position} of '{output.name}' has the {view.element} "
                    f"bits {got:#x}, but the CPU gives {want:#x}"
                )
    return True


def check_program(driver: Driver, library: Path) -> int:
    runs = json.loads(library.with_suffix(".json").read_text())
    with Entry(library) as entry:
        return sum(
            check_run(driver, entry, run, on_device)
            for run in runs
            for on_device in (False, True)
        )


def check_programs(driver: Driver, report: list[str]) -> int:
    libraries = sorted(FOLDER.glob("programs/*.so"))
    runs = failures = 0
    for library in libraries:
        try:
            runs += check_program(driver, library)
        except CheckError as error:
            report.append(f"- FAILED {library.stem}: {error}")
            failures += 1
    passed = len(libraries) - failures
    report.append(f"{passed} of {len(libraries)} programs agree, in {runs} runs.")
    return failures
