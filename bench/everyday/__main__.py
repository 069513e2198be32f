"""Runs the benchmark. bench/jobs calls this, once all that it needs is there."""

import ast
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from statistics import geometric_mean

from harness.arrays import Array, agree, save_inputs
from harness.limits import Limits
from harness.pipeline import Graph
from harness.processes import Failure, isolated, run
from harness.tables import milliseconds
from harness.timing import WeftLibrary, time_here
from harness.to_mlir import to_mlir
from harness.work import flops

from .options import JOBS, RIVALS, Options, parse
from .parts import like
from .peers import Peer, agrees_with_peer


class Race:
    """One job, with its files."""

    def __init__(self, graph: Graph, text: str, options: Options, folder: Path) -> None:
        self.graph, self.options, self.folder = graph, options, folder
        self.source = folder / "job.mlir"
        self.source.write_text(text)
        save_inputs(graph, folder)

    def time(self, schedule: str, *files: Path) -> tuple[float, Array]:
        library = self.folder / "job.so"
        flags = "--schedule", schedule, "-o", str(library)
        run(self.options.bin / "weft-compile", self.source, *files, *flags)
        return isolated(time_here, WeftLibrary(library), self.graph, self.folder)

    def against_variants(self, limits: Limits) -> tuple[float, list[float]]:
        """The time of `auto`, and those of `none`, the best variant and the limit."""
        plain, wanted = self.time("none")
        flags = "--variants", str(self.options.variants), "-o"
        run(self.options.bin / "weft-tune", self.source, *flags, self.folder / "v.mlir")
        times = []
        for variant in sorted(self.folder.glob("v-*.mlir")):
            seconds, got = self.time("tuned", variant)
            if not agree(got, wanted, self.graph.fastmath):
                raise Failure(f"this schedule is wrong:\n{variant.read_text()}")
            times.append(seconds)
        limit = limits.memory_seconds(self.graph)
        # The count knows only affine subscripts.
        with suppress(KeyError, ValueError, OverflowError):
            limit = max(limit, flops(self.graph) / limits.flops_per_second())
        return times[0], [plain, min(times), limit]

    def against_peer(self) -> tuple[float, list[float]]:
        """The time of `auto`, and those of `none` and of the other library."""
        (plain, _), (seconds, got) = self.time("none"), self.time("auto")
        theirs, wanted = isolated(time_here, Peer(), self.graph, self.folder)
        if not agrees_with_peer(got, wanted):
            raise Failure("the results differ")
        return seconds, [plain, theirs]


def list_jobs(options: Options) -> Iterator[tuple[str, Graph, str]]:
    """The name, the graph and the text of each."""
    for name in options.jobs:
        graph = (JOBS | RIVALS)[name]()
        yield name, graph, to_mlir(graph)
    for number in range(options.random):
        flags = "--print", "--images", "100", "--large", "0", "--first-graph"
        text = run(options.bin / "weft-fuzz", *flags, str(number))
        shape = re.findall(r"estimate (.*)", text)[0]
        # A stand-in with the same arguments.
        graph = Graph("g", "")
        image = graph.placeholder("input", "u8", ast.literal_eval(shape))
        copy = graph.stage(
            "copy",
            (lambda y, x, image=image: image[y, x])
            if len(image.sizes) == 2
            else (lambda y, x, c, image=image: image[y, x, c]),
        )
        yield (
            f"random {number}",
            like(graph, copy, image),
            text.split("schedule.def")[0],
        )


def print_row(*cells: str) -> None:
    print(
        f"| {cells[0]:14} | {' | '.join(f'{c:>12}' for c in cells[1:])} |", flush=True
    )


def main() -> int:
    options = parse()
    threads = len(os.sched_getaffinity(0))
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    titles = ["`none`", *(["Peer"] if options.rivals else ["Best variant", "Limit"])]
    print("Each ratio is that column's time over the time of `auto`.\n")
    print_row("Job", "`auto` (ms)", *titles)
    print_row("---", *["---:"] * (len(titles) + 1))
    rows, status = [], 0
    for name, graph, text in list_jobs(options):
        try:
            with tempfile.TemporaryDirectory() as folder:
                race = Race(graph, text, options, Path(folder))
                seconds, others = (
                    race.against_peer()
                    if options.rivals
                    else race.against_variants(Limits(threads, None, Path(folder)))
                )
        except Failure as failure:
            print(f"error: {name}: {failure}", file=sys.stderr)
            status = 1
            continue
        rows.append([other / seconds for other in others])
        print_row(name, milliseconds(seconds), *(f"{r:.2f}x" for r in rows[-1]))
    columns = list(zip(*rows, strict=True))
    print_row("Geomean", "", *(f"{geometric_mean(c):.2f}x" for c in columns))
    print_row("Worst", "", *(f"{min(c):.2f}x" for c in columns))
    return status


if __name__ == "__main__":
    sys.exit(main())
