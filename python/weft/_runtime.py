"""Compiles and runs graphs through the C API."""

import ctypes
import os
import threading
import warnings
import weakref
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NoReturn, TypeVar

from . import _native
from ._callbacks import Extern, take_fault
from ._device import DeviceArray, find_leader, run_in_order
from ._errors import Error, here, translate
from ._progress import Progress

Result = TypeVar("Result")
Names = tuple[bytes, ...]
Box = tuple[tuple[int, ...], tuple[int, ...]]
Boxes = tuple[Box | None, ...]

WRONG_SHAPE, EXTERN_FAILED, COMPILATION = 1, 15, 20


class Lock:
    """A lock that is free in a forked child, where its holder does not exist."""

    def __init__(self) -> None:
        self.inner = threading.Lock()
        _locks.add(self)

    def __enter__(self) -> None:
        self.inner.acquire()

    def __exit__(self, *_: object) -> None:
        self.inner.release()


_locks: weakref.WeakSet[Lock] = weakref.WeakSet()


def _recover_in_child() -> None:
    _native.after_fork_in_child()
    for lock in _locks:
        lock.inner = threading.Lock()


os.register_at_fork(
    before=_native.before_fork,
    after_in_parent=_native.after_fork_in_parent,
    after_in_child=_recover_in_child,
)


def _interruptibly(work: Callable[[], Result], remarks: list[str]) -> Result:
    """Lets Ctrl-C reach the caller. The work then ends in the background."""
    results: list[Result] = []
    faults: list[Exception] = []
    messages: list[tuple[bool, str]] = []
    done = threading.Event()

    def run() -> None:
        try:
            results.append(work())
        except Exception as fault:  # noqa: BLE001
            faults.append(fault)
        messages.extend(_native.take_messages())
        done.set()

    try:
        threading.Thread(target=run, name="weft", daemon=True).start()
    except RuntimeError:
        # Python starts no thread while it shuts down.
        run()
    with Progress("compiling") as progress:
        while not done.wait(0.1):
            progress.show()
    for is_warning, text in messages:
        if is_warning:
            warnings.warn_explicit(translate(text), UserWarning, *here())
        else:
            remarks.append(translate(text))
    if faults:
        raise faults[0]
    return results[0]


def raise_error(failure: _native.Failure) -> NoReturn:
    code, message = failure.args
    fault = None
    if code == EXTERN_FAILED:
        fault, message = take_fault(message)
    if fault and not isinstance(fault, Exception):
        raise fault from None
    raise Error(translate(message)) from fault


def encode(names: Sequence[str]) -> Names:
    return tuple(name.encode(errors="backslashreplace") for name in names)


def _unwrap(values: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple([v._tensor if type(v) is DeviceArray else v for v in values])


class Graph:
    """Any number of threads may run it at once, unless it has variables."""

    def __init__(
        self,
        source: bytes | Names,
        *,
        name: str = "<python>",
        graph: str = "",
        schedule: str = "",
        target: str = "cpu",
        threads: int | None = None,
        strict: bool = False,
        explain: bool = False,
        profile: bool = False,
        externs: Mapping[str, Extern] | None = None,
    ) -> None:
        """`source` is a program, or the paths of its files."""
        self.remarks: list[str] = []
        options = name, graph, schedule, target, threads or 0, strict, explain, profile
        # The code needs them for as long as it lives.
        self.pointers = {key: f.bind() for key, f in (externs or {}).items()}
        addresses = tuple(
            (key, ctypes.cast(pointer, ctypes.c_void_p).value or 0)
            for key, pointer in self.pointers.items()
        )
        try:
            self.handle = _interruptibly(
                lambda: _native.Graph(source, *options, addresses), self.remarks
            )
        except _native.Failure as failure:
            raise_error(failure)

    def compile(
        self,
        feeds: Names,
        fetches: Names,
        arguments: tuple[Any, ...],
        boxes: Boxes | None = None,
    ) -> None:
        self.remarks = []
        _interruptibly(
            lambda: self.handle.compile(feeds, fetches, _unwrap(arguments), boxes),
            self.remarks,
        )

    def run(
        self,
        feeds: Names,
        fetches: Names,
        arguments: tuple[Any, ...],
        outputs: tuple[Any, ...] | None,
        boxes: Boxes | None = None,
    ) -> tuple[Any, ...]:
        """Raises the C API's failure. A result is None if it has an output."""
        values = (*arguments, *(outputs or ()))
        leader = find_leader(values)
        if leader is None:
            return self._run(feeds, fetches, arguments, outputs, boxes, None)
        where = leader._device[1], leader._stream
        places = outputs and _unwrap(outputs)
        results = run_in_order(
            leader,
            values,
            lambda: self._run(feeds, fetches, _unwrap(arguments), places, boxes, where),
        )
        return tuple([r and DeviceArray(r, leader._stream) for r in results])

    def _run(
        self,
        feeds: Names,
        fetches: Names,
        arguments: tuple[Any, ...],
        outputs: tuple[Any, ...] | None,
        boxes: Boxes | None,
        stream: tuple[int, int] | None,
    ) -> tuple[Any, ...]:
        while (
            results := self.handle.run(
                feeds, fetches, arguments, outputs, boxes, stream
            )
        ) is None:
            self.compile(feeds, fetches, arguments, boxes)
        return results

    def query(
        self, feeds: Names, fetches: Names, arguments: tuple[Any, ...], boxes: Boxes
    ) -> tuple[Box, ...]:
        """What is needed of each feed, and then the whole of each fetch."""
        try:
            while (
                answers := self.handle.query(feeds, fetches, arguments, boxes)
            ) is None:
                self.compile(feeds, fetches, arguments, boxes)
        except _native.Failure as failure:
            raise_error(failure)
        return answers
