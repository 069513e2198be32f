"""Each error names the user's line, which is marked here, and a remedy."""

import inspect

import numpy as np
import pytest
import weft as w

CASES = []


def refused(pattern):
    return lambda body: CASES.append(pytest.param(body, pattern, id=body.__name__))


@refused("rank 2, but gets 1 subscripts")
def too_few_subscripts(a):
    return w.stage(lambda i: a[i], shape=3)  # here


@refused("rank 2, but gets 3")
def too_many_subscripts(a):
    return a[0, 0, 0]  # here


@refused("not defined for float32.*astype")
def wrong_type(a):
    return a << 1  # here


@refused("integer is needed.*astype")
def float_subscript(a):
    return w.stage(lambda y, x: a[y / 2, x], shape=a.shape)  # here


@refused("300 does not fit uint8")
def large_number(a):
    return a.astype("u1") + 300  # here


@refused("(?s)out of bounds.*w.pad")
def outside_an_argument(a):
    @w.stage(shape=a.shape)
    def out(y, x):
        return a[y, x - 1]  # here

    return out


@refused("(?s)out of bounds.*w.pad")
def outside_a_stage_with_a_shape(a):
    ramp = w.stage(lambda i: i, shape=a.shape[0])
    return w.stage(lambda i: ramp[i + 1], shape=a.shape[0])  # here


@refused("out of bounds")
def store_outside(a):
    counts = w.zeros(4)
    for i in w.over(a.shape[1]):
        counts[i] += 1  # here
    return counts


@refused("out of bounds")
def outside_by_data(a):
    return w.stage(lambda y, x: a[y, a[y, x].astype(int) + 9], shape=a.shape)  # here


@refused("(?s)cannot be bounded.*w.clip")
def unbounded(a):
    edge = w.pad(a, "edge")
    return w.stage(lambda y, x: edge[y, a[y, x].astype(int)], shape=a.shape)  # here


@refused("w.where")
def branch(a):
    return a if a[0, 0] > 0 else -a  # here


@refused("w.over")
def python_loop(a):
    return sum(a[i, 0] for i in range(a.shape[0]))  # here


@refused("has no shape")
def shapeless(a):
    return w.stage(lambda i: i)  # here


@refused("w.copy")
def write_to_an_argument(a):
    a[0, 0] = 1  # here


@refused("cannot be left early")
def leave_a_loop(a):
    out = w.zeros(3)
    for i in w.over(3):  # here
        out[i] = 1
        break
    return out


@refused("depends on the order")
def entangled_updates(a):
    p, q = w.zeros(5), w.zeros(5)
    for i in w.over((1, 5)):
        p[i] = q[i - 1] + 1
        q[i] = p[i] * 2  # here
    return q


@refused("assigns to no point")
def sum_in_a_python_variable(a):
    total = 0
    for _ in w.over(3):  # here
        total += a[0, 0]
    return total


@refused("at least one element")
def maximum_of_nothing(a):
    return w.max(a[:0])  # here


@refused("row of 6 elements cannot multiply a column of 5")
def wrong_product(a):
    return a @ a  # here


@refused("too large|out of memory|exceed")
def huge(a):
    return w.zeros((1 << 40, 1 << 40))  # here


def find_mark(function):
    lines, first = inspect.getsourcelines(function)
    return first + next(n for n, line in enumerate(lines) if "# here" in line)


@pytest.mark.parametrize(("body", "pattern"), CASES)
def test_programs(body, pattern):
    with pytest.raises(w.Error, match=pattern) as caught:
        w.function(body)(np.ones((5, 6), "f4"))
    assert str(caught.value).startswith(f"{__file__}:{find_mark(body)}:")


@w.function
def scan(a):
    sums = w.copy(a, name="sums")
    for i in w.over((1, a.shape[0])):
        sums[i] += sums[i - 1]
    return sums


def parallel_scan(s):
    s.sums.r0.parallel()  # here


def unknown_loop(s):
    s.sums.y.unroll(2)  # here


def unknown_stage(s):
    s.sum.compute_root()  # here


@pytest.mark.parametrize("directives", [parallel_scan, unknown_loop, unknown_stage])
def test_schedules(directives):
    with pytest.raises(w.Error) as caught:
        scan.schedule(directives)(np.ones(9))
    assert str(caught.value).startswith(f"{__file__}:{find_mark(directives)}:")


@pytest.mark.parametrize(
    "argument",
    [
        None,
        "text",
        [1, 2],
        1j,
        1 << 70,
        np.ones(2, "c8"),
        np.array(["a"]),
        np.array([None]),
        np.ones(2, "g"),
        np.ones(2, "M8[s]"),
        np.zeros(2, "f4,f4"),
        np.ma.array([1.0], mask=[1]),
    ],
    ids=repr,
)
def test_arguments(argument):
    double = w.function(lambda a: w.stack([a, a]))
    for known in 1, np.ones(1), np.ones(2):
        double(known)
    with pytest.raises(w.Error, match="test_errors.py:.*argument 1"):
        double(argument)


def test_a_value_does_not_outlive_its_trace():
    kept = []
    w.function(lambda a: kept.append(a) or a)(np.ones(2))
    with pytest.raises(w.Error, match="another call"):
        w.function(lambda a: a + kept[0])(np.ones(2))
    with pytest.raises(w.Error, match="only inside"):
        kept[0] + 1
