"""Compares Weft's `auto` with Halide's autoschedulers, and with Weft's `hand`."""

from collections.abc import Callable

from . import build_halide, build_weft
from .arrays import save_inputs
from .compare import Comparison
from .limits import Limits
from .options import GROUPS
from .processes import Failure
from .results import Result
from .tables import Column, layout, milliseconds, ratio_column


class AutomaticComparison(Comparison):
    def run(self, limits: Limits) -> Result:
        save_inputs(self.graph, self.folder)
        self.weft, self.halide = {}, {}
        for name in ("hand", "auto") if self.graph.hand else ("auto",):
            self.weft[name] = self.folder / f"weft-{name}.so"
            build_weft.build(self.graph, name, self.weft[name], self.options)
        self.result.weft_scheduling = min(
            build_weft.build(
                self.graph, "auto", self.folder / "kept.mlir", self.options
            )
            for _ in range(self.options.rounds)
        )
        self.build_autoscheduled()
        for _ in range(self.options.rounds):
            self.time_schedules()
        if not self.result.halide:
            raise Failure("both of Halide's autoschedulers failed")
        return self.result


def table(title: str, results: list[Result]) -> str:
    def time_of(side: Callable[[Result], dict[str, float]], name: str) -> Column:
        return Column(
            name if name[0].isupper() else f"Weft `{name}`",
            lambda r: milliseconds(side(r)[name]) if name in side(r) else "failed",
        )

    columns = [
        Column(title, lambda r: r.name, "Geomean", "Worst"),
        time_of(lambda r: r.weft, "auto"),
        *(time_of(lambda r: r.halide, name) for name in build_halide.AUTOSCHEDULERS),
        ratio_column(results, lambda r: min(r.halide.values()) / r.weft["auto"]),
    ]
    if all("hand" in r.weft for r in results):
        columns += [
            time_of(lambda r: r.weft, "hand"),
            ratio_column(results, lambda r: r.weft["hand"] / r.weft["auto"]),
        ]
    columns.append(Column("Scheduling", lambda r: f"{r.weft_scheduling:.2f} s"))
    return layout(columns, results)


def markdown(setting: str, results: list[Result], failed: list[str]) -> str:
    parts = [setting]
    for title, names in GROUPS.items():
        if group := [r for r in results if r.name in names]:
            parts.append(table(title.capitalize(), group))
    if failed:
        parts.append(f"**Failed, and missing from all figures: {', '.join(failed)}.**")
    return "\n\n".join(parts) + "\n"
