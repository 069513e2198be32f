"""Arrays in and out, threads, forks, signals and pickles."""

import gc
import multiprocessing
import pickle
import signal
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import cloudpickle
import numpy as np
import pytest
import weft as w
from numpy.testing import assert_array_equal


@w.function
def mirror(a):
    return a[::-1] + 1


@mirror.schedule
def mirror_in_strips(s):
    s.add.d0.parallel(4)


def count(*shape):
    return np.arange(np.prod(shape), dtype="f4").reshape(shape)


def test_any_layout():
    a = count(12, 10)
    unaligned = np.frombuffer(b"\0" + a.tobytes(), "f4", offset=1).reshape(a.shape)
    packed = np.zeros(a.shape, "u1,f4")["f1"]
    repeated = np.broadcast_to(a[0], a.shape)
    for view in (
        a,
        a.T,
        a[::-2, 1:8],
        repeated,
        a.astype(">f4"),
        unaligned,
        packed,
        a[:0],
    ):
        assert_array_equal(mirror(view), view[::-1] + 1, strict=True)


def test_a_result_owns_its_elements():
    function = w.function(lambda a: a + 1)
    result = function(count(1000))
    del function
    gc.collect()
    result += 1
    assert_array_equal(result, count(1000) + 2)


def test_any_dlpack_array():
    class Foreign:
        __dlpack__ = count(5).__dlpack__
        __dlpack_device__ = count(5).__dlpack_device__

    assert_array_equal(mirror(Foreign()), [5, 4, 3, 2, 1])


def test_out():
    a = count(50, 60)
    want = a[::-1] + 1
    whole = np.zeros((100, 120), "f4")
    for out in np.empty_like(a), np.empty_like(a, order="F"), whole[::-2, 1::2]:
        assert mirror(a, out=out) is out
        assert_array_equal(out, want)
    assert whole.sum(dtype="f8") == want.sum(dtype="f8")


@pytest.mark.parametrize("shift", [0, 7])
def test_out_may_overlap_an_argument(shift):
    a = count(5000 + shift)
    want = a[:5000][::-1] + 1
    assert_array_equal(mirror(a[:5000], out=a[shift:]), want)


def test_a_wrong_out_stays_as_it_is():
    a = count(6)
    frozen = np.zeros(6, "f4")
    frozen.flags.writeable = False
    collapsed = np.lib.stride_tricks.as_strided(np.zeros(6, "f4"), strides=[0])
    for out in (
        np.zeros(5, "f4"),
        np.zeros(6),
        np.zeros((6, 1), "f4"),
        frozen,
        collapsed,
    ):
        with pytest.raises(w.Error, match="out"):
            mirror(a, out=out)
        assert not out.any()


def test_threads():
    total = w.Variable(np.int64(0))
    bump = w.function(lambda a: total.assign(total + w.sum(a)))
    function = w.function(lambda a: a[::-1] + 1)

    def work(size):
        bump(np.ones(size, int))
        return (function(count(size, 300)) == count(size, 300)[::-1] + 1).all()

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(work, range(200)))
    assert total.numpy() == sum(range(200))


def test_a_call_releases_the_gil():
    slow = w.function(lambda n: w.sum(lambda k: w.sin(k), k=n))
    slow(1)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        thread = threading.Thread(target=slow, args=[20_000_000])
        thread.start()
        assert thread.is_alive()
    finally:
        sys.setswitchinterval(interval)
    thread.join()


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers(method):
    a, stop = count(700, 700), threading.Event()

    def keep_busy():
        while not stop.is_set():
            mirror(a)

    with ThreadPoolExecutor() as threads:
        mirror(a)
        threads.submit(keep_busy)
        try:
            with ProcessPoolExecutor(2, multiprocessing.get_context(method)) as pool:
                results = [pool.submit(f, a) for f in (mirror, mirror_in_strips)]
                for result in results:
                    assert_array_equal(result.result(120), a[::-1] + 1)
        finally:
            stop.set()


def test_pickles():
    assert pickle.loads(pickle.dumps(mirror)) is mirror
    offset = w.Variable(np.float32(2))
    local = w.function(lambda a: a + offset, threads=1)
    local(count(3))
    assert_array_equal(pickle.loads(cloudpickle.dumps(local))(count(3)), [2, 3, 4])


def test_a_compilation_can_be_interrupted():
    script = """
import signal, sys, threading, numpy as np, weft as w, weft._runtime as runtime
# A shell's background jobs start with the signal ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)
compile = runtime.Graph.compile
def announce(*arguments):
    threading.Timer(0.2, print, ["started"], {"flush": True}).start()
    compile(*arguments)
runtime.Graph.compile = announce
def chain(a):
    for _ in range(400):
        edge = w.pad(a, "wrap")
        a = w.stage(lambda y, x: w.sin(edge[y - 1, x] + edge[y, x + 1]), shape=a.shape)
    return a
try:
    w.function(chain)(np.ones((99, 99)))
except KeyboardInterrupt:
    runtime.Graph.compile = compile
    assert any(thread.name == "weft" for thread in threading.enumerate())
    sys.exit(int(w.function(lambda n: n + 1)(6)))
"""
    with subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE
    ) as child:
        assert child.stdout.readline() == b"started\n"
        child.send_signal(signal.SIGINT)
    assert child.returncode == 7
