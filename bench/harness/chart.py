"""Draws each pipeline's ratios as bars that start at 1x, on a logarithmic axis."""

import math

from .results import Result

# Middle tones, which show on white and on black.
INK, SAME, BEST = "#767d87", "#3b86d9", "#d9772b"

WIDTH, LEFT, RIGHT, TOP = 720, 170, 670, 84
BAR, GAP, HEADING = 12, 10, 28


def text(
    x: float, y: float, content: str, anchor: str = "start", more: str = ""
) -> str:
    return (
        f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"{more}>{content}</text>'
    )


def rectangle(x: float, y: float, width: float, color: str) -> str:
    size = f'width="{width:.1f}" height="{BAR - 1}"'
    return f'<rect x="{x:.1f}" y="{y}" {size} fill="{color}"/>'


def bars(result: Result) -> list[tuple[float, str]]:
    same = [(result.same_ratio, SAME)]
    return [*same, (result.best_ratio, BEST)] if result.has_best else same


class Axis:
    """Spans whole powers of two, from 0.5x or less to 2x or more."""

    def __init__(self, ratios: list[float]) -> None:
        self.low = min(-1, math.floor(math.log2(min(ratios))))
        self.high = max(1, math.ceil(math.log2(max(ratios))))

    def x(self, ratio: float) -> float:
        return LEFT + (RIGHT - LEFT) * (math.log2(ratio) - self.low) / (
            self.high - self.low
        )

    def grid(self, bottom: int) -> list[str]:
        shapes = []
        for power in range(self.low, self.high + 1):
            x, opacity = self.x(2**power), 0.25 if power else 1
            shapes += [
                (
                    f'<line x1="{x:.1f}" y1="{TOP - 8}" x2="{x:.1f}" y2="{bottom}" '
                    f'stroke="{INK}" stroke-opacity="{opacity}"/>'
                ),
                text(x, bottom + 16, f"{2**power:g}x", "middle"),
            ]
        return [
            *shapes,
            text(self.x(1) - 8, TOP - 14, "Halide is faster", "end"),
            text(self.x(1) + 8, TOP - 14, "Weft is faster"),
        ]

    def bar(self, y: int, ratio: float, color: str) -> list[str]:
        one, end = self.x(1), self.x(ratio)
        x, anchor = (end + 4, "start") if ratio >= 1 else (end - 4, "end")
        return [
            rectangle(min(one, end), y, abs(end - one), color),
            text(x, y + BAR - 2, f"{ratio:.2f}", anchor, ' font-size="11"'),
        ]


def svg(results: list[Result]) -> str:
    bold, title = ' font-weight="bold"', "Halide's time over Weft's"
    axis = Axis([ratio for r in results for ratio, _ in bars(r)])
    shapes = [text(8, 18, title, more=bold)]
    legend = [(8, SAME, "The same schedule")]
    if any(r.has_best for r in results):
        legend.append((170, BEST, "Weft's tuned schedule against Halide's best"))
    for x, color, label in legend:
        shapes += [rectangle(x, 31, BAR, color), text(x + BAR + 6, 41, label)]

    y = TOP
    for is_other in (False, True):
        group = [r for r in results if r.is_other == is_other]
        if group and is_other:
            shapes.append(text(8, y + HEADING - 10, "Others", more=bold))
            y += HEADING
        for result in group:
            shapes.append(text(8, y + len(bars(result)) * BAR / 2 + 4, result.name))
            for ratio, color in bars(result):
                shapes += axis.bar(y, ratio, color)
                y += BAR
            y += GAP

    height = y + 26
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
        f'viewBox="0 0 {WIDTH} {height}" role="img" font-family="sans-serif" '
        f'font-size="13" fill="{INK}">'
    )
    return "\n".join(
        [head, f"<title>{title}</title>", *axis.grid(y), *shapes, "</svg>\n"]
    )
