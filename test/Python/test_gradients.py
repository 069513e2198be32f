"""w.grad against differences of the forward function, and its stated values."""

import numpy as np
import pytest
import weft as w

random = np.random.default_rng(19)
PROGRAMS = {}


def program(*shapes):
    def register(body):
        PROGRAMS[body.__name__] = body, shapes
        return body

    return register


def weigh(result):
    """A scalar in which each point counts differently."""
    result = w.asarray(result)
    weights = w.stage(
        lambda *at: w.cos(sum(1.7 * (n + 1) * i for n, i in enumerate(at)) + 0.3),
        shape=result.shape,
    )
    return w.sum(result * weights)


def add_pad(mode):
    def body(image, taps):
        edge = w.pad(w.tanh(image), mode)
        return w.stage(
            lambda y, x: w.sum(
                lambda k: taps[k] * edge[y + k - 4, x - 2 * k + 3], k=taps.shape[0]
            ),
            shape=image.shape,
        )

    PROGRAMS[f"pad_{mode}"] = body, [(3, 6), (7,)]


for mode in "edge", "reflect", "symmetric", "wrap", "constant":
    add_pad(mode)


@program((9, 7), (7, 5), (5,))
def layer(x, weights, bias):
    hidden = x @ weights + bias
    top = w.max(hidden, axis=1)
    shifted = w.exp(hidden - top[:, None])
    return shifted / w.sum(shifted, axis=1)[:, None]


