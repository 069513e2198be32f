"""Functions that are traced, compiled and called."""

import functools
import os
import pickle
import sys
import tempfile
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, overload

import numpy as np

from . import _native
from ._arrays import choose_converter, from_buffer, to_argument, to_outputs
from ._device import DeviceArray
from ._errors import error
from ._ir import ACTIVE
from ._program import MAX_CHANNELS, Options, Program
from ._progress import Progress
from ._reports import Drawing, Picture, Profile, StageCost, Text
from ._runtime import raise_error
from ._schedule import Schedule
from ._tensor import asarray
from ._tools import run_tool
from ._tracing import Kind, Traced, name_arguments, trace_function
from ._windows import Window

Target = Literal["cpu", "cuda", "gpu-sim"]
_PROFILE_SECONDS = 0.3


def _describe(
    arguments: tuple[Any, ...], arrays: tuple[type, ...] = (np.ndarray,)
) -> tuple[Any, ...]:
    """What tells programs apart. Anything but `arrays` counts by its type."""
    return tuple(
        [
            (a.dtype, a.ndim, a.ndim > 1 and min(a.shape[-1], MAX_CHANNELS + 1))
            if type(a) in arrays
            else type(a)
            for a in arguments
        ]
    )


class Function:
    """What `w.function` makes. Threads may call it at once."""

    __name__: str
    __qualname__: str

    def __init__(self, body: Callable[..., Any], options: Options) -> None:
        functools.update_wrapper(self, body, updated=())
        self._body, self._options = body, options
        self._traces: dict[tuple[Kind, ...], Traced] = {}
        self._programs: dict[Hashable, Program] = {}
        # Those without variables and effects, for positional arguments.
        self._plain: dict[Hashable, Program] = {}

    def __call__(self, *arguments: Any, out: Any = None, **keywords: Any) -> Any:
        if ACTIVE.get() is not None:
            if out is not None:
                raise error(
                    "inside a traced function, take the result instead of 'out'"
                )
            return self._body(
                *map(asarray, arguments), **{k: asarray(v) for k, v in keywords.items()}
            )
        program = None if keywords else self._plain.get(_describe(arguments))
        if (
            program
            and (variant := program.latest)
            and (out is None or type(out) is np.ndarray)
        ):
            try:
                places = None if out is None else (out,)
                results = variant.graph.handle.run(
                    program.feeds, variant.fetches, arguments, places
                )
            except (_native.Failure, BufferError, OverflowError, TypeError, ValueError):
                # The long way reports it, or finds other code.
                results = None
            if results:
                return program.traced.pack(results, from_buffer) if out is None else out

        dask = sys.modules.get("dask.array")
        if dask and any(
            isinstance(a, dask.Array) for a in (*arguments, *keywords.values())
        ):
            from ._dask import call

            if out is not None:
                raise error("a lazy result has no 'out'; use dask.array.store")
            return call(self, arguments, keywords)

        program, values = self._find_program(arguments, keywords)
        traced = program.traced
        outputs = None if out is None else to_outputs(out, len(traced.results))
        results = program.run(values, outputs)
        if out is not None:
            return out
        return traced.pack(
            results, choose_converter((*arguments, *keywords.values()), values)
        )

    def _find_program(
        self, arguments: tuple[Any, ...], keywords: dict[str, Any]
    ) -> tuple[Program, tuple[Any, ...]]:
        """Also returns the arguments as arrays of NumPy or on a GPU, and numbers."""
        given = (*arguments, *keywords.values())
        values = tuple(
            to_argument(value, f"argument {number + 1}")
            for number, value in enumerate(given)
        )
        description = _describe(values, (np.ndarray, DeviceArray))
        key = description, tuple(keywords)
        if key not in self._programs:
            names = name_arguments(self._body, len(arguments), list(keywords))
            kinds = tuple(
                Kind(
                    name,
                    n >= len(arguments),
                    v.dtype if isinstance(v, DeviceArray) else np.asarray(v).dtype,
                    np.ndim(v),
                    type(v) in (int, float),
                )
                for n, (name, v) in enumerate(zip(names, values, strict=True))
            )
            if kinds not in self._traces:
                self._traces[kinds] = trace_function(self._body, kinds)
            traced = self._traces[kinds]
            program = self._programs[key] = Program(traced, self._options, values)
            # A failed call is made again the long way.
            has_effects = traced.trace.effects or traced.trace.externs
            if not (keywords or program.variables or has_effects):
                self._plain[description] = program
        return self._programs[key], values

    def _derive(self, options: Options) -> "Function":
        derived = Function(self._body, options)
        derived._traces = self._traces
        return derived

    def schedule(self, directives: Callable[[Schedule], object]) -> "Function":
        """The same function under a schedule. What that leaves out stays automatic."""
        if not callable(directives):
            raise error("a schedule is a function that takes the stages, as in f(s)")
        scheduled = self._derive(replace(self._options, schedule=directives, tuned=()))
        for name in "__module__", "__name__", "__qualname__":
            setattr(scheduled, name, getattr(directives, name, ""))
        return scheduled

    def window(self, *slices: slice) -> Window:
        """A function that computes only that part of each result."""
        return Window(self, slices)

    def mlir(self, *arguments: Any, **keywords: Any) -> str:
        """The graph and its schedule for such arguments, as text for the tools."""
        program, values = self._find_program(arguments, keywords)
        return Text(program.print(values, True).text)

    def explain(self, *arguments: Any, **keywords: Any) -> str:
        """The loops, and what slows them."""
        program, values = self._find_program(arguments, keywords)
        variant = program.load(values, explain=True)
        try:
            variant.graph.compile(
                program.feeds, variant.fetches, program.add_state(values)
            )
        except _native.Failure as failure:
            raise_error(failure)
        return Text("\n".join(variant.graph.remarks))

    def profile(self, *arguments: Any, **keywords: Any) -> Profile:
        """Each stage's cost, from several calls that change no variable."""
        program, values = self._find_program(arguments, keywords)
        variant = program.load(values, profile=True)
        run = program.feeds, variant.fetches, program.add_state(values)
        try:
            variant.graph.compile(*run)
            calls, end = 0, time.monotonic() + _PROFILE_SECONDS
            while calls == 0 or time.monotonic() < end:
                variant.graph.run(*run, None)
                calls += 1
        except _native.Failure as failure:
            raise_error(failure)
        return Profile(
            [
                StageCost(name, seconds / calls, points / (at_root or 1), size)
                for name, seconds, points, at_root, size in variant.graph.handle.profile()
            ]
        )

    @contextmanager
    def _write(
        self, arguments: tuple[Any, ...], keywords: dict[str, Any]
    ) -> Iterator[Path]:
        with tempfile.TemporaryDirectory(prefix="weft") as folder:
            path = Path(folder) / "function.mlir"
            path.write_text(self.mlir(*arguments, **keywords), "utf-8")
            yield path

    def draw(self, *arguments: Any, **keywords: Any) -> Drawing:
        """The stages inside their loops."""
        with self._write(arguments, keywords) as path:
            flags = "--weft-draw-graph", "-o", os.devnull
            return Drawing(
                run_tool("weft-opt", path, *flags, progress=Progress("drawing"))
            )

    def _list_flags(
        self, program: Program, values: tuple[Any, ...], path: Path
    ) -> list[str]:
        """Those that make a tool run the call. The feeds go beside `path`."""
        flags = [f"--target={self._options.target}"]
        flags += [f"--threads={self._options.threads}"] * bool(self._options.threads)
        for number, node in enumerate(program.traced.arguments):
            np.save(feed := path.with_name(f"{number}.npy"), values[number])
            flags.append(f"--feed={node.name}={feed}")
        return flags

    def trace(self, *arguments: Any, **keywords: Any) -> Picture:
        """The boxes that a call computes, in their order. It changes no variable."""
        program, values = self._find_program(arguments, keywords)
        with self._write(arguments, keywords) as path:
            picture = path.with_name("trace.svg")
            flags = ["--entry=run", *self._list_flags(program, values, path)]
            flags += [f"--fetch={name}={os.devnull}" for name in program.traced.results]
            run_tool(
                "weft-run",
                path,
                *flags,
                "--trace",
                picture,
                progress=Progress("tracing"),
            )
            return Picture(picture.read_text("utf-8"))

    def tune(self, *arguments: Any, seconds: int = 60, **keywords: Any) -> "Function":
        """The same function, with the fastest schedule found for such arguments."""
        program, values = self._find_program(arguments, keywords)
        untuned = self._derive(replace(self._options, tuned=()))
        with untuned._write(arguments, keywords) as path:
            flags = [f"--seconds={seconds}", *self._list_flags(program, values, path)]
            result = path.with_name("tuned.mlir")
            run_tool(
                "weft-tune",
                path,
                *flags,
                "-o",
                result,
                progress=Progress("tuning", seconds),
            )
            found = program.identify(values), result.read_text("utf-8")
        return self._derive(replace(self._options, tuned=(*self._options.tuned, found)))

    def export(
        self,
        path: str | os.PathLike[str],
        *arguments: Any,
        header: str | os.PathLike[str] | None = None,
        cpu: str = "native",
        **keywords: Any,
    ) -> None:
        """Compiles for such arguments, to any kind of file that `weft-compile` writes."""
        flags = [f"--cpu={cpu}", f"--target={self._options.target}"]
        flags += [f"--header={os.fspath(header)}"] if header else []
        with self._write(arguments, keywords) as source:
            run_tool(
                "weft-compile",
                source,
                *flags,
                "-o",
                path,
                progress=Progress("compiling"),
            )

    def to_torch(self) -> Callable[..., Any]:
        """A function on PyTorch's tensors, for `backward()` and `torch.compile`."""
        from ._autograd import wrap

        return wrap(self)

    def _find_in_module(self) -> bool:
        found: Any = sys.modules.get(self.__module__)
        for part in getattr(self, "__qualname__", "").split("."):
            found = getattr(found, part, None)
        return found is self

    def __reduce__(self) -> str | tuple[Any, ...]:
        is_named = self._find_in_module()
        # A worker of Dask or joblib has another `__main__`, and they bring this module.
        cloudpickle = sys.modules.get("cloudpickle")
        if is_named and not (cloudpickle and self.__module__ == "__main__"):
            return self.__qualname__
        parts = _find_wrapper(self._body) or self._body, self._options
        if cloudpickle:
            return _restore, (cloudpickle.dumps(parts),)
        return _restore, (pickle.dumps(parts),)

    def __repr__(self) -> str:
        return f"<weft function {getattr(self, '__qualname__', '')}>"


