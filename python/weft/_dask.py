"""Lazy results for Dask's arrays: a task for each chunk, with the halo that it needs."""

from __future__ import annotations

import bisect
import functools
import itertools
import math
import operator
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import dask.array as da
import numpy as np
from dask.base import tokenize
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import DataNode, Task, TaskRef

from . import _native
from ._arrays import to_native, to_numpy
from ._callbacks import Extern
from ._errors import error, here
from ._program import MAX_CHANNELS
from ._runtime import Box, Boxes, Graph, Lock, Names, encode, raise_error
from ._windows import Slices, make_blank, to_slices

if TYPE_CHECKING:
    from ._function import Function

Chunks = tuple[tuple[int, ...], ...]
# Its place in a part, and its position in a list from `_cut`, unless it is a chunk.
_Piece = tuple[Slices, int | None]

# An argument of which each chunk needs all is worth a warning from this size on.
_LARGE_BYTES = 1 << 20
# One task may need this much, or so many times the largest chunk.
_MAX_BYTES, _MAX_CHUNKS = 1 << 30, 8
_MAX_GRAPHS = 64
_RIM_SHARE = 4


@dataclass(frozen=True)
class _Code:
    """What a worker needs to compile a function. It needs none of the user's modules,
    except for extern stages."""

    token: str
    text: bytes = field(compare=False)
    target: str = field(compare=False)
    threads: int = field(compare=False)
    externs: dict[str, Extern] = field(compare=False)


_loading = Lock()


@functools.lru_cache(_MAX_GRAPHS)
def _load(code: _Code) -> Graph:
    return Graph(
        code.text, target=code.target, threads=code.threads, externs=code.externs
    )


@dataclass
class _Job:
    """What all tasks of some results share."""

    code: _Code
    feeds: Names
    fetches: Names
    # By their positions: the feeds at hand, and the shapes and types of Dask's arrays.
    values: dict[int, Any]
    lazy: dict[int, tuple[tuple[int, ...], np.dtype[Any]]]

    def load(self) -> Graph:
        with _loading:
            return _load(self.code)

    def query(self, window: Box | None) -> tuple[Box, ...]:
        values = self.values | {n: make_blank(*kind) for n, kind in self.lazy.items()}
        boxes = (None,) * len(values) + (window,) * len(self.fetches)
        ordered = tuple(values[n] for n in range(len(values)))
        return self.load().query(self.feeds, self.fetches, ordered, boxes)


@dataclass
class _Tile:
    window: Box
    # For each of Dask's arrays, the box to put together, and its pieces.
    parts: dict[int, tuple[Box, list[_Piece]]]


def _assemble(
    shape: tuple[int, ...],
    dtype: np.dtype[Any],
    pieces: list[_Piece],
    sources: Iterator[Any],
) -> Any:
    part = np.empty(shape, dtype)
    for (place, position), source in zip(pieces, sources, strict=False):
        array = to_numpy(
            np.asanyarray(source if position is None else source[position]), "a chunk"
        )
        if len(pieces) == 1:
            return to_native(np.asarray(array, dtype))
        part[place] = array
    return part


def _compute(job: _Job, tile: _Tile, *sources: Any) -> Any:
    values, frames, rest = dict(job.values), {}, iter(sources)
    for number, ((origin, shape), pieces) in tile.parts.items():
        whole, dtype = job.lazy[number]
        values[number] = _assemble(shape, dtype, pieces, rest)
        frames[number] = origin, whole
    numbers = range(len(values))
    boxes: Boxes = *map(frames.get, numbers), *[tile.window] * len(job.fetches)
    try:
        results = job.load().run(
            job.feeds, job.fetches, tuple(map(values.get, numbers)), None, boxes
        )
    except _native.Failure as failure:
        raise_error(failure)
    arrays = tuple(map(np.asarray, results))
    return arrays if len(arrays) > 1 else arrays[0]


def _cut(chunk: Any, boxes: list[Slices]) -> list[Any]:
    """A view would keep all of the chunk alive."""
    return [chunk[slices].copy() for slices in boxes]


