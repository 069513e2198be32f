import signal

import numpy as np
import pytest
import weft as w
from numpy.testing import assert_allclose, assert_array_equal

random = np.random.default_rng(17)


def smooth(mode):
    def step(t, u):
        p = w.pad(u, mode)
        return (
            w.stage(
                lambda y, x: (p[y - 1, x] + p[y + 1, x + 2] + p[y, x - 1]) / 3,
                shape=u.shape,
            ),
        )

    return w.function(lambda start, steps: w.iterate(step, (start,), steps)[0])


@pytest.mark.parametrize("mode", ["edge", "wrap", "reflect", "symmetric", "constant"])
def test_tiles_in_time_keep_the_bits(mode):
    tiled = smooth(mode).schedule(lambda s: s.tile_steps(3, (8, 16)))
    u = start = random.random((37, 53), "f4")
    for steps in range(9):
        assert_array_equal(tiled(start, steps), u)
        p = np.pad(u, 2, mode)
        u = (p[1:-3, 2:-2] + p[3:-1, 4:] + p[2:-2, 1:-3]) / 3
    assert_array_equal(tiled(start, -4), start)


def relax(t, u):
    u[1:-1, 1:-1] = (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]) / 4
    u[:, 0] = 1
    return (u,)


def test_slices_can_be_tiled_and_empty():
    plain = w.function(lambda start, n: w.iterate(relax, (start,), n)[0])
    tiled = plain.schedule(lambda s: s.tile_steps(4, (8,)))
    for shape in (40, 21), (2, 9), (30, 30):
        start = random.random(shape)
        u = start.copy()
        for t in range(7):
            relax(t, u)
        assert_array_equal(plain(start, 7), u)
        assert_array_equal(tiled(start, np.int32(7)), u)


def test_two_fields_read_each_other():
    def step(t, e, h):
        pe = w.pad(e, "wrap")
        h = w.stage(lambda x: h[x] + (pe[x + 1] - e[x]) / 2, shape=h.shape)
        ph = w.pad(h, "wrap")
        return w.stage(
            lambda x: e[x] + (h[x] - ph[x - 1]) / 2 + (x == 3) * t, shape=e.shape
        ), h

    run = w.function(lambda e: w.iterate(step, (e, w.zeros(e.shape)), 11))
    e, h = (start := random.random(90)), np.zeros(90)
    for t in range(11):
        h = h + (np.roll(e, -1) - e) / 2
        e = e + (h - np.roll(h, 1)) / 2 + (np.arange(90) == 3) * t
    assert_array_equal(run(start), (e, h))
    assert_array_equal(run.schedule(lambda s: s.tile_steps(4, (16,)))(start), (e, h))


def test_conjugate_gradients_stop_on_their_residual():
    @w.function
    def solve(a, b):
        def step(t, x, r, p, count):
            q = a @ p
            alpha = w.sum(r * r) / w.sum(p * q)
            new = r - alpha * q
            return (
                x + alpha * p,
                new,
                new + w.sum(new * new) / w.sum(r * r) * p,
                count + 1,
            )

        x, _, _, count = w.iterate(
            step, (b * 0, b, b, 0), until=lambda x, r, p, count: w.max(abs(r)) < 1e-10
        )
        return x, count

    m, b = random.random((20, 20)), random.random(20)
    a = m @ m.T + np.eye(20)
    x, count = solve(a, b)
    assert_allclose(x, np.linalg.solve(a, b), atol=1e-8)
    assert 5 < count < 40
    assert solve(a, b * 0)[1] == 0


def test_a_recurrent_layer_keeps_each_state():
    @w.function
    def layer(xs, weights):
        def step(t, h, hs, total):
            h = w.tanh(h @ weights + xs[t])
            hs[t] = h
            return h, hs, total + h[0]

        return w.iterate(
            step,
            (w.zeros(xs.shape[1], "f4"), w.zeros(xs.shape, "f4"), 0.0),
            xs.shape[0],
        )[1:]

    xs, weights = random.random((6, 9), "f4"), random.random((9, 9), "f4") - 0.5
    hs = [np.zeros(9, "f4")]
    for x in xs:
        hs.append(np.tanh(hs[-1] @ weights + x))
    states, total = layer(xs, weights)
    assert_allclose(states, hs[1:], atol=1e-5)
    assert total.dtype == np.float32
    assert total == pytest.approx(sum(h[0] for h in hs), abs=1e-5)


def test_the_step_may_bound_a_range_and_an_inner_loop():
    @w.function
    def run(a):
        def outer(t, u, total):
            (u,) = w.iterate(lambda _, v: (v + 1,), (u,), t)
            return u, total + w.sum(lambda k: a[k], k=t + 1)

        return w.iterate(outer, (a, 0), a.shape[0])

    a = np.arange(5)
    u, total = run(a)
    assert_array_equal(u, a + 10)
    assert total == a.cumsum().sum()


def test_the_count_may_come_from_data():
    run = w.function(lambda a: w.iterate(lambda t, u: (u * 2,), (a,), w.min(a))[0])
    assert_array_equal(run(np.array([5, 3, 4])), [40, 24, 32])


