"""Models from files."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from . import _native
from ._arrays import choose_converter, to_argument, to_outputs
from ._callbacks import Extern, is_c_function
from ._device import DeviceArray
from ._errors import error
from ._runtime import Graph, Lock, encode, raise_error

_PLACEHOLDER, _OTHER_TENSOR, _ACTION = 0, 2, 3


class Model:
    """A graph with its variables. Calls take turns."""

    def __init__(
        self, graph: Graph, entry: str | None, aliases: dict[str, str]
    ) -> None:
        """`aliases` gives the nodes for the names in an ONNX file."""
        self._graph, self._lock, self._aliases = graph, Lock(), aliases
        nodes = graph.handle.nodes()
        self._actions = {name for name, kind, _ in nodes if kind == _ACTION}
        placeholders = tuple(name for name, kind, _ in nodes if kind == _PLACEHOLDER)
        outputs = tuple(
            name
            for name, kind, is_output in nodes
            if kind == _OTHER_TENSOR and is_output
        )
        self.entries: list[str] = []
        self._entry = None if graph.handle.entries() else (placeholders, outputs)
        for name, feeds, fetches, is_default in graph.handle.entries():
            self.entries.append(name.decode())
            if name.decode() == entry or (entry is None and is_default):
                self._entry = feeds or placeholders, fetches
        if entry is not None and entry not in self.entries:
            raise error(f"there is no entry {entry!r}; there are {self.entries}")

    def __call__(self, *arguments: Any, out: Any = None, **keywords: Any) -> Any:
        """Runs the entry, on its feeds in their order or by their names.

        Without entries, it feeds the placeholders and fetches what no node uses.
        """
        if self._entry is None:
            raise error(
                f"pass w.load one of the entries {self.entries} as 'entry', or name "
                "the nodes with run(fetches, feeds)"
            )
        names, fetches = [name.decode() for name in self._entry[0]], self._entry[1]
        if len(arguments) > len(names) or set(names[: len(arguments)]) & set(keywords):
            raise error(f"the model takes each of {names} once")
        feeds = dict(zip(names, arguments, strict=False)) | keywords
        results = self.run([name.decode() for name in fetches], feeds, out=out)
        if out is not None:
            return out
        values = [
            r
            for name, r in zip(fetches, results, strict=True)
            if name not in self._actions
        ]
        return tuple(values) if len(values) > 1 else next(iter(values), None)

    def run(
        self,
        fetches: list[str],
        feeds: dict[str, Any] | None = None,
        *,
        out: Any = None,
    ) -> list[Any]:
        """The values of any nodes. That of an action, such as an initializer, is None."""
        feeds = feeds or {}
        names = [
            encode([self._aliases.get(name, name) for name in group])
            for group in (feeds, fetches)
        ]
        if any(b"\0" in name for group in names for name in group):
            raise error("no node has a name with a zero byte")
        values = tuple(to_argument(v, f"the feed '{k}'") for k, v in feeds.items())
        outputs = None
        if out is not None:
            arrays = iter(
                to_outputs(out, sum(n not in self._actions for n in names[1]))
            )
            outputs = tuple(
                None if n in self._actions else next(arrays) for n in names[1]
            )
        try:
            with self._lock:
                results = self._graph.run(names[0], names[1], values, outputs)
        except _native.Failure as failure:
            raise_error(failure)
        convert = choose_converter(tuple(feeds.values()), values)
        try:
            return [
                None
                if r is None
                else convert(
                    r if isinstance(r, DeviceArray) else np.asarray(memoryview(r))
                )
                for r in results
            ]
        except BufferError:
            raise error(
                "NumPy has no bfloat16; let the model convert its results"
            ) from None


def load(
    *paths: str | os.PathLike[str],
    entry: str | None = None,
    graph: str = "",
    schedule: str = "",
    target: str = "cpu",
    threads: int | None = None,
    strict: bool = False,
    externs: Mapping[str, Any] | None = None,
) -> Model:
    """Loads `.mlir` files, a TensorFlow model or an ONNX file, as `weft-run` would."""
    if not all(map(is_c_function, (externs or {}).values())):
        raise error("each of 'externs' must be a function from ctypes")
    source: bytes | tuple[bytes, ...] = tuple(map(os.fsencode, paths))
    if any(b"\0" in os.fsencode(path) for path in paths):
        raise error("no path has a zero byte")
    aliases: dict[str, str] = {}
    if len(paths) == 1 and Path(paths[0]).suffix.lower() == ".onnx":
        from ._onnx import lower_onnx

        source, aliases = lower_onnx(Path(paths[0]))
    loaded = Graph(
        source,
        name="<onnx>",
        graph=graph,
        schedule=schedule,
        target=target,
        threads=threads,
        strict=strict,
        externs={name: Extern(f) for name, f in (externs or {}).items()},
    )
    return Model(loaded, entry, aliases)
