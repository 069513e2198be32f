"""Sharpens a `.npy` file with `weft-run --memory`, and copies it with `cp`."""

import math
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import weft as w

from .filters import blur_in_scipy, sharpen

CAP = "512M"
BAND = 256
# `ru_maxrss` would start at the size of this process, so a small one starts the tool.
MEASURE = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def measure(target: Path, *command: str | Path) -> tuple[float, int]:
    """The best of three times, and the greatest resident bytes."""
    times, peak = [], 0
    for _ in range(3):
        target.unlink(missing_ok=True)
        os.sync()
        start = time.perf_counter()
        peak = max(
            peak,
            int(subprocess.check_output(["python3", "-Sc", MEASURE, *command])) << 10,
        )
        times.append(time.perf_counter() - start)
    return min(times), peak


def check(source: Path, result: Path) -> None:
    image, got = (np.load(path, mmap_mode="r") for path in (source, result))
    assert got.shape == image.shape
    for top in range(0, len(image), BAND):
        first = max(top - 2, 0)
        band = np.array(image[first : top + BAND + 2])
        wanted = (2 * band - blur_in_scipy(band))[top - first :][:BAND]
        if not np.abs(got[top : top + BAND] - wanted).max() <= 1e-6:
            raise SystemExit(f"the result is wrong from row {top} on")


def report(gigabytes: float) -> None:
    print("| File | Weft | A pixel | Resident | `cp` | Weft over `cp` |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    tool = Path(w.__file__).parent / "bin/weft-run"
    for size in gigabytes / 10, gigabytes:
        side = math.isqrt(int(size * 2**30 / 4))
        with tempfile.TemporaryDirectory() as name:
            source, result, graph = (
                Path(name) / n for n in ("in.npy", "out.npy", "sharpen.mlir")
            )
            image = np.lib.format.open_memmap(source, "w+", np.float32, (side, side))
            random = np.random.default_rng(1)
            for top in range(0, side, BAND):
                random.random(dtype=np.float32, out=image[top : top + BAND])
            graph.write_text(sharpen.mlir(image[:BAND]))
            del image
            copying, _ = measure(result, "cp", "--reflink=never", source, result)
            bindings = f"--feed=image={source}", f"--fetch=result0={result}"
            seconds, peak = measure(result, tool, graph, *bindings, "--memory", CAP)
            check(source, result)
        print(
            f"| {size:g} GB | {seconds:.2f} s | {seconds / side**2 * 1e9:.2f} ns "
            f"| {peak >> 20} MB | {copying:.2f} s | {seconds / copying:.2f}x |",
            flush=True,
        )
