"""Every directive has a method, and none changes a bit. Also the tools' methods."""

import ctypes
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import weft as w
from numpy.testing import assert_allclose, assert_array_equal

ROOT = Path(__file__).parents[2]
rng = np.random.default_rng(0)
IMAGE = rng.integers(0, 1000, (45, 70), "i4")


@w.function
def smooth(image):
    edge = w.pad(image, "edge", name="edge")

    @w.stage
    def rows(y, x):
        return w.sum(lambda k: edge[y, x + k], k=(-20, 21), dtype="i4")

    @w.stage
    def slope(y, x):
        return edge[y, x + 1] - edge[y, x]

    @w.stage
    def rise(y, x):
        return edge[y + 1, x] - edge[y, x]

    @w.stage
    def box(y, x):
        return w.sum(lambda k: rows[y + k, x] * (k + 3), k=(-20, 21), dtype="i4")

    @w.stage(shape=image.shape)
    def out(y, x):
        return box[y, x] + slope[y, x] * rise[y, x]

    return out


def strips(s):
    yo, yi = s.out.y.split(32)
    yo.parallel()
    s.out.x.vectorize()
    s.rows.compute_at(yi).store_at(yo)


def tiles(s):
    yo, xo, yi, xi = s.out.tile([s.out.y, s.out.x], [8, 16], tail="shift")
    tile = yo.fuse(xo).parallel()
    yi.unroll(2)
    xi.vectorize()
    s.slope.compute_at(tile).store_in("stack").align_storage("x", 16)
    s.rise.compute_at(tile).compute_with(s.slope.y, align="start")
    s.edge.compute_inline()
    s.without_auto()


def storage(s):
    s.rows.compute_root().reorder_storage("x", "y").split_storage("y", 4)
    s.slope.compute_at(s.out.y).store_root().fold_storage("y", 2)
    s.rise.compute_at(s.out.x).hoist_storage(s.out.y)
    s.box.compute_root().prefetch(s.rows, s.box.y, 2)
    s.out.bound("y", 0, 45)


def derived(s):
    s.slope.clone(s.edge, "own_edge").compute_root()
    s.out.cache(s.rise, "rises", ["v", "u"]).compute_root().u.vectorize(8)
    s.out.specialize("dim(@image, 1) >= 64").x.vectorize(16)
    s.out.stream()


def reductions(s):
    ko, _ = s.box.k.split(8)
    ko.rfactor("partial").compute_root().part.parallel()
    s.rows.reorder(s.rows.k, s.rows.x).atomic().k.parallel()


def rewrites(s):
    s.rows.cascade()
    s.box.expand()


@pytest.mark.parametrize(
    "directives", [strips, tiles, storage, derived, reductions, rewrites]
)
def test_a_schedule_changes_no_bit(directives):
    assert_array_equal(smooth.schedule(directives)(IMAGE), smooth(IMAGE))


def test_a_schedule_for_a_gpu():
    def directives(s):
        yo, xo, yi, xi = s.out.tile([s.out.y, s.out.x], [8, 16])
        s.out.gpu_blocks(yo, xo).gpu_threads(yi, xi)

    simulated = w.function(smooth, target="gpu-sim").schedule(directives)
    assert_array_equal(simulated(IMAGE), smooth(IMAGE))


def test_rewrites_of_convolutions():
    def convolve(weights, directives, a):
        @w.function(fastmath=True)
        def layer(a):
            f = w.asarray(weights)
            conv = w.stage(
                lambda y, x, o: w.sum(
                    lambda i, j, c: (
                        a[y + i, x + j, c].astype(a.dtype.kind + "4") * f[i, j, c, o]
                    ),
                    i=3,
                    j=3,
                    c=4,
                    dtype=a.dtype.kind + "4",
                ),
                name="conv",
            )
            return w.stage(
                lambda y, x, o: conv[y, x, o] * w.asarray(weights[0, 0, 0])[o],
                shape=(8, 8, 8),
            )

        assert_allclose(layer.schedule(directives)(a), layer(a), rtol=1e-4)

    weights, a = rng.integers(1, 9, (3, 3, 4, 8)), rng.integers(1, 9, (10, 10, 4))
    convolve(
        weights.astype("f4"), lambda s: s.conv.fold_norm().winograd(2), a.astype("f4")
    )
    convolve(weights.astype("i1"), lambda s: s.conv.dot("i2", "i2"), a.astype("i1"))


def test_every_directive_has_a_method():
    text = (ROOT / "docs/reference/schedule.md").read_text()
    directives = set(re.findall(r"^### `schedule\.(\w+)`", text, re.MULTILINE))
    others = {"auto", "def", "order", "stage"}
    assert (
        directives - {*dir(w.Loop), *dir(w.StageSchedule), *dir(w.Schedule)} == others
    )


def test_auto_places_a_reader_inside_the_level():
    text = smooth.schedule(strips).explain(IMAGE)
    assert re.search(
        r"(?s)for yi.*\n {8}compute rows\n[^c]*vector.*\n {8}compute box\n", text
    )


def test_profile():
    profile = smooth.schedule(strips).profile(np.ones((500, 500), "i4"))
    stages = {stage.name: stage for stage in profile.stages}
    assert stages["rows_update"].computed > 2 and stages["out"].computed == 1
    assert sum(stage.seconds for stage in profile.stages) > 0
    assert "rows_update" in repr(profile) and "<table>" in profile._repr_html_()


def test_draw():
    drawing = smooth.schedule(strips).draw(IMAGE)
    assert drawing.startswith("digraph") and "rows" in drawing
    if shutil.which("dot"):
        assert "<svg" in drawing._repr_svg_()


def test_tune():
    tuned = smooth.tune(IMAGE, seconds=2)
    assert "schedule.def @tuned" in tuned.mlir(IMAGE)
    assert_array_equal(tuned(IMAGE[:9]), smooth(IMAGE[:9]))


def test_export(tmp_path):
    smooth.export(tmp_path / "smooth.so", IMAGE, header=tmp_path / "smooth.h")
    assert "weft_smooth_run(" in (tmp_path / "smooth.h").read_text()
    assert ctypes.CDLL(tmp_path / "smooth.so").weft_smooth_run


def test_the_text_loads(tmp_path):
    steps = w.Variable(np.int32([5]))
    step = w.function(lambda a: steps.assign(steps + 1) or a * steps)
    (tmp_path / "step.mlir").write_text(step.mlir(IMAGE))
    model = w.load(tmp_path / "step.mlir")
    assert_array_equal([model(IMAGE), model(a=IMAGE)], [IMAGE * 6, IMAGE * 7])
