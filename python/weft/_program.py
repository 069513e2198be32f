"""A traced function, compiled for one kind of arguments."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _native
from ._device import find_leader, place
from ._errors import error
from ._gradients import list_stages
from ._ir import Expr
from ._printer import Printed, print_graph
from ._runtime import COMPILATION, WRONG_SHAPE, Graph, Names, encode, raise_error
from ._schedule import Schedule
from ._syntax import Sizes, evaluate
from ._tracing import Traced

# A last extent of up to this is compiled in.
MAX_CHANNELS = 4


@dataclass(frozen=True)
class Options:
    fastmath: bool = False
    target: str = "cpu"
    threads: int | None = None
    schedule: Callable[[Schedule], object] | None = None
    # Each graph that was tuned, without its locations, and its schedule.
    tuned: tuple[tuple[str, str], ...] = ()


def _identify(text: str) -> str:
    return "\n".join(line.partition(" loc(")[0] for line in text.splitlines())


def _is_counter(elements: Any) -> bool:
    """The host needs each integer scalar."""
    return bool(elements.ndim == 0 and elements.dtype.kind != "f")


@dataclass
class _Variant:
    """The code for one choice of the extents that broadcasting stretches."""

    ones: frozenset[Expr]
    graph: Graph
    fetches: Names


class Program:
    def __init__(
        self, traced: Traced, options: Options, arguments: tuple[Any, ...]
    ) -> None:
        self.traced, self.options = traced, options
        self.channels = {
            node.shape[-1]: value.shape[-1]
            for node, value in zip(traced.arguments, arguments, strict=True)
            if node.shape and node.rank > 1 and value.shape[-1] <= MAX_CHANNELS
        }
        state = traced.trace.state
        self.variables = list(state)
        self.assigned = [v for v, (old, new) in state.items() if new is not old]
        nodes = [*traced.arguments, *(old for old, _ in state.values())]
        self.feeds = encode([node.name for node in nodes])
        self.variants: dict[frozenset[Expr], _Variant] = {}
        self.latest: _Variant | None = None

    def find_ones(self, arguments: tuple[Any, ...]) -> frozenset[Expr]:
        values = dict(zip(self.traced.arguments, arguments, strict=False))

        def look_up(expr: Expr) -> int:
            if expr.op == "dim":
                return int(values[expr.detail[0]].shape[expr.detail[1]])
            return int(values[expr.detail])

        return frozenset(
            e for e in self.traced.trace.stretchable if evaluate(e, look_up) == 1
        )

    def _print_graph(self, arguments: tuple[Any, ...], is_for_tools: bool) -> Printed:
        estimates: list[Sequence[int]] | None = None
        if is_for_tools:
            estimates = [[a] if type(a) is int else np.shape(a) for a in arguments]
        sizes = Sizes(self.find_ones(arguments), self.channels)
        return print_graph(self.traced, sizes, self.options.fastmath, estimates)

    def identify(self, arguments: tuple[Any, ...]) -> str:
        return _identify(self._print_graph(arguments, False).text)

    def print(self, arguments: tuple[Any, ...], is_for_tools: bool) -> Printed:
        """The graph with its schedule."""
        printed = self._print_graph(arguments, is_for_tools)
        tuned = self.options.tuned and dict(self.options.tuned).get(
            self.identify(arguments)
        )
        if tuned:
            printed.text += f"\n{tuned}"
        elif self.options.schedule:
            stages = printed.stages
            if "\n  graph.gradient " in printed.text:
                stages = list_stages(printed.text) | stages
            schedule = Schedule(stages.values())
            self.options.schedule(schedule)
            printed.text += f"\n{schedule._print(self.traced.name)}"
        return printed

    def load(
        self, arguments: tuple[Any, ...], explain: bool = False, profile: bool = False
    ) -> _Variant:
        printed = self.print(arguments, False)
        graph = Graph(
            printed.text.encode(),
            target=self.options.target,
            threads=self.options.threads,
            explain=explain,
            profile=profile,
            externs=self.traced.trace.externs,
        )
        return _Variant(self.find_ones(arguments), graph, encode(printed.fetches))

    def find_variant(self, arguments: tuple[Any, ...]) -> _Variant:
        ones = self.find_ones(arguments)
        if ones not in self.variants:
            self.variants.setdefault(ones, self.load(arguments))
        return self.variants[ones]

    def check_takes_windows(self) -> None:
        if self.assigned:
            raise error(
                "a function that assigns a variable has no windows, since each would assign it again"
            )

    def add_state(self, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
        """Each variable goes where the arguments are, and stays there."""
        leader = find_leader(arguments)
        state = []
        for variable in self.variables:
            old = new = variable._elements
            if leader is None or _is_counter(old):
                new = np.asarray(old)
            else:
                new = place(old, leader._device, leader._stream)
            if new is not old and variable._elements is old:
                variable._elements = new
            state.append(new)
        return (*arguments, *state)

    def _run_variant(
        self, arguments: tuple[Any, ...], outputs: tuple[Any, ...] | None
    ) -> tuple[Any, ...]:
        """Tries the last variant first, since the code checks its sizes anyway."""
        variant = self.latest
        try:
            if variant:
                try:
                    return variant.graph.run(
                        self.feeds, variant.fetches, arguments, outputs
                    )
                except _native.Failure as failure:
                    is_suited = variant.ones == self.find_ones(arguments)
                    if is_suited or failure.args[0] not in (WRONG_SHAPE, COMPILATION):
                        raise
            variant = self.latest = self.find_variant(arguments)
            return variant.graph.run(self.feeds, variant.fetches, arguments, outputs)
        except _native.Failure as failure:
            raise_error(failure)

    def run(
        self, arguments: tuple[Any, ...], outputs: tuple[Any, ...] | None
    ) -> tuple[Any, ...]:
        if not self.variables:
            return self._run_variant(arguments, outputs)
        count = len(self.traced.results)
        # New values go where the old ones are, and so need room on the host.
        is_on_host = find_leader(arguments) is None
        room = tuple(
            np.empty(v.shape, v.dtype) if is_on_host or _is_counter(v) else None
            for v in self.assigned
        )
        outputs = (outputs or (None,) * count) + room
        with ExitStack() as locks:
            # One order for all calls, so that none waits for another forever.
            for variable in sorted(self.variables, key=id):
                locks.enter_context(variable._lock)
            results = self._run_variant(self.add_state(arguments), outputs)
            for variable, own, result in zip(
                self.assigned, room, results[count:], strict=True
            ):
                variable._elements = result if own is None else own
        return results[:count]
