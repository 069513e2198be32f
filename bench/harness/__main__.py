"""Runs the benchmark. bench/run calls this, once all that it needs is there."""

import importlib.metadata
import platform
import re
import sys
import tempfile
from pathlib import Path

from . import automatic, build_halide, chart, tables
from .compare import Comparison
from .limits import Limits
from .options import WORKLOADS, Options, parse
from .processes import Failure
from .results import Result
from .tables import milliseconds


def setting(options: Options) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    processor = model[1] if model else platform.machine()
    return (
        f"{processor}{f' as {options.cpu}' if options.cpu else ''}, "
        f"{options.threads} thread{'s' if options.threads > 1 else ''}. "
        f"NumPy {importlib.metadata.version('numpy')}, and Halide "
        f"{build_halide.VERSION} for `{build_halide.target(options)}`."
    )


def print_times(result: Result) -> None:
    for side, times in (("Weft", result.weft), ("Halide", result.halide)):
        each = ", ".join(f"{name} {milliseconds(t)} ms" for name, t in times.items())
        print(f"  {side}: {each}", file=sys.stderr)


def compare_all(options: Options, scratch: Path) -> tuple[list[Result], list[str]]:
    """The results, and the names of the workloads that failed."""
    limits = Limits(options.threads, options.cpu, scratch)
    kind = automatic.AutomaticComparison if options.auto else Comparison
    results, failed = [], []
    for name in options.workloads:
        print(name, file=sys.stderr)
        try:
            with tempfile.TemporaryDirectory(dir=scratch) as folder:
                comparison = kind(WORKLOADS[name](), options, Path(folder))
                results.append(comparison.run(limits))
            print_times(results[-1])
        except Failure as failure:
            print(f"error: {name}: {failure}", file=sys.stderr)
            failed.append(name)
    return results, failed


def main() -> int:
    options = parse()
    try:
        with tempfile.TemporaryDirectory() as scratch:
            results, failed = compare_all(options, Path(scratch))
    except Failure as failure:
        sys.exit(f"error: {failure}")
    markdown = automatic.markdown if options.auto else tables.markdown
    report = markdown(setting(options), results, failed)
    print(f"\n{report}", end="")
    if options.report and results:
        (options.report / "benchmark.md").write_text(report)
        if not options.auto:
            (options.report / "benchmark.svg").write_text(chart.svg(results))
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
