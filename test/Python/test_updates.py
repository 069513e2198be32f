"""Random loops of assignments do what Python's own loops do, or are refused.

WEFT_SEEDS=N tries N seeds.
"""

import itertools
import os
import random
from types import SimpleNamespace

import numpy as np
import pytest
import weft as w
from numpy.testing import assert_array_equal

SIDE = 6


def over(*ranges):
    return itertools.product(*(range(*r) for r in ranges))


PLAIN = SimpleNamespace(copy=np.copy, over=over, maximum=np.maximum)


def write_program(rng):
    def place(names):
        def subscript():
            i, j = rng.choice("ij"), rng.choice("ij")
            forms = [
                f"({i} + 1) % n",
                f"n - 1 - {i}",
                f"picks[{i}, {j}]",
                "2",
                f"{i} // 2",
            ]
            return rng.choice(forms) if rng.random() < 0.3 else None

        order = rng.choice(["ij", "ij", "ij", "ji", "ii"])
        return f"{rng.choice(names)}[{', '.join(subscript() or v for v in order)}]"

    lines = [
        "def program(x, a, picks):",
        " n, p, q = a.shape[0], x.copy(a), x.copy(a * 3)",
    ]
    for _ in range(rng.randint(1, 2)):
        ranges = (rng.choice(["(0, n)", "(0, n)", "(1, n - 1)"]) for _ in range(2))
        lines.append(f" for i, j in x.over({', '.join(ranges)}):")
        for _ in range(rng.choice([1, 1, 2, 3])):
            left, right = place("apq"), place("aapq")
            value = rng.choice(
                [left, f"{left} * 3 - {right} + i", f"x.maximum({left}, {right})"]
            )
            lines.append(
                f"  {place('pq')} {rng.choice(['=', '+=', '+=', '-='])} {value}"
            )
        if rng.random() < 0.3:
            lines.append(" q = q + p")
    return "\n".join([*lines, " return p, q"])


@pytest.mark.parametrize("seed", range(int(os.environ.get("WEFT_SEEDS", "4"))))
def test_loops(seed):
    rng, numbers = random.Random(seed), np.random.default_rng(seed)
    arguments = [numbers.integers(0, SIDE, (SIDE, SIDE)) for _ in range(2)]
    accepted = 0
    while accepted < 8:
        source, scope = write_program(rng), {}
        exec(source, scope)  # noqa: S102
        program = scope["program"]
        try:
            got = w.function(lambda a, picks, f=program: f(w, a, picks))(*arguments)
        except w.Error as error:
            assert "depends on the order" in str(error), source
            continue
        with np.errstate(over="ignore"):
            assert_array_equal(got, program(PLAIN, *arguments), source)
        accepted += 1
