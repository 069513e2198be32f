"""Prints one table in Markdown."""

import functools
import os
import statistics
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from typing import Any

import gallery
import numpy as np
import weft as w
from harness import arrays, workloads
from harness.options import ROOT
from harness.processes import Failure, isolated, run

from . import pipelines
from .options import parse
from .sides import time_gallery


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_titles(*titles: str) -> None:
    print_row(*titles)
    print_row("---", *["---:"] * (len(titles) - 1))


def time_calls() -> None:
    example = (
        (ROOT / "README.md").read_text().split("```python\n")[1].partition("```")[0]
    )

    def time_script(setup: str, script: str) -> float:
        timed = f"import timeit; print(timeit.timeit({script!r}, {setup!r}, number=1))"
        return float(run(sys.executable, "-c", timed).split()[-1])

    print_titles("Subject", "Time")
    print_row(
        "`import weft`",
        f"{min(time_script('', 'import weft') for _ in range(5)):.2f} s",
    )
    with tempfile.TemporaryDirectory() as os.environ["WEFT_CACHE_DIR"]:
        for state in "cold", "warm":
            seconds = time_script("import weft, numpy.random", example)
            print_row(f"The README's example, with a {state} cache", f"{seconds:.2f} s")
    del os.environ["WEFT_CACHE_DIR"]
    double, small = w.function(lambda a: a * 2), np.ones(8, np.float32)
    seconds = min(timeit.repeat(lambda: double(small), number=1000, repeat=50))
    print_row("A call on 8 elements", f"{seconds * 1e3:.1f} µs")


def take_turns(sides: list[Callable[[], Any]]) -> list[float]:
    times: list[list[float]] = []
    end = time.perf_counter() + 3
    while len(times) < 10 or time.perf_counter() < end:
        times.append([timeit.timeit(side, number=1) for side in sides])
    return [min(side) for side in zip(*times, strict=True)]


def race_pipeline(name: str) -> list[float]:
    graph = getattr(workloads, name)()
    inputs = [arrays.aligned(arrays.sample(node)) for node in graph.inputs]
    model = w.load(ROOT / f"bench/graphs/{name}.mlir", schedule="auto")
    function, out = getattr(pipelines, name), model(*inputs)
    if not arrays.agree(function(*inputs), out, graph.fastmath):
        raise Failure(f"the two forms of {name} differ")
    return take_turns(
        [functools.partial(f, *inputs, out=out) for f in (function, model)]
    )


def race_gallery(name: str) -> list[float]:
    sides = "weft", "numba", "jax"
    rounds = [[isolated(time_gallery, name, side) for side in sides] for _ in range(2)]
    return [min(side) for side in zip(*rounds, strict=True)]


def print_races(
    names: list[str], race: Callable[[str], list[float]], *titles: str
) -> None:
    """The ratio is the best peer's time over that of the first side."""
    print_titles("Program", "Ratio", *titles)
    ratios = []
    for name in names:
        own, *peers = race(name)
        ratios.append(min(peers) / own)
        print_row(
            name, f"{ratios[-1]:.2f}x", *(f"{t * 1e3:.2f} ms" for t in (own, *peers))
        )
    print_row("Geomean", f"{statistics.geometric_mean(ratios):.2f}x")


def main() -> None:
    options = parse()
    if options.table == "calls":
        time_calls()
    elif options.table == "pipelines":
        names = [n for n, f in vars(pipelines).items() if isinstance(f, w.Function)]
        print_races(options.names or names, race_pipeline, "Python", "`.mlir`")
    else:
        names = list(gallery.make_arguments(np.zeros((9, 9, 3), np.uint8)))
        print_races(options.names or names, race_gallery, "Weft", "Numba", "`jax.jit`")


if __name__ == "__main__":
    try:
        main()
    except Failure as failure:
        sys.exit(f"error: {failure}")
