"""Builds one pipeline on all sides, and times them in alternating rounds."""

import math
import sys
from pathlib import Path

from . import build_halide, build_weft
from .arrays import Array, agree, save_inputs
from .limits import Limits
from .options import Options
from .others import OTHERS
from .pipeline import Graph
from .processes import Failure
from .results import Result
from .timing import Blas, Contestant, HalideLibrary, WeftLibrary, best_time
from .work import flops


class Comparison:
    def __init__(self, graph: Graph, options: Options, folder: Path) -> None:
        self.graph, self.options, self.folder = graph, options, folder
        is_other = graph.name in OTHERS
        has_best = not is_other and not options.same_only
        self.result = Result(graph.name, is_other, has_best, flops(graph))
        self.weft = {"hand": folder / "weft-hand.so"}
        self.halide = {"hand": folder / "halide-hand.so"}
        self.reference: Array = None

    def run(self, limits: Limits) -> Result:
        save_inputs(self.graph, self.folder)
        for _ in range(self.options.rounds):
            self.build_hand()
        if self.result.has_best:
            self.build_others()
        for _ in range(self.options.rounds):
            self.time_all(limits)
        return self.result

    def build_hand(self) -> None:
        graph, options, result = self.graph, self.options, self.result
        seconds = build_weft.build(graph, "hand", self.weft["hand"], options)
        result.weft_compile = min(result.weft_compile, seconds)
        seconds = build_halide.build_hand(graph, self.halide["hand"], options)
        result.halide_compile = min(result.halide_compile, seconds)

    def build_others(self) -> None:
        graph, options = self.graph, self.options
        if build_weft.tuned_file(graph).exists():
            self.weft["tuned"] = self.folder / "weft-tuned.so"
            build_weft.build(graph, "tuned", self.weft["tuned"], options)
        self.build_autoscheduled()

    def build_autoscheduled(self) -> None:
        graph, options = self.graph, self.options
        for name in build_halide.AUTOSCHEDULERS:
            try:
                self.halide[name] = build_halide.autoscheduled(graph, name, options)
            except Failure as failure:
                self.leave_out(name, failure)

    def leave_out(self, autoscheduler: str, failure: Failure) -> None:
        print(f"  leaving out {autoscheduler}: {failure}", file=sys.stderr)
        self.halide.pop(autoscheduler, None)
        self.result.halide.pop(autoscheduler, None)
        self.result.failed_autoschedulers.append(autoscheduler)

    def time(self, label: str, contestant: Contestant, best: float | None) -> float:
        """Improves on `best`. The first to run gives the result that all must match."""
        try:
            seconds, output = best_time(
                contestant, self.graph, self.folder, self.options
            )
        except Failure as failure:
            raise Failure(f"{label}: {failure}") from failure
        if self.reference is None:
            self.reference = output
        elif not agree(output, self.reference, self.graph.fastmath):
            raise Failure(f"{label} gives another result than Halide")
        return min(seconds, best or math.inf)

    def time_schedules(self) -> None:
        result = self.result
        for name, path in list(self.halide.items()):
            try:
                result.halide[name] = self.time(
                    f"Halide's {name}", HalideLibrary(path), result.halide.get(name)
                )
            except Failure as failure:
                if name == "hand":
                    raise
                self.leave_out(name, failure)
        for name, path in self.weft.items():
            result.weft[name] = self.time(
                f"Weft's {name}", WeftLibrary(path), result.weft.get(name)
            )

    def time_all(self, limits: Limits) -> None:
        result = self.result
        self.time_schedules()
        if self.graph.name == "matmul":
            result.blas = self.time("OpenBLAS", Blas(), result.blas)
        result.memory_pass = min(result.memory_pass, limits.memory_seconds(self.graph))
        result.flops_per_second = max(
            result.flops_per_second, limits.flops_per_second()
        )
