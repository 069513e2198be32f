"""Arrays that stay on a device, and tensor cores, in the simulator."""

import pickle

import numpy as np
import pytest
import weft as w
from numpy.testing import assert_allclose, assert_array_equal

RNG = np.random.default_rng(0)
IMAGE = RNG.integers(0, 100, (9, 70)).astype(np.float32)


def simulate(body, **options):
    return w.function(body, target="gpu-sim", **options)


def upload(array):
    return w.to_device(array, "gpu-sim")


class Foreign:
    """An array of a library that Weft knows only by DLPack."""

    def __init__(self, array):
        self.array, self.streams = array, []

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __dlpack__(self, *, stream=None):
        self.streams.append(stream)
        return self.array.__dlpack__(stream=stream)


def test_results_stay_where_the_arguments_are():
    shift = simulate(lambda a, b: a * 2 + b)
    assert isinstance(shift(IMAGE, IMAGE), np.ndarray)
    value = upload(IMAGE)
    for _ in range(3):
        value = shift(value, IMAGE)
    assert repr(value) == "<weft array of float32[9, 70] on gpu-sim>"
    assert_array_equal(value, IMAGE * 15)
    assert_array_equal(pickle.loads(pickle.dumps(value)), IMAGE * 15)
    assert_array_equal(np.from_dlpack(value, device="cpu"), IMAGE * 15)


@pytest.mark.parametrize("shape", [(), (0, 3), (5,), (2, 3, 4)])
@pytest.mark.parametrize("dtype", ["?", "u1", "i8", "f2", "f8"])
def test_any_array_goes_there_and_back(shape, dtype):
    array = RNG.integers(0, 3, shape).astype(dtype)
    result = simulate(lambda a: w.maximum(a, a))(upload(array.T))
    assert_array_equal(np.asarray(result), array.T, strict=True)


def test_other_libraries_share_their_memory():
    source, target = Foreign(upload(IMAGE)), upload(np.zeros_like(IMAGE))
    simulate(lambda a: a + 1)(source, out=Foreign(target))
    assert_array_equal(target, IMAGE + 1)
    assert source.streams == [1]


def test_outputs_may_lie_on_either_side():
    double = simulate(lambda a: a + a)
    on_host, on_device = np.zeros_like(IMAGE), upload(np.zeros_like(IMAGE))
    double(upload(IMAGE), out=on_host)
    double(on_host, out=on_device)
    assert_array_equal(on_device, IMAGE * 4)


def test_an_output_may_be_its_own_argument():
    flip = simulate(
        lambda a: w.stage(lambda y, x: a[y, a.shape[1] - 1 - x], shape=a.shape)
    )
    value = upload(IMAGE)
    flip(value, out=value)
    assert_array_equal(value, IMAGE[:, ::-1])


def test_scalars_and_scans():
    def count(a):
        total = w.sum(lambda y, x: a[y, x], y=a.shape[0], x=a.shape[1])
        return total, a / total

    total, shares = simulate(count)(upload(IMAGE))
    assert float(total) == IMAGE.sum()
    assert_array_equal(shares, IMAGE / IMAGE.sum())


def test_training_keeps_its_variables_on_the_device():
    def train(target, place):
        weights, steps = w.Variable(np.zeros(70, np.float32)), w.Variable(np.int32(0))

        @w.function(target=target)
        def step(a):
            error = a @ weights - 1
            loss = w.sum(lambda y: error[y] * error[y], y=a.shape[0])
            weights.assign(weights - 1e-7 * w.grad(loss, weights))
            steps.assign(steps + 1)
            return loss

        losses = [float(step(place(IMAGE))) for _ in range(4)]
        assert steps.numpy() == 4
        assert isinstance(weights._elements, type(place(IMAGE)))
        return losses, weights.numpy()

    for got, wanted in zip(
        train("gpu-sim", upload), train("cpu", np.asarray), strict=True
    ):
        # Python's sums may be regrouped.
        assert_allclose(got, wanted, rtol=1e-5)


def wave(a):
    def step(t, u, old):
        p = w.pad(u, "wrap")
        return w.stage(lambda y, x: p[y, x + 1] - old[y, x] / 2, shape=u.shape), u

    return w.iterate(step, (a, a), 5)


