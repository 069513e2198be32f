"""Stages, reductions, updates, whole tensors and variables, against NumPy."""

import numpy as np
import pytest
import weft as w
from numpy.testing import assert_allclose, assert_array_equal

rng = np.random.default_rng(0)


def check(formula, *arguments):
    """`formula` takes the library, and gives several results."""
    got = w.function(lambda *a: formula(w, *a))(*arguments)
    for number, (own, want) in enumerate(
        zip(got, formula(np, *arguments), strict=True)
    ):
        assert_array_equal(own, want, strict=True, err_msg=f"result {number}")


def whole_numbers(shape, dtype):
    return rng.integers(0, 9, shape).astype(dtype)


@pytest.mark.parametrize("mode", ["edge", "reflect", "symmetric", "wrap", "constant"])
def test_pads(mode):
    @w.function
    def widen(a):
        shape = a.shape[0] + 14, a.shape[1] + 14
        given, made = w.pad(a, mode, 200), w.pad(a + 1, mode, 200)
        return [
            w.stage(lambda y, x, p=p: p[y - 7, x - 7], shape=shape)
            for p in (given, made)
        ]

    options = {"constant_values": 200} if mode == "constant" else {}
    for shape in (3, 5), (1, 9):
        a = whole_numbers(shape, "u1")
        assert_array_equal(
            widen(a), [np.pad(b, 7, mode, **options) for b in (a, a + 1)]
        )


@pytest.mark.parametrize("dtype", ["?", "i1", "u2", "f2", "f4", "f8"])
def test_reductions_over_axes(dtype):
    def formula(x, a):
        return [
            *(x.sum(a), x.sum(a, 1), x.sum(a, (0, -1), keepdims=True), x.prod(a, 0)),
            *(x.max(a), x.min(a, 2), x.argmax(a), x.argmin(a, 1), x.mean(a, 1)),
        ]

    check(formula, whole_numbers((3, 8, 5), dtype))


def test_a_nan_wins_a_search():
    a = np.float32([[1, np.nan, 3, np.nan, 0], [-np.inf] * 5])
    check(lambda x, a: [x.max(a, 1), x.argmax(a, 1), x.argmin(a, 1)], a)


def test_a_long_sum_keeps_its_small_terms():
    assert_allclose(w.function(w.mean)(np.full(1 << 25, 0.1, "f4")), 0.1, rtol=1e-6)


def test_reductions_over_variables():
    @w.function
    def peaks(a):
        return w.stage(
            lambda y: w.argmax(
                lambda k: w.sum(lambda i, j: a[y + i, k + j], i=2, j=(-1, 2)),
                k=(1, a.shape[1] - 1),
            ),
            shape=a.shape[0] - 1,
        )

    a = whole_numbers((9, 20), "i4")
    sums = np.lib.stride_tricks.sliding_window_view(a, (2, 3)).sum((2, 3))
    assert_array_equal(peaks(a), sums.argmax(1) + 1)


def test_broadcasting_follows_each_call():
    add = w.function(lambda a, b: a + b)
    for shapes in (
        [(5, 6), (5, 6)],
        [(1, 6), (5, 1)],
        [(7, 8), (7, 8)],
        [(0, 6), (1, 6)],
        [(5, 6), (6,)],
    ):
        a, b = (whole_numbers(shape, "f4") for shape in shapes)
        assert_array_equal(add(a, b), a + b, strict=True)
    with pytest.raises(w.Error, match="5 and 7 do not broadcast|7 and 5 do not"):
        add(np.ones((5, 6), "f4"), np.ones((7, 6), "f4"))


@pytest.mark.parametrize(
    "shapes",
    [
        [(7, 9), (9, 5)],
        [(9,), (9, 6)],
        [(2, 1, 7, 9), (3, 9, 5)],
        [(9,), (9,)],
        [(5, 0), (0, 5)],
    ],
)
def test_matrix_products(shapes):
    check(lambda _, a, b: [a @ b], *(whole_numbers(shape, "f4") for shape in shapes))


def test_slices_and_lookups():
    def formula(x, a, picks):
        return [
            *(
                a[1:-1, ::2],
                a[::-1],
                a[..., None, 2],
                a[-1],
                a[5:2],
                a[100:],
                a[-2::-3],
                a.T,
            ),
            *(a[0][picks], x.stack([a, a * 2], -1), x.arange(a.shape[1]) * a),
        ]

    check(formula, whole_numbers((6, 9), "i2"), whole_numbers((2, 5), "i8"))


def test_python_numbers_are_weak_and_not_compiled_in():
    calls = []

    @w.function
    def scale(a, factor, count, flag):
        calls.append(None)
        return w.stage(lambda i: w.where(flag, a[i] * factor, count), shape=count)

    a = np.float32([1, 2, 3])
    assert_array_equal(scale(a, 0.5, 2, True), np.float32([0.5, 1]), strict=True)
    assert_array_equal(scale(a, factor=2.0, count=3, flag=True), a * 2, strict=True)
    assert_array_equal(scale(a, 2.0, 3, False), [3, 3, 3])
    assert len(calls) == 2


