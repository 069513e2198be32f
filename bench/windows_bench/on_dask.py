"""A chain of filters on Dask, and what its tasks and halos cost."""

import functools
import time
from collections.abc import Callable
from typing import Any

import dask
import dask.array as da
import numpy as np
import weft as w
from distributed import Client, wait

from .filters import HALO, chain, chain_in_scipy

CHUNK = 2048


def overlap(image: da.Array) -> Any:
    return image.map_overlap(chain_in_scipy, HALO, "none", dtype=image.dtype)


def make_image(rows: int, columns: int, chunk: int) -> Any:
    """Its chunks are in memory."""
    shape = rows * chunk, columns * chunk
    return da.random.default_rng(1).random(shape, np.float32, chunks=chunk).persist()


def time_best(function: Callable[[Any], Any], image: da.Array) -> float:
    """From the call until each chunk is computed. Of each, one pixel is kept."""
    best = float("inf")
    for _ in range(4):
        start = time.perf_counter()
        function(image).map_blocks(lambda c: c[:1, :1].copy(), chunks=(1, 1)).compute()
        best = min(best, time.perf_counter() - start)
    return best


def report_chain() -> None:
    print("| Pixels | Weft, a pixel | `map_overlap` with SciPy | Ratio |")
    print("| --- | ---: | ---: | ---: |")
    for rows, columns in (4, 4), (10, 16):
        image = make_image(rows, columns, CHUNK)
        if not abs(chain(image) - overlap(image)).max().compute() <= 1e-5:
            raise SystemExit("Weft and SciPy differ")
        own, other = (time_best(f, image) / image.size * 1e9 for f in (chain, overlap))
        print(
            f"| {image.size / 1e6:.0f} million | {own:.2f} ns | {other:.2f} ns | {other / own:.1f}x |",
            flush=True,
        )


def report_tasks() -> None:
    """With tiny chunks, all the time goes to Dask."""
    print(
        "| On two worker processes | A chunk | Building its tasks | The scheduler's processor |"
    )
    print("| --- | ---: | ---: | ---: |")
    pointwise = w.function(lambda image: image + 1)
    with Client(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as client:
        busy = functools.partial(client.run_on_scheduler, time.thread_time)
        for title, function, count, chunk in (
            ("16 x 16, without a halo", pointwise, 30, 16),
            ("16 x 16, the chain", chain, 30, 16),
            ("2,048 x 2,048, the chain", chain, 8, CHUNK),
        ):
            image, costs = make_image(count, count, chunk), []
            wait(image)
            for _ in range(3):
                start = time.perf_counter()
                lazy = function(image)
                built, before = time.perf_counter(), busy()
                (result,) = dask.persist(lazy)
                wait(result)
                costs.append(
                    (time.perf_counter() - built, built - start, busy() - before)
                )
                client.cancel(result)
                time.sleep(1)
            cells = (f"{cost / count**2 * 1e3:.2f} ms" for cost in min(costs))
            print(f"| {title} | {' | '.join(cells)} |", flush=True)