def _find_wrapper(body: Callable[..., Any]) -> Function | None:
    """The function that has taken the name of `body` in its module."""
    module = sys.modules.get(getattr(body, "__module__", ""))
    found = getattr(module, getattr(body, "__qualname__", ""), None)
    is_wrapper = isinstance(found, Function) and found._body is body
    return found if is_wrapper and "cloudpickle" not in sys.modules else None


def _restore(data: bytes) -> Function:
    body, options = pickle.loads(data)
    return Function(body._body if isinstance(body, Function) else body, options)


@overload
def function(
    body: Callable[..., Any],
    *,
    fastmath: bool = False,
    target: Target = "cpu",
    threads: int | None = None,
) -> Function: ...
@overload
def function(
    *, fastmath: bool = False, target: Target = "cpu", threads: int | None = None
) -> Callable[[Callable[..., Any]], Function]: ...
def function(
    body: Callable[..., Any] | None = None,
    *,
    fastmath: bool = False,
    target: Target = "cpu",
    threads: int | None = None,
) -> Any:
    """Compiles `body`, once it is called, for the types and ranks of its arguments."""
    if target not in ("cpu", "cuda", "gpu-sim"):
        raise error(f"there is no target {target!r}; use 'cpu', 'cuda' or 'gpu-sim'")
    if threads is not None and not (isinstance(threads, int) and 1 <= threads <= 1024):
        raise error(f"threads must lie between 1 and 1024, not {threads!r}")
    options = Options(bool(fastmath), target, threads)
    if body is None:
        return lambda body: function(
            body, fastmath=fastmath, target=target, threads=threads
        )
    if not callable(body):
        raise error("w.function needs a function")
    return Function(body._body if isinstance(body, Function) else body, options)