def test_updates():
    @w.function
    def several(a, bins):
        counts, totals = w.zeros(9, "i4"), w.zeros(9, "f4")
        for y, x in w.over(*a.shape):
            counts[bins[y, x]] += 1
            totals[bins[y, x]] += a[y, x]
        before = counts + 0
        counts[0] = -1
        scan = w.copy(a)
        for y, x in w.over(a.shape[0], (1, a.shape[1])):
            scan[y, x] += scan[y, x - 1]
        framed = a * 2
        framed[1:-1, 1:-1] = a[:-2, 2:]
        return before, counts, totals, scan, framed

    a, bins = whole_numbers((7, 11), "f4"), whole_numbers((7, 11), "i8")
    before, counts, totals, scan, framed = several(a, bins)
    assert_array_equal(before, np.bincount(bins.ravel(), minlength=9))
    assert_array_equal(counts, [-1, *before[1:]])
    assert_array_equal(totals, np.bincount(bins.ravel(), a.ravel(), 9))
    assert_array_equal(scan, a.cumsum(1))
    want = a * 2
    want[1:-1, 1:-1] = a[:-2, 2:]
    assert_array_equal(framed, want)
    for bad in 9, -1, 1 << 40:
        bins[3, 3] = bad
        with pytest.raises(w.Error, match="out of bounds"):
            several(a, bins)


def test_a_recurrence_in_two_dimensions():
    @w.function
    def distance(a, b):
        table = w.stage(
            lambda i, j: (i + j).astype("i4"), shape=(a.shape[0] + 1, b.shape[0] + 1)
        )
        for i, j in w.over((1, a.shape[0] + 1), (1, b.shape[0] + 1)):
            gap = w.minimum(table[i - 1, j], table[i, j - 1]) + 1
            table[i, j] = w.minimum(gap, table[i - 1, j - 1] + (a[i - 1] != b[j - 1]))
        return table[-1, -1]

    assert distance(*(np.frombuffer(s, "u1") for s in (b"kitten", b"sitting"))) == 3


@pytest.mark.parametrize("dtype", ["i4", "i8"])
def test_a_clamp_that_leaves_room_needs_no_check(dtype):
    @w.function
    def step(a, places):
        at = w.clip(places.astype(dtype), 0, a.shape[0] - 2)
        return a[at + 1] - a[at]

    a, places = np.float32([0, 1, 4, 9]), np.float32([-1e20, 1.5, 3e9, 1e20])
    assert_array_equal(step(a, places), [1, 3, 5, 5])
    assert "checks" not in step.explain(a, places)
    with pytest.raises(w.Error, match="out of bounds"):
        step(a[:1], places)


@pytest.mark.parametrize("fastmath", [False, True])
def test_coordinates_convert_exactly(fastmath):
    @w.function(fastmath=fastmath)
    def ramp(n):
        far = w.stage(lambda i: i * 3 - (1 << 40) + 65536, shape=n)
        return w.arange(n) + 0.5, far.astype("f4"), far * 0.25

    far = np.arange(999) * 3 - (1 << 40) + 65536
    assert_array_equal(ramp(999), [np.arange(999) + 0.5, far.astype("f4"), far * 0.25])


def test_functions_nest_and_capture():
    table = np.float32([3, 5, 7])
    look_up = w.function(lambda i: w.asarray(table)[i])
    twice = w.function(lambda i: look_up(i) + look_up(2 - i) * table[0])
    assert_array_equal(twice(np.int8([0, 2])), [24, 16])


def test_a_long_chain():
    def formula(_, a):
        for step in range(1200):
            a = a + step
        return [a]

    check(formula, np.int32([1, 2]))


def test_names_stay_text():
    @w.function
    def größe(run, result0):
        first = w.stage(lambda é: run[é] + 1, name='a "b"\n\\ loc(')
        return w.stage(lambda i: first[i] * result0, shape=run.shape, name="<b>")

    arguments = np.int32([1, 2]), 3
    assert_array_equal(größe(*arguments), [6, 9])
    assert "&lt;b&gt;" in größe.profile(*arguments)._repr_html_()


def test_variables_are_shared_and_survive_failures():
    total = w.Variable(np.zeros(3, "f4"))

    @w.function
    def add(a, at):
        total.assign(total + a)
        total[0] = 100
        return a[at]

    read = w.function(lambda: total * 2)
    add(np.float32([1, 2, 3]), 0)
    with pytest.raises(w.Error, match="out of bounds"):
        add(np.float32([1, 2, 3]), 3)
    assert_array_equal(read(), [200, 4, 6])
    total.assign(1)
    assert_array_equal(read(), [2, 2, 2])


def test_the_simulator_runs_it():
    a = whole_numbers((40, 50), "f4")
    assert_array_equal(w.function(lambda a: a @ a.T, target="gpu-sim")(a), a @ a.T)
