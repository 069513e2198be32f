"""Extern stages, prints, checks, random numbers and traces."""

import ctypes
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
import weft as w
from numpy.lib.stride_tricks import sliding_window_view

IMAGE = np.random.default_rng(20).integers(0, 255, (40, 50), "u1")
MEDIANS = np.median(sliding_window_view(np.pad(IMAGE, 1, "edge"), (3, 3)), (2, 3))


def make_median(boxes):
    def median(box, pixels):
        boxes.append(box)
        return np.median(sliding_window_view(pixels, (3, 3)), (2, 3)).astype("u1")

    @w.function
    def doubled(image):
        edge = w.pad(image, "edge", name="edge")
        middle = w.extern(
            median, lambda y, x: {edge: np.s_[y - 1 : y + 2, x - 1 : x + 2]}, dtype="u1"
        )
        return w.stage(lambda y, x: 2.0 * middle[y, x], shape=image.shape, name="out")

    return doubled


def test_a_callable_at_root_and_in_a_window():
    boxes = []
    doubled = make_median(boxes)
    np.testing.assert_array_equal(doubled(IMAGE), 2 * MEDIANS)
    window = doubled.window(*np.s_[3:5, 0:9])
    np.testing.assert_array_equal(window(IMAGE), 2 * MEDIANS[3:5, :9])
    assert boxes == [np.s_[0:40, 0:50], np.s_[3:5, 0:9]]
    assert window.needs(IMAGE) == [np.s_[2:6, 0:10]]


def test_a_callable_in_parallel_strips():
    def strips(s):
        outer, _ = s.out.y.split(16, tail="guard")
        outer.parallel()
        s.median.compute_at(outer)
        s.edge.compute_at(outer)

    boxes = []
    np.testing.assert_array_equal(
        make_median(boxes).schedule(strips)(IMAGE), 2 * MEDIANS
    )
    assert sorted((y.start, y.stop) for y, _ in boxes) == [(0, 16), (16, 32), (32, 40)]


def test_several_inputs_and_results():
    def transform(box, rows, gain):
        spectrum = gain * np.fft.fft(rows)[:, box[1]]
        return spectrum.real, spectrum.imag

    @w.function
    def spectrum(image, gain):
        return w.extern(
            transform,
            lambda y, k: {image: np.s_[y, :], gain: ()},
            dtype=["f8", "f8"],
            shape=image.shape,
        )

    real, imaginary = spectrum(IMAGE, 0.5)
    np.testing.assert_array_equal(real + 1j * imaginary, 0.5 * np.fft.fft(IMAGE))


def test_a_source_is_called_in_each_run_and_may_be_updated():
    frames = iter(range(3))

    @w.function
    def camera(gain):
        frame = w.extern(
            lambda box: np.full(8, next(frames)), lambda x: {}, dtype=int, shape=8
        )
        frame[0] = -1
        return frame * gain

    assert [list(camera(2)[:2]) for _ in range(3)] == [[-2, 0], [-2, 2], [-2, 4]]


def test_a_failure_changes_no_variable():
    calls, total = [], w.Variable(np.zeros(4))

    def broken(box):
        calls.append(box)
        raise KeyError("lost")

    @w.function
    def step():
        total.assign(total + 1 + w.extern(broken, lambda x: {}, dtype=float, shape=4))

    with pytest.raises(
        w.Error, match=r"test_externs.py:\d+: .* raised KeyError\('lost'\)"
    ) as raised:
        step()
    assert isinstance(raised.value.__cause__, KeyError)
    assert len(calls) == 1 and not total.numpy().any()


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (
            lambda a: w.extern(
                lambda box: np.ones(2), lambda x: {}, dtype=float, shape=3
            ),
            r"shape \(2,\), but the box has \(3,\)",
        ),
        (
            lambda a: w.extern(min, lambda x: {a: x}, dtype=float, shape=3),
            "has rank 2, but its footprint has 1",
        ),
        (
            lambda a: w.extern(min, lambda x: [a], dtype=float, shape=3),
            "returns a dict",
        ),
        (
            lambda a: w.extern(
                min, lambda x: {a: np.s_[x - 1, 0]}, dtype=float, shape=3
            ),
            "out of bounds",
        ),
        (
            lambda a: w.extern(
                min, lambda x: {a: np.s_[a[x, 0].astype(int), 0]}, dtype=float, shape=3
            ),
            "only on coordinates",
        ),
        (
            lambda a: w.grad(
                w.sum(w.extern(min, lambda x: {a: np.s_[x, 0]}, dtype=float, shape=3)),
                a,
            ),
            "extern",
        ),
        (lambda a: (w.print(a), a)[1], "use the value that w.print returns"),
        (lambda a: w.print(a, "{} {}", a), "for 2 values, but gets 1"),
        (lambda a: w.print(a, "{:.2f}"), "only a bare"),
        (lambda a: w.random(a), "are integers"),
    ],
)
def test_mistakes(body, message):
    with pytest.raises(w.Error, match=message):
        w.function(body)(np.ones((4, 4)))


