"""Checks each schedule of a workload against the CPU, and times it and a peer."""

import ctypes
import math
import statistics
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from importlib import import_module, util
from pathlib import Path
from typing import Any

from device import FOLDER, CheckError, Driver, Entry, View
from workloads import Shape, Workload

RUNS = 30


def measure(run: Callable[[], object]) -> float:
    """The median seconds of a call that waits for the GPU."""
    times: list[float] = []
    while len(times) < 2 * RUNS and (len(times) < 4 or sum(times) < 0.1):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return statistics.median(times[len(times) // 2 :])


def measure_torch(work: Workload, shapes: Sequence[Shape]) -> tuple[str, float]:
    """Returns the peer's name too."""
    torch = import_module("torch")
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.benchmark = True
    torch.set_grad_enabled(False)
    layers = torch.nn.functional
    peers: dict[str, Any] = {
        "matmul": torch.mm,
        "matmul_i8": lambda a, b: torch._int_mm(a, b.T),
        "conv_layer": lambda *feeds: layers.conv2d(*feeds).relu_(),
        "attention": layers.scaled_dot_product_attention,
        **import_module("modules").MODULES,
    }
    peer = peers[work.name]
    dtype = torch.int8 if work.name == "matmul_i8" else getattr(peer, "dtype", None)
    feeds = [torch.rand(shape, device="cuda").to(dtype) for shape in shapes]
    if work.name == "conv_layer":
        feeds[:2] = feeds[0].permute(0, 3, 1, 2), feeds[1].permute(3, 2, 0, 1).clone()
    if work.is_network:
        # Otherwise each replay of its CUDA graph would copy the weights.
        for feed in feeds:
            torch._dynamo.mark_static_address(feed)
        peer = torch.compile(peer.__call__, mode="reduce-overhead", dynamic=False)
    for _ in range(3):
        peer(*feeds)
    seconds = measure(lambda: (peer(*feeds), torch.cuda.synchronize()))
    return "`torch.compile`" if work.is_network else "PyTorch", seconds


def measure_copy(driver: Driver, traffic: int) -> float:
    """A copy reads half of `traffic` bytes, and writes half."""
    source, target = driver.allocate(traffic // 2), driver.allocate(traffic // 2)
    seconds = measure(lambda: driver.copy(target, source, traffic // 2))
    driver.free(source)
    driver.free(target)
    return seconds


def flatten(view: View) -> View:
    return View(view.address, view.element, (math.prod(view.room),))


def fill(view: View, seed: int, least: float, greatest: float) -> None:
    numbers: dict[str, ctypes.c_int64 | ctypes.c_float] = {
        "count": ctypes.c_int64(math.prod(view.room)),
        "seed": ctypes.c_int64(seed << 40),
        "least": ctypes.c_float(least),
        "width": ctypes.c_float(greatest - least),
    }
    entry = Entry(FOLDER / "support.so", f"fill_{view.element}")
    scalars = [
        View(ctypes.addressof(numbers[f.name]), f.element, ()) for f in entry.feeds
    ]
    entry.run([*scalars, flatten(view)])


def choose_range(work: Workload, position: int, shape: Shape) -> tuple[float, float]:
    if not work.is_module:
        # No ratio of these is ill-conditioned.
        return 0.25, 0.75
    # Such weights keep the size of a layer's values, and biases hide none of them.
    terms = math.prod(shape[1:]) if len(shape) > 1 else 10000
    bound = math.sqrt(6 / terms) if position else 1
    return -bound, bound


def find_error(actual: View, expected: View) -> float:
    """The largest difference, as a share of the largest expected value."""
    error, size = ctypes.c_float(), ctypes.c_float()
    scalars = [View(ctypes.addressof(number), "f32", ()) for number in (error, size)]
    compare = Entry(FOLDER / f"compare-{actual.element}.so")
    compare.run([flatten(actual), flatten(expected), *scalars])
    return error.value / size.value


def run_reference(work: Workload) -> tuple[list[View], object]:
    """Returns the feeds and the output, and their owner."""
    entry = Entry(FOLDER / work.name / "reference.so")
    memory = []

    def place(element: str, shape: Shape) -> View:
        # Open rows are padded, as cudaMallocPitch would pad them.
        view = View(0, element, shape, 64 if work.shape and shape[-1] > 3 else 1)
        memory.append(ctypes.create_string_buffer(view.size))
        return replace(view, address=ctypes.addressof(memory[-1]))

    feeds = [
        place(feed.element, work.shape if -1 in feed.shape else feed.shape)
        for feed in entry.feeds
    ]
    for seed, feed in enumerate(feeds):
        fill(feed, seed, *choose_range(work, seed, feed.shape))
    status, [shape] = entry.find_shapes(feeds)
    entry.check(status)
    views = [*feeds, place(entry.outputs[0].element, shape)]
    entry.run(views)
    return views, memory


def benchmark(
    driver: Driver, work: Workload, on_host: Sequence[View]
) -> tuple[str, float, dict[str, float | str]]:
    """Returns the peer, its time, and each schedule's time or failure."""
    views = [replace(view, address=driver.allocate(view.size)) for view in on_host]
    for view, source in zip(views, on_host, strict=True):
        driver.copy(view.address, source.address, view.size)
    *feeds, expected = views
    actual = replace(expected, address=driver.allocate(expected.size))

    def judge(entry: Entry) -> float:
        driver.clear(actual.address, actual.size)
        if find_error(actual, expected) <= work.tolerance:
            raise CheckError("zeros pass for the result")
        arguments = entry.describe([*feeds, actual])
        entry.check(entry.call(arguments))
        if not (error := find_error(actual, expected)) <= work.tolerance:
            raise CheckError(f"off by {error:g} of the largest value")
        return measure(lambda: entry.call(arguments))

    def get_order(path: Path) -> tuple[int, str]:
        return len(path.stem), path.stem

    paths = sorted((FOLDER / work.name).glob("[ag]*.so"), key=get_order)
    results: dict[str, float | str] = {}
    with ExitStack() as stack, ThreadPoolExecutor() as pool:
        entries = [stack.enter_context(Entry(path)) for path in paths]
        # The driver compiles the kernels in a library's first call.
        list(pool.map(lambda one: one.call(one.describe([*feeds, actual])), entries))
        for path, entry in zip(paths, entries, strict=True):
            try:
                results[path.stem] = judge(entry)
            except CheckError as error:
                results[path.stem] = str(error)
    for view in *views, actual:
        driver.free(view.address)

    if work.shape:
        return "A copy", measure_copy(driver, sum(v.size for v in views)), results
    if not util.find_spec("torch"):
        return "No PyTorch", math.nan, results
    try:
        return *measure_torch(work, [feed.shape for feed in feeds]), results
    except (RuntimeError, AssertionError) as error:
        # It may lack CUDA, or a compiler. That should not cost the report.
        return f"PyTorch fails: {type(error).__name__}", math.nan, results


def run_benchmarks(driver: Driver, works: Sequence[Workload], report: list[str]) -> int:
    columns = "Pipeline", "Peer", "Peer, ms", "`gpu`", "`auto`", "Best variant"
    report += ["| " + " | ".join(columns) + " |", "| --- | --- |" + " ---: |" * 4]
    details, failures = [], 0
    with ThreadPoolExecutor() as pool:
        references = list(pool.map(run_reference, works))
    for work, (views, _) in zip(works, references, strict=True):
        peer, seconds, results = benchmark(driver, work, views)
        times = {name: t for name, t in results.items() if isinstance(t, float)}
        failures += len(results) - len(times)
        best = min((t for name, t in times.items() if name != "gpu"), default=None)
        cells = [
            f"{t * 1e3:.3f} ms, {seconds / t:.0%}" if t else "-"
            for t in (times.get("gpu"), times.get("auto-0"), best)
        ]
        report.append(
            f"| {work.name} | {peer} | {seconds * 1e3:.3f} | {' | '.join(cells)} |"
        )
        details.append(
            f"- {work.name}: "
            + ", ".join(
                f"{name} {t * 1e3:.3f}"
                if isinstance(t, float)
                else f"{name} FAILED ({t})"
                for name, t in results.items()
            )
        )
    report += ["", "Each schedule, in ms:", "", *details]
    return failures
