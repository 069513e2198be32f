"""Windows, their queries, and parts."""

import numpy as np
import pytest
import weft as w

random = np.random.default_rng(20)
IMAGE = random.random((40, 50), "f4")
WINDOWS = [
    np.s_[:3, :4],
    np.s_[10:20, 45:],
    np.s_[-1:, 7:9],
    np.s_[5:5, :],
    np.s_[:, :],
]


def make_blur(mode):
    @w.function
    def blur(image):
        first = w.pad(image, mode)
        rows = w.stage(
            lambda y, x: first[y, x - 1] + 2 * first[y, x + 2], shape=image.shape
        )
        second = w.pad(rows, mode)
        return w.stage(
            lambda y, x: second[y - 2, x] - second[y + 1, x], shape=image.shape
        )

    return blur


def check_windows(function, *arguments, windows=WINDOWS):
    """Feeds each window only what it needs."""
    whole = function(*arguments)
    for slices in windows:
        window = function.window(*slices)
        np.testing.assert_array_equal(window(*arguments), whole[slices])
        needs = iter(window.needs(*arguments))
        parts = [
            w.Part(a[(box := next(needs))], [s.start for s in box], a.shape)
            if isinstance(a, np.ndarray)
            else a
            for a in arguments
        ]
        np.testing.assert_array_equal(window(*parts), whole[slices])


@pytest.mark.parametrize("mode", ["edge", "reflect", "symmetric", "wrap", "constant"])
def test_pads_act_at_the_true_edges(mode):
    blur = make_blur(mode)
    check_windows(blur, IMAGE)
    assert blur.window(*np.s_[10:20, 30:35]).needs(IMAGE) == [np.s_[8:21, 29:37]]
    corner = np.s_[0:40, 0:50] if mode == "wrap" else np.s_[0:4, 0:6]
    assert blur.window(*np.s_[:3, :4]).needs(IMAGE) == [corner]


def test_another_size_and_a_parameter():
    @w.function
    def shrink(image, shift):
        edge = w.pad(image, "edge")
        shape = image.shape[0] // 2, image.shape[1] // 2
        return w.stage(lambda y, x: edge[2 * y + shift, 2 * x + 1], shape=shape)

    check_windows(shrink, IMAGE, 3)
    assert shrink.window(*np.s_[2:4, 5:6]).needs(IMAGE, 3) == [np.s_[7:10, 11:12]]


def test_channels():
    @w.function
    def swap(image):
        edge = w.pad(image, "edge")
        return w.stage(lambda y, x, c: edge[y + 1, x, 2 - c], shape=image.shape)

    image = random.integers(0, 255, (20, 30, 3), "u1")
    check_windows(swap, image, windows=[*WINDOWS, np.s_[2:5, 3:9, 1:2]])
    out = np.zeros((3, 6, 2), "u1")
    swap.window(*np.s_[2:5, 3:9, 1:])(image, out=out)
    np.testing.assert_array_equal(out, image[3:6, 3:9, 1::-1])


def test_a_clamped_warp_needs_only_its_reach():
    @w.function
    def warp(image, flow):
        def body(y, x):
            moved = x + w.clip(flow[y, x].astype("i4"), -3, 3)
            return image[y, w.clip(moved, 0, image.shape[1] - 1)]

        return w.stage(body, shape=image.shape)

    flow = random.normal(0, 3, IMAGE.shape).astype("f4")
    check_windows(warp, IMAGE, flow)
    assert warp.window(*np.s_[1:2, 20:30]).needs(IMAGE, flow) == [
        np.s_[1:2, 17:33],
        np.s_[1:2, 20:30],
    ]


def test_a_scan_and_a_loop_need_more():
    @w.function
    def running(image):
        total = w.copy(image)
        for y, x in w.over(image.shape[0], (1, image.shape[1])):
            total[y, x] += total[y, x - 1]
        return total

    @w.function
    def halved(image, other):
        (last,) = w.iterate(lambda t, u: (u / 2,), (image,), steps=3)
        return last + other

    check_windows(running, IMAGE)
    check_windows(halved, IMAGE, IMAGE)
    box = np.s_[4:6, 8:9]
    assert running.window(*box).needs(IMAGE) == [np.s_[4:6, 0:50]]
    assert halved.window(*box).needs(IMAGE, IMAGE) == [np.s_[0:40, 0:50], box]


def test_a_gradient():
    @w.function
    def slope(image):
        edge = w.pad(image, "edge")
        steps = w.stage(
            lambda y, x: (edge[y, x + 1] - edge[y - 1, x]) ** 2, shape=image.shape
        )
        return w.grad(w.sum(steps), image)

    check_windows(slope, IMAGE)


def test_several_results_and_broadcasting():
    @w.function
    def both(image, gains):
        return image * gains, w.sum(image, axis=1)

    product, sums = both.window(*np.s_[3:5, 1:4])(IMAGE, IMAGE[:1])
    np.testing.assert_array_equal(product, (IMAGE * IMAGE[:1])[3:5, 1:4])
    np.testing.assert_array_equal(sums, both(IMAGE, IMAGE[:1])[1][3:5])


def test_only_what_is_needed_is_read():
    class Endless:
        shape, dtype = (10**6, 10**6), np.dtype(">f4")

        def __getitem__(self, box):
            asked.append(box)
            return np.ones([s.stop - s.start for s in box], self.dtype)

    asked = []
    window = make_blur("edge").window(*np.s_[500_000:500_002, -3:])
    assert window.needs(Endless()) and not asked
    np.testing.assert_array_equal(window(Endless()), np.zeros((2, 3)))
    assert asked == [np.s_[499_998:500_003, 999_996:1_000_000]]


def test_one_compilation_serves_all_windows(monkeypatch):
    blur = make_blur("edge")
    blur.window(*WINDOWS[0])(IMAGE)
    monkeypatch.setattr(w._runtime.Graph, "compile", None)
    for slices in WINDOWS:
        assert blur.window(*slices)(IMAGE).shape == IMAGE[slices].shape


def test_mistakes():
    blur = make_blur("edge")
    window = blur.window(*np.s_[10:20, 30:35])
    boxes = r"need \[8 to 21, 29 to 37\] of 'image', but .* \[10 to 20, 30 to 35\]"
    with pytest.raises(w.Error, match=boxes):
        window(w.Part(IMAGE[10:20, 30:35], (10, 30), IMAGE.shape))
    with pytest.raises(w.Error, match="does not lie within 'image'"):
        window(w.Part(IMAGE, (1, 0), IMAGE.shape))
    with pytest.raises(w.Error, match="has rank 2"):
        w.Part(IMAGE, (0,), IMAGE.shape)
    for wrong in 3, slice(0, 4, 2), slice(0.5, 2):
        with pytest.raises(w.Error, match="slices of integers without a step"):
            blur.window(wrong)
    with pytest.raises(w.Error, match="3 slices, but the result has rank 2"):
        blur.window(*np.s_[:, :, :])(IMAGE)

    count = w.Variable(0)

    @w.function
    def counting(image):
        count.assign(count + 1)
        return image

    with pytest.raises(w.Error, match="assigns a variable"):
        counting.window(slice(2))(IMAGE)
    assert count.numpy() == 0
