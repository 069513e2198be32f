"""Provokes the runtime's errors. A good call must work after each."""

import ctypes
import os
import subprocess
import sys

from device import FOLDER, Driver, Entry, View

LENGTH = 1 << 20


def double(entry: Entry, copies: int = 1, source: int | None = None) -> int:
    count = ctypes.c_int64(copies)
    values, results = (ctypes.c_float * LENGTH)(), (ctypes.c_float * LENGTH)()
    values[-1] = 21
    views = [
        View(ctypes.addressof(count), "i64", ()),
        View(source or ctypes.addressof(values), "f32", (LENGTH,)),
        View(ctypes.addressof(results), "f32", (LENGTH,)),
    ]
    status = entry.call(entry.describe(views))
    return status or (0 if results[-1] == 42 else -1)


def double_in(entry: Entry, stream: ctypes.c_void_p, device: int = 0) -> int:
    with entry.use_stream(stream, device):
        return double(entry)


def double_captured(driver: Driver, entry: Entry) -> int:
    graph, relaxed = ctypes.c_void_p(), 2
    driver.call("cuStreamBeginCapture_v2", driver.stream, relaxed)
    status = double_in(entry, driver.stream)
    driver.call("cuStreamEndCapture", driver.stream, ctypes.byref(graph))
    driver.call("cuGraphDestroy", graph)
    return status


def check_errors(driver: Driver, report: list[str]) -> int:
    address = driver.allocate(4 * LENGTH)
    blind = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    child = subprocess.run([sys.executable, __file__], env=blind, check=False)
    with (
        Entry(FOLDER / "errors-auto.so") as auto,
        Entry(FOLDER / "errors-host.so") as host,
        Entry(FOLDER / "errors-foreign.so") as foreign,
    ):
        checks = [
            ("No device", child.returncode, 9),
            ("A read out of bounds", double(auto, copies=0), 2),
            ("A full memory", double(auto, copies=1 << 18), 11),
            ("Kernels for another chip", double(foreign), 10),
            ("A device that is not there", double_in(auto, driver.stream, 63), 9),
            ("A stream that is being captured", double_captured(driver, auto), 7),
            ("A good call in a stream", double_in(auto, driver.stream), 0),
            ("Device memory for the CPU", double(host, source=address), 7),
            ("A good call without kernels", double(host), 0),
            ("A good call", double(auto), 0),
        ]
    driver.free(address)
    for name, status, wanted in checks:
        verdict = "" if status == wanted else f", FAILED: expected {wanted}"
        report.append(f"- {name}: status {status}{verdict}")
    return sum(status != wanted for _, status, wanted in checks)


if __name__ == "__main__":
    sys.exit(double(Entry(FOLDER / "errors-auto.so")))