@pytest.mark.parametrize("target", ["cpu", "gpu-sim"])
def test_a_lane_that_has_finished_reads_nothing(target):
    @w.function(target=target)
    def depths(parents):
        def climb(i):
            return w.iterate(
                lambda t, node, n: (parents[node], n + 1),
                (parents[i], 0),
                until=lambda node, n: node < 0,
            )[1]

        return w.stage(climb, shape=parents.shape)

    parents = np.array([-1000, *(random.integers(n) for n in range(1, 100))])
    expected = [0]
    for parent in parents[1:]:
        expected.append(expected[parent] + 1)
    assert_array_equal(depths(parents), expected)
    parents[50] = 100
    with pytest.raises(w.Error, match="out of bounds"):
        depths(parents)


def test_sums_and_loops_nest_within_a_point():
    @w.function
    def roots(c, guesses):
        def newton(t, x):
            value = w.sum(lambda k: c[k] * x**k, k=c.shape[0])
            return (
                x - value / w.sum(lambda k: k * c[k] * x ** (k - 1), k=(1, c.shape[0])),
            )

        return w.stage(
            lambda i: w.iterate(newton, (guesses[i],), 30)[0], shape=guesses.shape
        )

    assert_allclose(roots(np.array([6.0, -5, 1]), np.array([0.5, 9.0] * 9)), [2, 3] * 9)


def warp(a, b):
    cost = w.full((a.shape[0] + 1, b.shape[0] + 1), np.inf, "f4", name="cost")
    cost[0, 0] = 0
    for i, j in w.over((1, a.shape[0] + 1), (1, b.shape[0] + 1)):
        best = w.minimum(w.minimum(cost[i - 1, j], cost[i, j - 1]), cost[i - 1, j - 1])
        cost[i, j] = abs(a[i - 1] - b[j - 1]) + best
    return cost


def distance(a, b):
    cost = w.zeros((a.shape[0] + 1, b.shape[0] + 1), "i4", name="cost")
    cost[:, 0] = w.arange(a.shape[0] + 1, "i4")
    cost[0, :] = w.arange(b.shape[0] + 1, "i4")
    for i, j in w.over((1, a.shape[0] + 1), (1, b.shape[0] + 1)):
        gap = w.minimum(cost[i - 1, j], cost[i, j - 1]) + 1
        cost[i, j] = w.minimum(gap, cost[i - 1, j - 1] + (a[i - 1] != b[j - 1]))
    return cost


@pytest.mark.parametrize("fill", [warp, distance])
def test_a_recurrence_keeps_only_its_front(fill):
    a, b = (
        random.integers(4, size=300).astype("f4"),
        random.integers(4, size=411).astype("f4"),
    )
    table = w.function(fill).schedule(lambda s: s.without_auto())(a, b)
    assert_array_equal(w.function(fill)(a, b), table)
    skewed = w.function(fill).schedule(
        lambda s: s.cost.wavefront((4, 16)).lane.vectorize()
    )
    assert_array_equal(skewed(a, b), table)
    last = w.function(lambda a, b: fill(a, b)[-1, -1])
    assert last(a, b) == table[-1, -1]
    assert max(stage.bytes for stage in last.profile(a, b).stages) < 10_000


def test_an_endless_loop_can_be_interrupted():
    total = w.Variable(np.zeros(3))

    @w.function
    def in_all(limit):
        total.assign(
            w.iterate(lambda t, u: (u + 1,), (total,), until=lambda u: u[0] == limit)[0]
        )

    @w.function
    def in_each(limit):
        def count(i):
            return w.iterate(
                lambda t, n: (n + 1,), (total[i],), until=lambda n: n == limit
            )[0]

        total.assign(w.stage(count, shape=3))

    def stop(*_):
        raise KeyboardInterrupt

    earlier = signal.signal(signal.SIGALRM, stop)
    try:
        for limit, run in enumerate((in_all, in_each), 1):
            run(float(limit))
            signal.setitimer(signal.ITIMER_REAL, 0.1)
            with pytest.raises(KeyboardInterrupt):
                run(0.5)
            assert_array_equal(total.numpy(), [limit] * 3)
    finally:
        signal.signal(signal.SIGALRM, earlier)


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (
            lambda t, u: (u[1:],),
            "must keep its shape, but axis 0 has 5 elements, and then 4",
        ),
        (lambda t, u: (w.sum(u),), "has rank 1, and its next value 0"),
        (lambda t, u: (u / 2,), "is int64, and its next value float64"),
        (lambda t, u: u, "must return a tuple of 1"),
        (lambda t, u: (u + u[t],), "out of bounds"),
        (lambda t, u: (w.Variable(1).assign(t),), "outside all stages and loops"),
    ],
)
def test_a_wrong_step_is_located(step, message):
    with pytest.raises(w.Error, match=message) as caught:
        w.function(lambda a: w.iterate(step, (a,), 6)[0])(np.arange(5))
    assert "test_iterate.py" in str(caught.value)


def test_a_step_changes_and_leaks_nothing_else():
    def changes(a):
        log = w.zeros(4)

        def step(t, u):
            log[t] = u[0]
            return (u,)

        return w.iterate(step, (a,), 4)[0], log

    def leaks(a):
        seen = []
        w.iterate(lambda t, u: (seen.append(u + 1) or u,), (a,), 4)
        return seen[0]

    with pytest.raises(w.Error, match="make it part of the state"):
        w.function(changes)(np.ones(2))
    with pytest.raises(w.Error, match="outside its loop"):
        w.function(leaks)(np.ones(2))
