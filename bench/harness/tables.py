"""Prints results as Markdown that also reads well in a terminal."""

import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from statistics import geometric_mean

from .results import Result


@dataclass
class Column:
    title: str
    cell: Callable[[Result], str]
    geomean: str = ""
    worst: str = ""


def milliseconds(seconds: float) -> str:
    value = seconds * 1e3
    return f"{value:.{3 if value < 1 else 2 if value < 100 else 1}f}"


def best_of_halide(result: Result) -> str:
    schedule = result.best_halide_schedule
    return f"{milliseconds(result.halide[schedule])} {schedule[0].upper()}"


def ratio_column(results: list[Result], ratio: Callable[[Result], float]) -> Column:
    ratios = [ratio(r) for r in results]
    mean, worst = geometric_mean(ratios), min(ratios)
    return Column(
        "Ratio", lambda r: f"{ratio(r):.2f}x", f"{mean:.2f}x", f"{worst:.2f}x"
    )


def percent(share: float) -> str:
    return f"{share:.{1 if share < 0.1 else 0}%}"


def limit_column(results: list[Result], fma_limit: float) -> Column:
    def cell(result: Result) -> str:
        share, limit = result.nearest_limit(fma_limit)
        return f"{percent(share)} {limit}"

    shares = [r.nearest_limit(fma_limit)[0] for r in results]
    mean, worst = geometric_mean(shares), min(shares)
    return Column("Share of limit", cell, percent(mean), percent(worst))


def table(title: str, results: list[Result], fma_limit: float) -> str:
    columns = [
        Column(title, lambda r: r.name, "Geomean", "Worst"),
        Column("Weft `hand`", lambda r: milliseconds(r.weft["hand"])),
        Column("Halide `hand`", lambda r: milliseconds(r.halide["hand"])),
        ratio_column(results, lambda r: r.same_ratio),
    ]
    if all(r.has_best for r in results):
        columns += [
            Column("Weft `tuned`", lambda r: milliseconds(r.weft_tuned)),
            Column("Halide's best", best_of_halide),
            ratio_column(results, lambda r: r.best_ratio),
        ]
    columns += [
        limit_column(results, fma_limit),
        Column("Weft compile", lambda r: f"{r.weft_compile:.2f} s"),
        Column("Halide compile", lambda r: f"{r.halide_compile:.2f} s"),
        ratio_column(results, lambda r: r.compile_ratio),
    ]
    return layout(columns, results)


def layout(columns: list[Column], results: list[Result]) -> str:
    padded = []
    for column in columns:
        cells = [column.title, *map(column.cell, results), column.geomean, column.worst]
        width = max(map(len, cells))
        pad, end = (str.ljust, "-") if column is columns[0] else (str.rjust, ":")
        cells.insert(1, end.rjust(width, "-"))
        padded.append([pad(cell, width) for cell in cells])
    return "\n".join(f"| {' | '.join(row)} |" for row in zip(*padded, strict=True))


def notes(results: list[Result], fma_limit: float) -> list[str]:
    lines = [
        (
            "Times are in ms, and compile times are those of `hand`. A ratio is Halide's "
            "time over Weft's, so above 1x Weft is faster."
        ),
        (
            f"The FMA limit is {fma_limit / 1e9:.0f} GFLOP/s. The memory limit is the time "
            "to read the inputs and write the output once. The share is that of the nearer "
            "limit, for Weft's faster schedule. Integer arithmetic is not counted."
        ),
    ]
    if any(r.has_best for r in results):
        lines.append("Halide's best is H (`hand`), A (Adams2019) or M (Mullapudi2016).")
    if untuned := [r.name for r in results if r.has_best and "tuned" not in r.weft]:
        lines.append(f"`hand` stands in for `tuned` in {', '.join(untuned)}.")
    for r in results:
        lines += [
            f"{name} failed on {r.name}, and is left out there."
            for name in r.failed_autoschedulers
        ]
        if r.blas:
            lines.append(
                f"OpenBLAS takes {milliseconds(r.blas)} ms for {r.name}: "
                f"{r.flops / fma_limit / r.blas:.0%} of the FMA limit, and "
                f"{r.blas / min(r.weft.values()):.2f}x Weft's best time."
            )
    return lines


def markdown(setting: str, results: list[Result], failed: list[str]) -> str:
    parts, remarks = (
        [textwrap.fill(setting, 88, break_on_hyphens=False, break_long_words=False)],
        [],
    )
    if failed:
        remarks.append(
            f"**Failed, and missing from all figures: {', '.join(failed)}.**"
        )
    if results:
        fma_limit = max(r.flops_per_second for r in results)
        for title, is_other in (("Pipeline", False), ("Others", True)):
            if group := [r for r in results if r.is_other == is_other]:
                parts.append(table(title, group, fma_limit))
        remarks += notes(results, fma_limit)
    items = (textwrap.fill(f"- {r}", 88, subsequent_indent="  ") for r in remarks)
    return "\n\n".join([*parts, "\n".join(items)]) + "\n"
