"""Functions on Dask's arrays."""

import os
import pickle

import dask.array as da
import numpy as np
import pytest
import weft as w
import xarray
import zarr
from distributed import Client

IMAGE = np.random.default_rng(20).random((90, 70), "f4")
CHUNKED = da.from_array(IMAGE, chunks=((32, 1, 0, 57), 20))


@w.function
def blur(image, taps):
    edge = w.pad(image, "reflect")
    rows = w.stage(lambda y, x: w.sum(lambda k: taps[k] * edge[y, x + k - 2], k=5))
    return w.stage(
        lambda y, x: w.sum(lambda k: taps[k] * rows[y + k - 2, x], k=5),
        shape=image.shape,
    )


TAPS = np.float32([1, 4, 6, 4, 1]) / 16


def test_halos_come_from_the_query():
    taps = TAPS.copy()
    lazy = blur(CHUNKED, taps=taps)
    taps[:] = 0
    assert lazy.chunks == CHUNKED.chunks and lazy.name == blur(CHUNKED, taps=TAPS).name
    np.testing.assert_array_equal(lazy.compute(), blur(IMAGE, TAPS))
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(lazy)).compute(), blur(IMAGE, TAPS)
    )
    # A chunk in the middle has itself and eight neighbours.
    lazy = blur(da.from_array(IMAGE, chunks=10), TAPS)
    needed = lazy.dask[lazy.name, 4, 4].dependencies
    assert sum(key[0].startswith("halo") for key in needed) == 8
    assert sum(key[0].startswith("halo") for key in lazy.dask) == lazy.npartitions


@pytest.mark.parametrize(
    "body",
    [
        lambda a: a[::2, ::3],
        lambda a: a.T,
        lambda a: a[::-1, 5:],
        lambda a: w.sum(a, axis=0),
        lambda a: w.stage(lambda y, x, c: a[y // 3, x // 2] * c, shape=(270, 140, 3)),
        lambda a: (a + 1, (a > 0.5), w.max(a)),
    ],
)
def test_other_sizes(body):
    function = w.function(body)
    results = function(CHUNKED), function(IMAGE)
    lazies, wanted = (r if isinstance(r, tuple) else (r,) for r in results)
    assert lazies[0].npartitions > 1
    for lazy, value in zip(lazies, wanted, strict=True):
        assert (lazy.shape, lazy.dtype) == (value.shape, value.dtype)
        np.testing.assert_array_equal(lazy.compute(), value, strict=True)


def test_unlike_chunks_and_a_lazy_scalar():
    mix = w.function(lambda a, b, mean: a * b - mean)
    lazy = mix(CHUNKED, CHUNKED.rechunk(45), CHUNKED.mean())
    np.testing.assert_array_equal(
        lazy.compute(), IMAGE * IMAGE - CHUNKED.mean().compute()
    )


def test_needing_all_is_said_before_the_run():
    centered = w.function(lambda image: image - w.mean(image))
    with pytest.warns(da.PerformanceWarning, match="needs all of 'image'"):
        centered(da.ones((1000, 1000), chunks=500))
    with pytest.raises(w.Error, match="needs all of 'image', which is 8e.03 GB"):
        centered(da.ones((10**6, 10**6), chunks=10**4))


def test_mistakes():
    with pytest.raises(w.Error, match="unknown size"):
        blur(CHUNKED[CHUNKED[:, 0] > 0.5], TAPS)
    with pytest.raises(w.Error, match="no 'out'"):
        blur(CHUNKED, TAPS, out=np.empty_like(IMAGE))
    with pytest.raises(w.Error, match="mask"):
        blur(da.ma.masked_less(CHUNKED, 0.5), TAPS).compute()


def test_xarray():
    labelled = xarray.DataArray(CHUNKED, dims=("y", "x"))
    blurred = xarray.apply_ufunc(blur, labelled, kwargs={"taps": TAPS}, dask="allowed")
    assert blurred.chunks == CHUNKED.chunks
    np.testing.assert_array_equal(blurred, blur(IMAGE, TAPS))


def test_zarr_on_workers_of_which_one_is_killed(tmp_path):
    def die_once(box, pixels):
        if box[0].start == 40 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), 9)
        return pixels

    @w.function
    def fragile(image):
        same = w.extern(
            die_once, lambda y, x: {image: (y, x)}, dtype="f4", shape=image.shape
        )
        return same

    source = zarr.create_array(tmp_path / "in", data=IMAGE, chunks=(20, 20))
    lazy = fragile(blur(da.from_zarr(source), TAPS))
    with Client(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ):
        lazy.to_zarr(tmp_path / "out")
    assert (tmp_path / "killed").exists()
    np.testing.assert_array_equal(zarr.open(tmp_path / "out")[:], blur(IMAGE, TAPS))
    np.testing.assert_array_equal(
        blur.window(slice(5, 9))(source, TAPS), blur(IMAGE, TAPS)[5:9]
    )
