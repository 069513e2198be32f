"""What `explain`, `profile`, `draw` and `trace` return. A notebook shows each as it suits."""

import html
import shutil
import subprocess
from dataclasses import dataclass
from typing import NamedTuple


class Text(str):
    """A string that a prompt shows without quotes."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str(self)


class StageCost(NamedTuple):
    name: str
    # In one call, summed over threads.
    seconds: float
    # The points that it computed, over those that it would at root.
    computed: float
    # Of its largest storage.
    bytes: int


@dataclass(repr=False)
class Profile:
    stages: list[StageCost]

    def _list_rows(self) -> list[tuple[str, str, str, str, str]]:
        total = sum(stage.seconds for stage in self.stages) or 1
        return [("stage", "thread ms", "share", "computed", "memory")] + [
            (
                stage.name,
                f"{stage.seconds * 1e3:.3f}",
                f"{stage.seconds / total:.1%}",
                f"{stage.computed:.2f}x",
                f"{stage.bytes / 1024:.1f} KiB" if stage.bytes else "-",
            )
            for stage in self.stages
        ]

    def __repr__(self) -> str:
        rows = self._list_rows()
        width = max(len(row[0]) for row in rows)
        return "\n".join(
            row[0].ljust(width) + "".join(cell.rjust(12) for cell in row[1:])
            for row in rows
        )

    def _repr_html_(self) -> str:
        lines = []
        for number, row in enumerate(self._list_rows()):
            tag = "td" if number else "th"
            cells = "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row)
            lines.append(f"<tr>{cells}</tr>")
        return f"<table>{''.join(lines)}</table>"


class Drawing(Text):
    """Graphviz's source. A notebook draws it if `dot` is installed."""

    __slots__ = ()

    def _repr_svg_(self) -> str | None:
        if not shutil.which("dot"):
            return None
        return subprocess.check_output(["dot", "-Tsvg"], input=self, encoding="utf-8")


class Picture(str):
    """The text of an SVG file."""

    __slots__ = ()

    def __repr__(self) -> str:
        return "<a picture; write it to a file that ends in .svg>"

    def _repr_svg_(self) -> str:
        return str(self)
