"""Boxes of a function's results, from the parts of its arguments that they need."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _native
from ._arrays import choose_converter, to_native, to_numpy, to_outputs
from ._errors import error
from ._ir import ACTIVE
from ._runtime import Box, raise_error

if TYPE_CHECKING:
    from ._function import Function

Slices = tuple[slice, ...]


class Part:
    """The elements of a larger array of the extents `shape`, from `origin` on."""

    def __init__(self, array: Any, origin: Sequence[int], shape: Sequence[int]) -> None:
        self.array = array
        try:
            self.origin, self.shape = (
                tuple(map(operator.index, s)) for s in (origin, shape)
            )
        except TypeError:
            raise error("a part's origin and shape are sequences of integers") from None
        if not len(self.origin) == len(self.shape) == len(np.shape(array)):
            raise error(
                f"the array has rank {np.ndim(array)}, so its origin and its shape need as many numbers"
            )
        if not all(0 <= n <= 1 << 44 for n in (*self.origin, *self.shape)):
            raise error("a part's origin and shape must lie between 0 and 2**44")


def to_slices(box: Box) -> Slices:
    return tuple(
        slice(start, start + extent) for start, extent in zip(*box, strict=True)
    )


def make_blank(shape: Sequence[int], dtype: Any) -> Any:
    """An array without memory, which stands for another in tracing and in queries."""
    try:
        return np.broadcast_to(np.zeros((), np.dtype(dtype).newbyteorder("=")), shape)
    except (TypeError, ValueError) as reason:
        raise error(
            f"no array has the shape {shape} and the type {dtype}: {reason}"
        ) from None


def _is_lazy(value: Any) -> bool:
    """Such as an array of Zarr, HDF5 or Dask, which is read by slicing."""
    is_array = all(hasattr(value, name) for name in ("shape", "dtype", "__getitem__"))
    return (
        is_array
        and not hasattr(value, "__dlpack__")
        and not isinstance(value, np.generic)
    )


def _get_whole(value: Any, role: str) -> Any:
    """What stands for all of an argument, without reading or copying it."""
    array = value.array if isinstance(value, Part) else value
    if not _is_lazy(array):
        array = to_numpy(array, role)
    if not getattr(array, "shape", ()):
        return np.asarray(array[()]) if _is_lazy(array) else array
    return make_blank(value.shape, array.dtype)


def _take(value: Any, whole: Any, needed: Box, role: str) -> tuple[Any, Box | None]:
    """The elements to feed, and where they lie."""
    if np.ndim(whole) == 0:
        return to_native(whole), None
    if isinstance(value, Part):
        array = np.asarray(value.array) if _is_lazy(value.array) else value.array
        return to_native(to_numpy(array, role)), (value.origin, value.shape)
    if not _is_lazy(value):
        value = to_numpy(value, role)
        # Bytes that stand for truths are checked, so they too are cut first.
        if (
            value.flags.c_contiguous
            and value.flags.aligned
            and value.dtype.isnative
            and value.dtype.kind != "b"
        ):
            return value, None
    part = to_numpy(np.asanyarray(value[to_slices(needed)]), role)
    return to_native(part), (needed[0], whole.shape)


class _Call:
    """A function with arguments, of which no element has been read."""

    def __init__(
        self,
        function: Function,
        slices: Slices,
        arguments: tuple[Any, ...],
        keywords: dict[str, Any],
    ) -> None:
        if ACTIVE.get() is not None:
            raise error(
                "inside a traced function, slice the result instead of taking a window"
            )
        self.given = (*arguments, *keywords.values())
        wholes = [_get_whole(v, f"argument {n + 1}") for n, v in enumerate(self.given)]
        named = dict(zip(keywords, wholes[len(arguments) :], strict=True))
        self.program, values = function._find_program(
            tuple(wholes[: len(arguments)]), named
        )
        self.program.check_takes_windows()
        variant = self.program.find_variant(values)
        self.graph, self.names = variant.graph, (self.program.feeds, variant.fetches)
        self.wholes = self.program.add_state(values)

        count = len(self.wholes)
        no_boxes = (None,) * (count + len(variant.fetches))
        shapes = [
            shape
            for _, shape in self.graph.query(*self.names, self.wholes, no_boxes)[count:]
        ]
        if len(slices) > max(map(len, shapes)):
            raise error(
                f"the window has {len(slices)} slices, but the result has rank {max(map(len, shapes))}"
            )
        self.windows = tuple(_place(slices, shape) for shape in shapes)
        self.needs = self.graph.query(
            *self.names, self.wholes, no_boxes[:count] + self.windows
        )


def _place(slices: Slices, shape: tuple[int, ...]) -> Box:
    padded = *slices, *[slice(None)] * len(shape)
    ranges = [range(extent)[part] for extent, part in zip(shape, padded, strict=False)]
    return tuple(r.start for r in ranges), tuple(map(len, ranges))


class Window:
    """What `f.window` makes."""

    def __init__(self, function: Function, slices: Slices) -> None:
        for part in slices:
            try:
                is_plain = part.indices(1)[2] == 1
            except (AttributeError, TypeError, ValueError):
                is_plain = False
            if not is_plain:
                raise error(
                    f"a window takes slices of integers without a step, not {part!r}"
                )
        self._function, self._slices = function, slices

    def needs(self, *arguments: Any, **keywords: Any) -> list[Slices]:
        """For each argument that is an array, the slices that this window reads."""
        call = _Call(self._function, self._slices, arguments, keywords)
        return [
            to_slices(box)
            for value, box in zip(call.given, call.needs, strict=False)
            if not isinstance(value, int | float | np.generic)
        ]

    def __call__(self, *arguments: Any, out: Any = None, **keywords: Any) -> Any:
        call = _Call(self._function, self._slices, arguments, keywords)
        traced, count = call.program.traced, len(call.given)
        taken = [
            _take(value, call.wholes[n], call.needs[n], f"argument {n + 1}")
            for n, value in enumerate(call.given)
        ]
        taken += [(variable, None) for variable in call.wholes[count:]]
        outputs = None if out is None else to_outputs(out, len(traced.results))
        boxes = *(frame for _, frame in taken), *call.windows
        try:
            results = call.graph.run(
                *call.names, tuple(v for v, _ in taken), outputs, boxes
            )
        except _native.Failure as failure:
            raise_error(failure)
        arrays = tuple(v.array if isinstance(v, Part) else v for v in call.given)
        return traced.pack(results, choose_converter(arrays)) if out is None else out

    def __repr__(self) -> str:
        return f"<window {self._slices} of {self._function!r}>"