def _choose_chunks(shape: tuple[int, ...], model: da.Array) -> Chunks:
    """Follows the axis of `model` that has the same extent, or else the same place."""
    free = list(range(model.ndim))
    matches: dict[int, int] = {}
    for is_exact, is_in_place in (True, True), (True, False), (False, True):
        for axis, extent in enumerate(shape):
            for other in free:
                is_match = (extent == model.shape[other] or not is_exact) and (
                    other == axis or not is_in_place
                )
                if is_match and axis not in matches:
                    matches[axis] = other
                    free.remove(other)
                    break

    def divide(axis: int, extent: int) -> tuple[int, ...]:
        if (
            axis not in matches
            or extent <= MAX_CHANNELS
            or not model.shape[matches[axis]]
        ):
            return (extent,)
        sizes, length = model.chunks[matches[axis]], model.shape[matches[axis]]
        if extent == length:
            return tuple(sizes)
        # A smaller result keeps the number of chunks, and a larger one their size.
        size: int = -(-max(sizes) * min(extent, length) // length)
        return (size,) * (extent // size) + (extent % size,) * (extent % size > 0)

    return tuple(itertools.starmap(divide, enumerate(shape)))


def _list_ends(chunks: Chunks) -> list[list[int]]:
    return [[0, *itertools.accumulate(sizes)] for sizes in chunks]


def _list_overlaps(
    ends: list[int], wanted: slice
) -> Iterator[tuple[int, slice, slice]]:
    """Each chunk that has some of `wanted`, with that in its own terms and in the part's."""
    for index in range(
        bisect.bisect_right(ends, wanted.start) - 1,
        bisect.bisect_left(ends, wanted.stop),
    ):
        start, stop = max(ends[index], wanted.start), min(ends[index + 1], wanted.stop)
        if start < stop:
            yield (
                index,
                slice(start - ends[index], stop - ends[index]),
                slice(start - wanted.start, stop - wanted.start),
            )


class _Source:
    """One of Dask's arrays, and the tasks that cut pieces out of its chunks."""

    def __init__(self, array: da.Array, name: str, stem: str) -> None:
        self.array, self.name, self.stem = array, name, stem
        self.ends = _list_ends(array.chunks)
        # For each task: its key, and the position of each box that it cuts.
        self.cuts: dict[tuple[Any, Any], tuple[Any, dict[Any, int]]] = {}

    def check(self, window: Box, needed: Box) -> None:
        array = self.array
        count = math.prod(needed[1])
        if count * array.itemsize <= _MAX_BYTES or count <= _MAX_CHUNKS * math.prod(
            array.chunksize
        ):
            return
        what = "all" if needed[1] == array.shape else to_slices(needed)
        raise error(
            f"the chunk {to_slices(window)} of the result needs {what} of '{self.name}', "
            f"which is {count * array.itemsize / 1e9:.3g} GB; compute what is global with "
            "Dask and pass it in, or rechunk the array so that a chunk has what is needed"
        )

    def find_pieces(self, needed: Box) -> Iterator[tuple[_Piece, TaskRef]]:
        axes = map(_list_overlaps, self.ends, to_slices(needed))
        for overlaps in itertools.product(*axes):
            index = tuple(chunk for chunk, _, _ in overlaps)
            ranges = tuple((inside.start, inside.stop) for _, inside, _ in overlaps)
            place = tuple(place for _, _, place in overlaps)
            count = math.prod(stop - start for start, stop in ranges)
            whole = math.prod(map(operator.getitem, self.array.chunks, index))
            if count == whole:
                yield (place, None), TaskRef((self.array.name, *index))
                continue
            # A task costs more than to send all thin rims of a chunk together.
            group = index, None if count * _RIM_SHARE <= whole else ranges
            key, boxes = self.cuts.setdefault(group, ((self.stem, len(self.cuts)), {}))
            yield (place, boxes.setdefault(ranges, len(boxes))), TaskRef(key)

    def list_tasks(self) -> Iterator[Task]:
        for (index, _), (key, boxes) in self.cuts.items():
            slices = [tuple(itertools.starmap(slice, ranges)) for ranges in boxes]
            yield Task(key, _cut, TaskRef((self.array.name, *index)), slices)


def _build(
    job: _Job,
    arrays: dict[int, da.Array],
    names: Sequence[str],
    shape: tuple[int, ...],
    stem: str,
    dtypes: list[np.dtype[Any]],
) -> list[da.Array]:
    """The results of one shape."""
    token = tokenize(
        job.code.token, job.fetches, job.values, {n: a.name for n, a in arrays.items()}
    )
    name, job_key = f"{stem}-{token}", f"weft-code-{token}"
    tasks: dict[Any, Any] = {job_key: DataNode(job_key, job)}
    sources = {n: _Source(a, names[n], f"halo-{n}{token}") for n, a in arrays.items()}
    chunks = _choose_chunks(shape, max(arrays.values(), key=lambda a: a.npartitions))
    ends = _list_ends(chunks)
    indices = list(itertools.product(*(range(len(sizes)) for sizes in chunks)))
    always_whole = {
        n for n, a in arrays.items() if a.npartitions > 1 and a.nbytes >= _LARGE_BYTES
    }
    for index in indices:
        window = (
            tuple(map(operator.getitem, ends, index)),
            tuple(map(operator.getitem, chunks, index)),
        )
        needs, tile, pieces = job.query(window), _Tile(window, {}), []
        for number, source in sources.items():
            source.check(window, needs[number])
            if needs[number][1] != source.array.shape:
                always_whole.discard(number)
            found = list(source.find_pieces(needs[number]))
            tile.parts[number] = needs[number], [piece for piece, _ in found]
            pieces += [reference for _, reference in found]
        tasks[name, *index] = Task(
            (name, *index), _compute, TaskRef(job_key), tile, *pieces
        )
    tasks |= {t.key: t for source in sources.values() for t in source.list_tasks()}
    for number in always_whole:
        message = (
            f"each chunk of the result needs all of '{names[number]}'; compute what is "
            "global with Dask, and pass it in"
        )
        warnings.warn_explicit(message, da.PerformanceWarning, *here())

    results = [name]
    if len(dtypes) > 1:
        results = [f"{stem}{position}-{token}" for position in range(len(dtypes))]
    layers = HighLevelGraph.from_collections(name, tasks, list(arrays.values()))
    lazy = []
    for position, (own, dtype) in enumerate(zip(results, dtypes, strict=True)):
        graph = layers
        if own != name:
            picks = {
                (own, *i): Task(
                    (own, *i), operator.getitem, TaskRef((name, *i)), position
                )
                for i in indices
            }
            graph = HighLevelGraph(
                {**layers.layers, own: picks}, {**layers.dependencies, own: {name}}
            )
        lazy.append(
            da.Array(graph, own, chunks, meta=np.empty((0,) * len(shape), dtype))
        )
    return lazy


def call(
    function: Function, arguments: tuple[Any, ...], keywords: dict[str, Any]
) -> Any:
    given = *arguments, *keywords.values()
    arrays = {n: value for n, value in enumerate(given) if isinstance(value, da.Array)}
    for number, array in arrays.items():
        if any(math.isnan(extent) for extent in array.shape):
            raise error(
                f"argument {number + 1} has chunks of unknown size; call its compute_chunk_sizes() first"
            )
        if array.ndim == 0 and array.dtype.kind != "f":
            raise error(
                f"argument {number + 1} is an integer, and so may decide a halo; compute() it first"
            )
    wholes = [
        make_blank(v.shape, v.dtype) if n in arrays else v for n, v in enumerate(given)
    ]
    named = dict(zip(keywords, wholes[len(arguments) :], strict=True))
    program, values = function._find_program(tuple(wholes[: len(arguments)]), named)
    program.check_takes_windows()

    traced, options = program.traced, program.options
    printed = program.print(values, False)
    # Dask's own threads fill the cores.
    parts = (
        printed.text.encode(),
        options.target,
        options.threads or 1,
        traced.trace.externs,
    )
    functions = [extern.function for extern in traced.trace.externs.values()]
    code = _Code(tokenize(parts[:3], functions), *parts)
    # The caller may change an array before the result is computed.
    eager = {
        n: np.array(v, order="C") if isinstance(v, np.ndarray) else v
        for n, v in enumerate(program.add_state(values))
        if n not in arrays
    }
    lazy = {n: (values[n].shape, values[n].dtype) for n in arrays}
    fetches = encode(printed.fetches)

    groups: dict[tuple[int, ...], list[int]] = {}
    answers = _Job(code, program.feeds, fetches, eager, lazy).query(None)
    for position, (_, shape) in enumerate(answers[len(program.feeds) :]):
        groups.setdefault(shape, []).append(position)
    nodes, names = list(traced.results.values()), [a.name for a in traced.arguments]
    results: dict[int, da.Array] = {}
    for shape, members in groups.items():
        job = _Job(code, program.feeds, tuple(fetches[n] for n in members), eager, lazy)
        dtypes = [nodes[n].dtypes[0] for n in members]
        results |= zip(
            members, _build(job, arrays, names, shape, traced.name, dtypes), strict=True
        )
    return traced.pack([results[n] for n in range(len(nodes))], lambda array: array)
