"""Compiles the committed graphs and schedules with weft-compile."""

import os
import time
from pathlib import Path

from .options import ROOT, Options
from .pipeline import Graph
from .processes import Failure, run
from .to_mlir import to_mlir


def tuned_file(graph: Graph) -> Path:
    return ROOT / "bench" / "schedules" / f"{graph.name}.mlir"


def build(graph: Graph, schedule: str, library: Path, options: Options) -> float:
    """Returns the seconds that it took."""
    source = ROOT / "bench" / "graphs" / f"{graph.name}.mlir"
    if not source.exists() or source.read_text() != to_mlir(graph):
        raise Failure(f"{source} is not what Halide gets; see harness/write_graphs.py")
    files = [source, tuned_file(graph)] if schedule == "tuned" else [source]
    flags = ["--schedule", schedule, *(["--cpu", options.cpu] if options.cpu else [])]
    # A second compilation would be timed from the cache.
    os.environ["WEFT_CACHE_SIZE"] = "0"
    start = time.perf_counter()
    run(options.bin / "weft-compile", *files, *flags, "-o", library)
    return time.perf_counter() - start
