"""Prints the table."""

import sys

import numpy as np

from . import options, sides
from .measure import Measurement

# Sums may be regrouped and fused. The results are of the order of 1.
TOLERANCE = 1e-4


def best(measurements: list[Measurement], task: str) -> float:
    return min(measurement.seconds[task] for measurement in measurements)


def show(seconds: float) -> str:
    return f"{seconds * 1e6:,.0f} µs"


def main() -> None:
    given = options.parse()
    models, own, rivals = sides.measure_all(given.threads, given.library)
    rows = []
    for model in models:
        weft = own[model.name]
        plain, xla = rivals[model.name, False, False], rivals[model.name, True, False]
        callables = rivals[model.name, False, True] + rivals[model.name, True, True]
        for rival in plain + xla + callables:
            if not np.allclose(weft[0].results, rival.results, rtol=0, atol=TOLERANCE):
                sys.exit(f"error: the results of the {model.name} differ")
        for task in weft[0].seconds:
            seconds = best(weft, task)
            row = [f"{model.name}, {task}", show(seconds)]
            for group in (plain, xla), (callables,):
                times = [best(side, task) for side in group]
                row += [*map(show, times), f"{min(times) / seconds:.2f}x"]
            rows.append(row)

    print(f"Threads: {given.threads}\n")
    print("| | Weft | `Session.run` | With XLA | Ratio | Fastest callable | Ratio |")
    print("| --- | ---: | ---: | ---: | ---: | ---: | ---: |")
    for row in rows:
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
