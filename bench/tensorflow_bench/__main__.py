"""Prints the table."""

import sys

import numpy as np  # type: ignore[import-not-found, unused-ignore]

from . import options, sides
from .measure import Measurement

# Sums may be regrouped and fused. The results are of the order of 1.
TOLERANCE = 1e-4


def best(measurements: list[Measurement], task: str) -> float:
    return min(measurement.seconds[task] for measurement in measurements)


def main() -> None:
    given = options.parse()
    models, own, rivals = sides.measure_all(given.threads, given.library)
    rows = []
    for model in models:
        weft = own[model.name]
        plain, xla = rivals[model.name, False], rivals[model.name, True]
        for rival in plain + xla:
            if not np.allclose(weft[0].results, rival.results, rtol=0, atol=TOLERANCE):
                sys.exit(f"error: the results of the {model.name} differ")
        for task in weft[0].seconds:
            seconds = best(weft, task)
            times = [seconds, best(plain, task), best(xla, task)]
            cells = [f"{model.name}, {task}", *(f"{t * 1e6:,.0f} µs" for t in times)]
            rows.append([*cells, f"{min(times[1:]) / seconds:.2f}x"])

    print(f"Threads: {given.threads}\n")
    print("| | Weft | TensorFlow | With XLA | Speedup over the faster |")
    print("| --- | ---: | ---: | ---: | ---: |")
    for row in rows:
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
