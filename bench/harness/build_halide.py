"""Compiles pipelines with Halide, and caches what takes long."""

import hashlib
import importlib.metadata
import sys
import time
from pathlib import Path
from typing import Any

import halide as hl

from . import to_halide
from .options import CPUS, ROOT, Options
from .pipeline import Graph
from .processes import Failure, isolated, run_c_compiler
from .to_mlir import graph_text

AUTOSCHEDULERS = ("Adams2019", "Mullapudi2016")
CACHE = ROOT / "build" / "bench" / "cache"
VERSION = importlib.metadata.version("halide")


def target(options: Options) -> Any:
    if options.cpu:
        return hl.Target(CPUS[options.cpu].halide_target)
    return hl.get_host_target()


def cache_path(stem: str, suffix: str, options: Options, *key: object) -> Path:
    CACHE.mkdir(parents=True, exist_ok=True)
    text = repr((VERSION, str(target(options)), *key))
    return CACHE / f"{stem}-{hashlib.sha256(text.encode()).hexdigest()[:12]}{suffix}"


def runtime(options: Options) -> Path:
    """Built once and not timed, as Weft does not compile its thread pool either."""
    path = cache_path("runtime", ".o", options)
    if not path.exists():
        partial = path.with_suffix(".partial")
        hl.compile_standalone_runtime(str(partial), target(options))
        partial.rename(path)
    return path


def build_here(graph: Graph, schedule: str, library: Path, options: Options) -> float:
    objects = library.with_suffix(".o"), runtime(options)
    start = time.perf_counter()
    pipeline = to_halide.HalidePipeline(graph, target(options))
    if schedule == "hand":
        pipeline.schedule_by_hand()
    else:
        pipeline.autoschedule(schedule, options.threads)
    pipeline.write_object(objects[0])
    run_c_compiler("-shared", "-o", library, *objects, "-lpthread", "-ldl", "-lm")
    seconds = time.perf_counter() - start
    objects[0].unlink()
    return seconds


def build_hand(graph: Graph, library: Path, options: Options) -> float:
    """Returns the seconds that it took, without Python's start and imports."""
    return isolated(build_here, graph, "hand", library, options)


def autoscheduled(graph: Graph, autoscheduler: str, options: Options) -> Path:
    """The library that an autoscheduler gives. A failure is cached too."""
    sources = [Path(file).read_text() for file in (__file__, to_halide.__file__)]
    key = graph_text(graph), options.threads, sources
    library = cache_path(f"{graph.name}-{autoscheduler}", ".so", options, key)
    failed, partial = library.with_suffix(".failed"), library.with_suffix(".partial")
    if not library.exists() and not failed.exists():
        print(f"  running {autoscheduler}, which can take minutes", file=sys.stderr)
        try:
            isolated(build_here, graph, autoscheduler, partial, options)
            partial.rename(library)
        except Failure as failure:
            failed.write_text(str(failure))
    if not library.exists():
        raise Failure(f"{failed.read_text().strip()}\nTo try again, delete {failed}")
    return library