@program((11, 12), (3, 3))
def strided(image, taps):
    return w.stage(
        lambda y, x: (
            w.sum(lambda i, j: taps[i, j] * image[2 * y + i, 3 * x + j], i=3, j=3) ** 2
        ),
        shape=((image.shape[0] - 1) // 2, image.shape[1] // 3),
    )


@program((5, 6))
def resample(image):
    height, width = image.shape
    large = w.stage(lambda y, x: w.sin(image[y // 2, x // 3]) * (x % 3 + 1))
    flat = w.stage(
        lambda i: large[i // (3 * width), i % (3 * width)], shape=6 * height * width
    )
    return flat[::-1] * flat


@program((6, 7), (5, 8), (5, 8))
def warp(image, rows, columns):
    def sample(y, x):
        v, u = rows[y, x] * 5 - 1, columns[y, x] * 6 - 1
        i, j = w.floor(v).astype("i4"), w.floor(u).astype("i4")

        def at(i, j):
            return image[
                w.clip(i, 0, image.shape[0] - 1), w.clip(j, 0, image.shape[1] - 1)
            ]

        top = at(i, j) + (u - j) * (at(i, j + 1) - at(i, j))
        bottom = at(i + 1, j) + (u - j) * (at(i + 1, j + 1) - at(i + 1, j))
        return top + (v - i) * (bottom - top)

    return w.stage(sample, shape=rows.shape)


@program((20,), (20,))
def histogram(keys, weights):
    bins = w.zeros(4)
    for i in w.over(keys.shape[0]):
        bins[w.clip((keys[i] * 3).astype("i4"), 0, 3)] += keys[i] * weights[i]
    return bins * bins


@program((4, 9), ())
def recursive_filter(signal, decay):
    out = w.copy(signal)
    for y, x in w.over(signal.shape[0], (2, signal.shape[1])):
        out[y, x] = w.tanh(out[y, x] + decay * out[y, x - 1] * out[y, x - 2])
    return out


@program((5, 6))
def alignment(cost):
    table = w.copy(cost)
    for y, x in w.over((1, cost.shape[0]), (1, cost.shape[1])):
        table[y, x] -= w.log(w.exp(-table[y - 1, x]) + w.exp(-table[y, x - 1]))
    return table


@program((3, 4, 5))
def product(x):
    return w.prod(x, axis=(0, 2))


@program((7,), (12,))
def overwrite(start, values):
    out = w.copy(start)
    for i in w.over(values.shape[0]):
        out[i * i % 7] = values[i] * out[(i + 3) % 7]
    return out


@program((9,), ())
def newton(x, start):
    def root(i):
        return w.iterate(
            lambda t, r: ((r + x[i] / r) / 2,),
            (start + 2,),
            until=lambda r: abs(r * r - x[i]) < 1e-3,
        )[0]

    return w.stage(root, shape=x.shape)


@program((6, 5), (6, 5))
def composite(alpha, color):
    def ray(x):
        def step(t, light, seen):
            a = alpha[t, x] / 2
            return light * (1 - a), seen + light * a * color[t, x]

        return w.iterate(step, (1.0, 0.0), alpha.shape[0], lambda t, _: t < 0.1)[1]

    return w.stage(ray, shape=alpha.shape[1])


@program((6, 7), (6, 7), (11,))
def wave(start, speed, source):
    def step(t, past, now):
        u = w.pad(now, "constant")
        return now, w.stage(
            lambda y, x: (
                2 * u[y, x]
                - past[y, x]
                + 0.1 * speed[y, x] * (u[y - 1, x] + u[y, x + 1] - 2 * u[y, x])
                + source[t]
            ),
            shape=now.shape,
        )

    return w.iterate(step, (start, start), source.shape[0])[1]


@program((5,), ())
def settle(x, rate):
    def step(t, v):
        (inner,) = w.iterate(lambda s, u: (w.sin(u) * rate / 2,), (v,), 2, name="inner")
        return ((inner + v) / 3,)

    return w.iterate(step, (x,), until=lambda v: w.max(v) < 0.01)[0]


def check(loss, arguments):
    slopes = w.function(lambda *a: w.grad(loss(*a), a, or_zero=True))(*arguments)
    forward = w.function(loss)
    for n, slope in enumerate(slopes):
        step = random.uniform(-1e-6, 1e-6, np.shape(arguments[n]))
        ahead, behind = (
            forward(
                *(a + sign * step if m == n else a for m, a in enumerate(arguments))
            )
            for sign in (1, -1)
        )
        assert np.shape(slope) == step.shape
        scale = np.abs(slope * step).sum()
        assert abs(np.sum(slope * step) - (ahead - behind) / 2) <= 1e-6 * scale + 1e-14


@pytest.mark.parametrize("name", PROGRAMS)
def test_first_derivative(name):
    body, shapes = PROGRAMS[name]
    check(lambda *a: weigh(body(*a)), [random.uniform(0.2, 1.2, s) for s in shapes])


@pytest.mark.parametrize(
    "name",
    ["pad_edge", "warp", "recursive_filter", "product", "overwrite", "newton", "wave"],
)
def test_second_derivative(name):
    body, shapes = PROGRAMS[name]

    def loss(*arguments):
        return sum(weigh(g * g) for g in w.grad(weigh(body(*arguments)), arguments))

    check(loss, [random.uniform(0.2, 1.2, s) for s in shapes])


def slope(loss, *arguments):
    return w.function(lambda *a: w.grad(loss(*a), a[0]))(*map(np.array, arguments))


@pytest.mark.parametrize(
    "name",
    [
        "sqrt",
        "cbrt",
        "exp",
        "exp2",
        "expm1",
        "log",
        "log2",
        "log10",
        "log1p",
        "sin",
        "cos",
        "tan",
        "arcsin",
        "arccos",
        "arctan",
        "sinh",
        "cosh",
        "tanh",
        "arcsinh",
        "arccosh",
        "arctanh",
        "erf",
    ],
)
def test_function(name):
    x = np.linspace(0.1, 0.9, 5) + (name == "arccosh")
    check(lambda x: weigh(getattr(w, name)(x)), [x])


def test_functions_of_two():
    def loss(a, b):
        return weigh(w.arctan2(a, b) + a**b + a % (b / 3) + w.copysign(a, -b) + a / b)

    check(loss, [random.uniform(0.2, 1.2, 6), random.uniform(0.2, 1.2, 6)])


def test_kinks_and_ties():
    x = [-1.0, 0.0, 2.0, 2.0]
    assert list(slope(lambda x: w.sum(w.maximum(x, 0)), x)) == [0, 0.5, 1, 1]
    assert list(slope(lambda x: w.sum(w.minimum(x, 2)), x)) == [1, 1, 0.5, 0.5]
    assert list(slope(lambda x: w.sum(abs(x)), x)) == [-1, 0, 1, 1]
    assert list(slope(lambda x: w.sum(w.floor(x)), x)) == [0, 0, 0, 0]
    assert list(slope(w.max, [4.0, 1.0, 4.0, 4.0, 4.0])) == [0.25, 0, 0.25, 0.25, 0.25]
    assert list(slope(w.max, [-np.inf, -np.inf])) == [0.5, 0.5]
    assert list(slope(w.prod, [3.0, 0.0, 5.0])) == [0, 15, 0]
    assert list(slope(lambda x: w.sum(x**0.0 + x**3.0), [0.0, 2.0])) == [0, 12]


@pytest.mark.parametrize("fastmath", [False, True])
def test_a_branch_not_taken_adds_no_nan(fastmath):
    @w.function(fastmath=fastmath)
    def slopes(x, gain):
        loss = w.sum(w.where(x > 0, gain * w.sqrt(x) + 1 / x, x))
        return w.grad(loss, [x, gain])

    by_x, by_gain = slopes(np.array([-4.0, 0.0, 4.0]), np.array(2.0))
    assert list(by_x) == [1, 1, 0.4375] and by_gain == 2


def test_a_masked_row_of_a_product_adds_no_nan():
    x = np.array([[1.0, 2.0], [np.nan, np.inf]])

    def loss(weights, x):
        return w.sum(w.where(w.arange(2)[:, None] == 0, x @ weights, 0))

    assert slope(loss, np.ones((2, 5)), x).tolist() == [[1] * 5, [2] * 5]


def test_a_point_that_nothing_reads_adds_no_nan():
    assert list(slope(lambda x: w.sum(w.sqrt(x)[::2]), [4.0, -1.0, 1.0])) == [
        0.25,
        0,
        0.5,
    ]


def test_second_derivative_where_the_cotangent_is_zero():
    def curvature(x):
        y = w.where(x > -1, w.sin(x), 0)
        return w.sum(w.grad(w.sum(y * y), x))

    assert list(slope(curvature, [0.0])) == [2]


def test_stop_gradient():
    assert list(slope(lambda x: w.sum(x * w.stop_gradient(x)), [3.0, 5.0])) == [3, 5]
    assert list(slope(lambda x: w.sum(w.stop_gradient(x)), [3.0])) == [0]


def test_an_empty_result_has_zeros():
    def loss(x, taps):
        n = taps.shape[0]
        valid = w.stage(
            lambda i: w.sum(lambda k: taps[k] * w.exp(x[i + k]), k=n),
            shape=x.shape[0] - n + 1,
        )
        return w.sum(valid * valid) + w.sum(x)

    assert list(slope(loss, [1.0, 2.0], [1.0, 1.0, 1.0])) == [1, 1]


def test_gradient_for_an_intermediate_and_a_variable():
    gain = w.Variable(np.array([1.0, 2.0]))

    @w.function
    def step(x):
        hidden = gain * x
        by_hidden, by_gain = w.grad(w.sum(hidden * hidden), [hidden, gain])
        gain.assign(gain - 0.5 * by_gain)
        return by_hidden

    assert list(step(np.array([1.0, 3.0]))) == [2, 12]
    assert list(gain.numpy()) == [0, -16]


def test_descent_inside_a_loop():
    @w.function
    def fit(start, target):
        def step(t, x):
            return (x - 0.25 * w.grad(w.sum((x - target) ** 2), x),)

        return w.iterate(step, (start,), 3)[0]

    assert list(fit(np.array([8.0, 0.0]), np.array([0.0, 8.0]))) == [1, 7]


def test_sums_of_halves_keep_growing():
    assert slope(lambda g, x: w.sum(g * x), np.float16(1), np.ones(5000, "f2")) == 5000


def test_schedules_keep_the_bits():
    body, _ = PROGRAMS["pad_edge"]

    def slopes(image, taps):
        smooth = w.stage(
            lambda y, x: w.sin(image[y, x]), shape=image.shape, name="smooth"
        )
        return w.grad(w.sum(body(smooth, taps) ** 2), [image, taps])

    def directives(s):
        s.smooth.grad.compute_root()
        s.smooth.grad.x.vectorize(4)
        s.smooth.grad.y.parallel()

    arguments = random.random((70, 90), "f4"), random.random(7, "f4")
    plain = w.function(slopes, threads=1)(*arguments)
    scheduled = w.function(slopes, threads=3).schedule(directives)(*arguments)
    for first, second in zip(plain, scheduled):
        np.testing.assert_array_equal(first, second)


@pytest.mark.parametrize(
    "loss, argument, message",
    [
        (
            lambda x: w.sum(x * 0.5),
            [1, 2],
            "only floats have gradients, and this is int64",
        ),
        (lambda x: w.argmax(x), [1.0], "the loss is int64"),
        (lambda x: x, [1.0], "must be a scalar"),
        (lambda x: w.sum(x.astype("i4") * 0.5), [1.0], "only through integers"),
        (lambda x: w.asarray(2.0), [1.0], "does not depend on"),
        (lambda x: w.sum(lambda i: x[i + 1], i=x.shape[0]), [1.0], "out of bounds"),
        (lambda x: x[x[0].astype("i4")], [7.0], "out of bounds"),
    ],
)
def test_errors(loss, argument, message):
    with pytest.raises(w.Error, match=f"test_gradients.py.*{message}"):
        slope(loss, argument)


def test_to_torch():
    torch = pytest.importorskip("torch")

    @w.function
    def both(x, scale, y):
        return w.tanh(x) * scale * y, w.argmax(x), w.sum(x * x)

    function = both.to_torch()
    x, y = (torch.rand(5, dtype=torch.float64, requires_grad=True) for _ in "xy")

    def floats(x, y):
        first, _, second = function(x, 1.5, y)
        return first, second

    assert torch.autograd.gradcheck(floats, (x, y))
    assert torch.autograd.gradgradcheck(floats, (x, y))
    compiled = torch.compile(floats, fullgraph=True, backend="aot_eager", dynamic=True)
    (slope,) = torch.autograd.grad(compiled(x, y)[0].sum(), x)
    torch.testing.assert_close(slope, 1.5 * y / torch.cosh(x) ** 2)