def swap(a):
    return w.iterate(lambda t, u, v, s: (v, u, s + u), (a, a * 2, a), 3)


def rows(a):
    def step(t, h, history):
        history[t] = h
        return h * 2, history

    return w.iterate(step, (a[0], a), 4)


def gradient_of_loop(a):
    (last,) = w.iterate(lambda t, u: (u / 2 + a,), (a,), 9)
    return (w.grad(w.sum(last), a),)


def result_twice(a):
    b = a + 1
    return b, b, a


@pytest.mark.parametrize("body", [wave, swap, rows, gradient_of_loop, result_twice])
def test_the_cpu_needs_no_tensor(body):
    """It would refuse an argument or a result that it had to copy."""
    got, wanted = simulate(body)(upload(IMAGE)), w.function(body)(IMAGE)
    for left, right in zip(got, wanted, strict=True):
        assert isinstance(left, w.DeviceArray)
        assert_array_equal(left, right)


@pytest.mark.parametrize("shape", [(), (300,), (0, 3), (70, 3), (2, 3, 2, 9, 40)])
def test_loops_carry_any_shape_into_a_variable(shape):
    start = RNG.integers(0, 9, shape).astype("f2")
    kept = w.Variable(np.zeros_like(start))

    def run(a):
        last, before = w.iterate(lambda t, u, old: (u + old, u), (a, a), 3)
        kept.assign(before)
        return last

    assert_array_equal(simulate(run)(upload(start)), start * 5)
    assert_array_equal(kept.numpy(), start * 3)


def test_loaded_models(tmp_path):
    (tmp_path / "f.mlir").write_text(w.function(lambda a: a * a).mlir(IMAGE))
    result = w.load(tmp_path / "f.mlir", target="gpu-sim")(upload(IMAGE))
    assert isinstance(result, w.DeviceArray)
    assert_array_equal(result, IMAGE * IMAGE)


def test_the_cpu_never_reads_a_device():
    with pytest.raises(w.Error, match="on the simulator, but the target is 'cpu'"):
        w.function(lambda a: a + 1)(upload(IMAGE))
    on_host = simulate(
        lambda a: w.stage(lambda y, x: a[y, x], shape=a.shape, name="copy")
    )
    with pytest.raises(w.Error, match="the CPU needs it"):
        on_host.schedule(lambda s: s.copy.x.vectorize(4))(upload(IMAGE))
    with pytest.raises(w.Error, match="has no device"):
        w.to_device(IMAGE, "cpu")
    with pytest.raises(w.Error, match="there is no GPU 1"):
        w.to_device(IMAGE, "gpu-sim", 1)


@pytest.mark.parametrize(
    ("narrow", "wide", "fastmath", "uses_cores"),
    [
        ("f2", "f2", True, True),
        ("i1", "i4", False, True),
        ("u1", "i4", False, True),
        ("f2", "f4", False, True),
        ("f4", "f4", True, False),
    ],
)
def test_products(narrow, wide, fastmath, uses_cores):
    product = simulate(lambda a, b: a.astype(wide) @ b.astype(wide), fastmath=fastmath)
    for rows, terms, columns in (96, 128, 64), (37, 53, 29), (1, 0, 5):
        a = RNG.integers(-3, 4, (rows, terms)).astype(narrow)
        b = RNG.integers(-3, 4, (terms, columns)).astype(narrow)
        assert_array_equal(product(a, b), a.astype(wide) @ b.astype(wide))
        if rows == 96:
            assert ("tensor_cores" in product.explain(a, b)) == uses_cores


def test_a_schedule_names_tensor_cores():
    def multiply(a, b):
        return w.stage(
            lambda i, j: w.sum(
                lambda k: a[i, k].astype("f4") * b[k, j].astype("f4"), k=16
            ),
            shape=(16, 16),
            name="product",
        )

    def directives(s):
        update = s.product.definition(1)
        update.gpu_single_block()
        update.tensor_cores(update.i, update.j, update.k)

    a, b = RNG.normal(size=(2, 16, 16)).astype("f2")
    result = simulate(multiply, fastmath=True).schedule(directives)(a, b)
    assert_allclose(result, a.astype("f8") @ b.astype("f8"), atol=1e-5)
