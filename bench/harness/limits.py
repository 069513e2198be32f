"""Measures this machine's limits with limits.c."""

from pathlib import Path

from .pipeline import Graph
from .processes import run, run_c_compiler
from .work import size_in_bytes


class Limits:
    def __init__(self, threads: int, cpu: str | None, folder: Path) -> None:
        self.program, self.threads = folder / "limits", str(threads)
        flags = "-O2", f"-march={cpu or 'native'}", "-ffp-contract=fast"
        source = Path(__file__).with_suffix(".c")
        run_c_compiler(*flags, "-pthread", source, "-o", self.program, "-lm")

    def flops_per_second(self) -> float:
        return float(run(self.program, self.threads))

    def memory_seconds(self, graph: Graph) -> float:
        """The time to read a pipeline's inputs and write its output, once each."""
        read, written = (
            sum(map(size_in_bytes, graph.inputs)),
            size_in_bytes(graph.output),
        )
        return float(run(self.program, self.threads, str(read), str(written)))