def test_a_c_function(tmp_path):
    source = """
    struct part { int *data, type, rank; long *shape, *strides, *origin, *whole; };
    int add_place(const struct part *in, const struct part *out) {
      for (long x = 0; x < out->shape[0]; ++x)
        out->data[x] = in->data[x] + out->origin[0] + x;
      return in->data[0] < 0 ? 7 : 0;
    }"""
    library = tmp_path / "place.so"
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-xc", "-", "-o", library],
        input=source,
        text=True,
        check=True,
    )
    add_place = ctypes.CDLL(str(library)).add_place

    @w.function
    def placed(a):
        return w.extern(add_place, lambda x: {a: x}, dtype="i4", shape=a.shape)

    a = np.full(9, 10, "i4")
    assert list(placed.window(slice(5, 8))(a)) == [15, 16, 17]
    with pytest.raises(w.Error, match=r"'add_place' has returned 7 for \[0 to 9\]"):
        placed(-a)
    (tmp_path / "placed.mlir").write_text(placed.mlir(a))
    assert (
        w.load(tmp_path / "placed.mlir", externs={"add_place": add_place})(a)[8] == 18
    )
    with pytest.raises(w.Error, match="'add_place' is not given"):
        w.load(tmp_path / "placed.mlir")(a)


def test_print(capfd):
    @w.function
    def loud(image):
        def body(y, x):
            pixel = image[y, x]
            return w.print(
                pixel,
                "{{{}, {}}} is {} or {} %",
                y,
                x,
                pixel,
                pixel / 4,
                when=pixel > 200,
            )

        return w.stage(body, shape=image.shape)

    image = np.zeros((3, 70), "u1")
    image[1, 33] = 250
    np.testing.assert_array_equal(loud(image), image)
    assert capfd.readouterr().err == "{1, 33} is 250 or 62.5 %\n"


def test_check():
    @w.function
    def roots(a):
        return w.sqrt(w.check(a, a >= 0, "{} has no root"))

    a = np.arange(100, dtype="f4")
    np.testing.assert_array_equal(roots(a), np.sqrt(a))
    a[77] = -0.1
    with pytest.raises(w.Error, match=r"test_externs.py:\d+: error: -0.1 has no root"):
        roots(a)


@w.function
def noise(seed, size):
    def make(draw, dtype):
        return w.stage(
            lambda y, x: draw(seed, y, x, dtype=dtype),
            shape=(size, size),
            name=draw.__name__,
        )

    return make(w.random, "f4"), make(w.random_normal, "f8")


def test_random_numbers_are_uniform_and_independent():
    uniform, normal = noise(1, 512)
    assert 0 <= uniform.min() and uniform.max() < 1
    counts = np.histogram(uniform, 64, (0, 1))[0]
    assert ((counts - 4096) ** 2 / 4096).sum() < 110
    assert abs(normal.mean()) < 0.01 and abs(normal.std() - 1) < 0.01
    for other in (
        np.roll(uniform, 1, 0),
        np.roll(uniform, 1, 1),
        noise(2, 512)[0],
        normal,
    ):
        assert abs(np.corrcoef(uniform.ravel(), other.ravel())[0, 1]) < 0.01


def test_random_numbers_depend_only_on_their_keys():
    def columns(s):
        s.random.reorder(s.random.x, s.random.y)

    whole = noise(1, 64)[0]
    np.testing.assert_array_equal(noise.schedule(columns)(1, 64)[0], whole)
    np.testing.assert_array_equal(
        noise.window(*np.s_[9:20, 3:7])(1, 999)[0], whole[9:20, 3:7]
    )


def test_trace():
    @w.function
    def twice(image):
        return w.stage(lambda y, x: 2 * image[y, x], shape=image.shape, name="a<b")

    def rows(s):
        s["a<b"].y.parallel()

    picture = ElementTree.fromstring(twice.schedule(rows).trace(IMAGE)._repr_svg_())
    assert len(picture.findall(".//{*}rect")) == 40
    assert picture.find(".//{*}text").text == "a<b"
