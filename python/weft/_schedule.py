"""Schedules, written as calls on stages and their loops."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy.typing as npt

from ._errors import error, here
from ._printer import Definition
from ._syntax import loc, symbol, tensor_type
from ._tensor import to_dtype

Factor = int | Literal["native"]
Tail = Literal["guard", "shift", "round_up"] | None


def _number(value: int) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise error(f"a schedule needs a Python integer here, not {value!r}") from None


def _factor(factor: Factor) -> str:
    if factor != "native" and not 1 <= _number(factor) <= 1 << 30:
        raise error(
            f"a factor lies between 1 and 2**30, or is 'native'; {factor} does not"
        )
    return str(factor)


def _spell_tiles(tiles: Sequence[int]) -> str:
    if not isinstance(tiles, Sequence):
        raise error("tiles are a tuple of sizes, as in (32,)")
    return f" tiles {[_number(size) for size in tiles]}" if tiles else ""


def _choice(value: str, *choices: str) -> str:
    if value not in choices:
        raise error(f"{value!r} is none of {', '.join(choices)}")
    return value


@dataclass
class _Block:
    name: str
    loops: list[str]
    is_update: bool
    lines: list[str] = field(default_factory=list)

    def add(self, text: str, tail: Tail = None) -> None:
        # Points that an update computed twice would be wrong.
        if tail and not (self.is_update and tail == "shift"):
            text += f" tail {_choice(tail, 'guard', 'shift', 'round_up')}"
        self.lines.append(f"schedule.{text} {loc(here())}")


class Loop:
    """A loop of a stage, in its own definition and in each update that has it."""

    def __init__(
        self, stage: StageSchedule, name: str, is_bounded: bool = False
    ) -> None:
        self._stage, self.name, self._is_bounded = stage, name, is_bounded

    def _add(self, text: str, tail: Tail = None) -> Loop:
        for block in self._stage._find_blocks([self]):
            block.add(text, tail)
        return self

    def _mark(self, keyword: str, factor: Factor | None, tail: Tail) -> Loop:
        by = "" if factor is None else f" by {_factor(factor)}"
        return self._add(f"{keyword} {self.name}{by}", tail)

    def _get_level(self) -> str:
        """Its last definition is the one that reads the most."""
        return f"{symbol(self._stage._find_blocks([self])[-1].name)} {self.name}"

    def split(self, factor: Factor, tail: Tail = None) -> tuple[Loop, Loop]:
        """The outer and the inner loop, named as `yo` and `yi` are after `y`."""
        stage = self._stage
        outer, inner = (stage._take_name(self.name + end) for end in "oi")
        self._add(f"split {self.name} into {outer}, {inner} by {_factor(factor)}", tail)
        stage._replace([self], [outer, inner])
        return Loop(stage, outer), Loop(stage, inner, True)

    def fuse(self, inner: Loop) -> Loop:
        name = self._stage._take_name(f"{self.name}_{inner.name}")
        for block in self._stage._find_blocks([self, inner]):
            block.add(f"fuse {self.name}, {inner.name} into {name}")
        self._stage._replace([self, inner], [name])
        return Loop(self._stage, name, self._is_bounded and inner._is_bounded)

    def parallel(self, factor: Factor | None = None, tail: Tail = None) -> Loop:
        return self._mark("parallel", factor, tail)

    def vectorize(self, factor: Factor | None = None, tail: Tail = None) -> Loop:
        """By default, an inner loop of a split whole, and another by `"native"`."""
        if factor is None and not self._is_bounded:
            factor = "native"
        return self._mark("vectorize", factor, tail)

    def unroll(self, factor: Factor | None = None, tail: Tail = None) -> Loop:
        return self._mark("unroll", factor, tail)

    def rfactor(self, name: str, dimension: str = "part") -> StageSchedule:
        """The new stage of partial results."""
        stage = self._stage
        block = stage._find_blocks([self])[-1]
        _check_loop_name(dimension)
        block.add(f"rfactor {self.name} as {symbol(name)}({dimension})")
        loops = [dimension if loop == self.name else loop for loop in block.loops]
        block.loops = [n for n in block.loops if n in stage._pure or n == self.name]
        definitions = [
            Definition(name, [dimension, *stage._dimensions]),
            Definition(f"{name}_update", loops),
        ]
        return stage._schedule._declare(definitions)


def _check_loop_name(name: str) -> None:
    if not (isinstance(name, str) and name.isidentifier() and name.isascii()):
        raise error(f"{name!r} is no name for a loop")


class StageSchedule:
    """The directives of one stage. `stage.y` and `stage["y"]` are its loop `y`."""

    def __init__(
        self,
        schedule: Schedule,
        blocks: list[_Block],
        dimensions: list[str],
        pure: set[str],
    ) -> None:
        self._schedule, self._blocks = schedule, blocks
        self._dimensions, self._pure = dimensions, pure

    def __getitem__(self, name: str) -> Loop:
        known = dict.fromkeys(loop for block in self._blocks for loop in block.loops)
        if name not in known:
            raise error(
                f"'{self._blocks[0].name}' has no loop or directive '{name}'; its loops "
                f"are {', '.join(known) or 'none'}"
            )
        return Loop(
            self,
            name,
            name in self._schedule._inner_loops.get(self._blocks[0].name, ()),
        )

    def __getattr__(self, name: str) -> Loop:
        if name.startswith("__"):
            raise AttributeError(name)
        return self[name]

    @property
    def grad(self) -> StageSchedule:
        """The stage that holds its gradient."""
        return self._schedule[f"{self._blocks[0].name}/grad"]

    def _find_blocks(self, loops: Sequence[Loop]) -> list[_Block]:
        for loop in loops:
            if (
                not isinstance(loop, Loop)
                or loop._stage._dimensions is not self._dimensions
            ):
                raise error(
                    f"this needs loops of '{self._blocks[0].name}', as in s.STAGE.LOOP"
                )
        names = [loop.name for loop in loops]
        blocks = [b for b in self._blocks if set(names) <= set(b.loops)]
        if not blocks:
            raise error(
                f"'{self._blocks[0].name}' no longer has {', '.join(names)}; use the "
                "loops that split, tile or fuse returned"
            )
        return blocks

    def _take_name(self, wanted: str) -> str:
        while any(wanted in block.loops for block in self._blocks):
            wanted += "_"
        return wanted

    def _replace(self, old: Sequence[Loop], new: Sequence[str]) -> None:
        names = [loop.name for loop in old]
        for block in self._find_blocks(old):
            block.loops = [*(n for n in block.loops if n not in names), *new]
        if self._pure.issuperset(names):
            self._pure.update(new)
        if len(new) == 2 * len(old):
            inner = self._schedule._inner_loops.setdefault(self._blocks[0].name, set())
            inner.update(new[len(old) :])

    def _add(self, text: str) -> StageSchedule:
        self._blocks[0].add(text)
        return self

    def _add_to_last(self, text: str) -> StageSchedule:
        self._blocks[-1].add(text)
        return self

    def _add_for(self, keyword: str, loops: Sequence[Loop]) -> StageSchedule:
        self._find_blocks(loops)
        for block in self._blocks:
            if own := [loop.name for loop in loops if loop.name in block.loops]:
                block.add(f"{keyword} {', '.join(own)}")
        return self

    def _name_dimension(self, loop: Loop | str) -> str:
        return _choice(loop.name if isinstance(loop, Loop) else loop, *self._dimensions)

    def _rewrite(self, keyword: str, rest: str = "") -> StageSchedule:
        if not self._blocks[-1].is_update:
            raise error(f"'{keyword}' needs a stage with a reduction or an update")
        update = symbol(self._blocks[-1].name)
        self._schedule._rewrites.append(
            f"schedule.{keyword} {update}{rest} {loc(here())}"
        )
        return self

    def definition(self, number: int) -> StageSchedule:
        """Just its own definition, for 0, or just one of its updates."""
        if not 0 <= _number(number) < len(self._blocks):
            raise error(f"'{self._blocks[0].name}' has {len(self._blocks) - 1} updates")
        return StageSchedule(
            self._schedule, [self._blocks[number]], self._dimensions, self._pure
        )

    def tile(
        self, loops: Sequence[Loop], factors: Sequence[Factor], tail: Tail = None
    ) -> tuple[Loop, ...]:
        """The outer loops, and then the inner ones."""
        blocks = self._find_blocks(loops)
        if len(factors) != len(loops):
            raise error("give one factor for each loop")
        new = [self._take_name(loop.name + end) for end in "oi" for loop in loops]
        old, by = (
            ", ".join(loop.name for loop in loops),
            ", ".join(map(_factor, factors)),
        )
        for block in blocks:
            block.add(f"tile {old} into {', '.join(new)} by {by}", tail)
        self._replace(loops, new)
        return tuple(self[name] for name in new)

    def reorder(self, *loops: Loop) -> StageSchedule:
        """Outermost first."""
        return self._add_for("reorder", loops)

    def gpu_blocks(self, *loops: Loop) -> StageSchedule:
        return self._add_for("gpu_blocks", loops)

    def gpu_single_block(self) -> Loop:
        """Returns the loop that it puts around the others."""
        name = self._take_name("block")
        for block in self._blocks:
            block.add(f"gpu_single_block {name}")
            block.loops = [name, *block.loops]
        return self[name]

    def gpu_threads(self, *loops: Loop) -> StageSchedule:
        return self._add_for("gpu_threads", loops)

    def tensor_cores(self, *loops: Loop) -> StageSchedule:
        return self._add_for("tensor_cores", loops)

    def compute_inline(self) -> StageSchedule:
        return self._add("compute_inline")

    def compute_root(self) -> StageSchedule:
        return self._add("compute_root")

    def compute_at(self, loop: Loop) -> StageSchedule:
        return self._add(f"compute_at {_get_level(loop)}")

    def store_root(self) -> StageSchedule:
        return self._add("store_root")

    def store_at(self, loop: Loop) -> StageSchedule:
        return self._add(f"store_at {_get_level(loop)}")

    def hoist_storage(self, loop: Loop) -> StageSchedule:
        return self._add(f"hoist_storage {_get_level(loop)}")

    def compute_with(
        self, loop: Loop, align: Literal["start", "end"] | None = None
    ) -> StageSchedule:
        end = f" align {_choice(align, 'start', 'end')}" if align else ""
        return self._add_to_last(f"compute_with {_get_level(loop)}{end}")

    def bound(self, dimension: Loop | str, start: int, stop: int) -> StageSchedule:
        name = self._name_dimension(dimension)
        return self._add(f"bound {name} = {_number(start)} to {_number(stop)}")

    def fold_storage(self, dimension: Loop | str, factor: Factor) -> StageSchedule:
        return self._add(
            f"fold_storage {self._name_dimension(dimension)} by {_factor(factor)}"
        )

    def split_storage(self, dimension: Loop | str, factor: Factor) -> StageSchedule:
        return self._add(
            f"split_storage {self._name_dimension(dimension)} by {_factor(factor)}"
        )

    def align_storage(self, dimension: Loop | str, factor: Factor) -> StageSchedule:
        return self._add(
            f"align_storage {self._name_dimension(dimension)} by {_factor(factor)}"
        )

    def reorder_storage(self, *dimensions: Loop | str) -> StageSchedule:
        return self._add(
            f"reorder_storage {', '.join(map(self._name_dimension, dimensions))}"
        )

    def store_in(self, memory: Literal["stack", "heap", "registers"]) -> StageSchedule:
        return self._add(f"store_in {_choice(memory, 'stack', 'heap', 'registers')}")

    def stream(self) -> StageSchedule:
        return self._add_to_last("stream")

    def atomic(self) -> StageSchedule:
        return self._add_to_last("atomic")

    def prefetch(
        self, source: StageSchedule | str, loop: Loop, distance: int = 1
    ) -> StageSchedule:
        """`source` may be the name of an argument."""
        text = f"prefetch {symbol(_get_name(source))} at {loop.name} by {_number(distance)}"
        self._find_blocks([loop])[-1].add(text)
        return self

    def clone(self, source: StageSchedule, name: str) -> StageSchedule:
        """The new stage, which this one reads in place of `source`."""
        self._add_to_last(f"clone {symbol(_get_name(source))} as {symbol(name)}")
        first, *updates = self._schedule._definitions[_get_name(source)]
        copies = (Definition(f"{name}_{u.name}", u.loops) for u in updates)
        return self._schedule._declare([Definition(name, first.loops), *copies])

    def cache(
        self, source: StageSchedule | str, name: str, loops: Sequence[str]
    ) -> StageSchedule:
        """The new stage, which copies `source` in loops of these names."""
        for loop in loops:
            _check_loop_name(loop)
        self._add_to_last(
            f"cache {symbol(_get_name(source))}({', '.join(loops)}) as {symbol(name)}"
        )
        return self._schedule._declare([Definition(name, list(loops))])

    def specialize(self, condition: str) -> StageSchedule:
        """Loops for runs that meet a condition, such as `"dim(@image, 1) >= 64"`."""
        block = self._blocks[-1]
        inner = _Block(block.name, list(block.loops), block.is_update)
        self._schedule._specializations.append(
            (block, f"{condition}", inner, loc(here()))
        )
        return StageSchedule(self._schedule, [inner], self._dimensions, set(self._pure))

    def expand(self) -> StageSchedule:
        return self._rewrite("expand")

    def cascade(self) -> StageSchedule:
        return self._rewrite("cascade")

    def wavefront(self, tiles: tuple[int, int] | None = None) -> StageSchedule:
        """The last two loops become `diagonal` and `lane`, inside `wave` and `block`."""
        self._rewrite("wavefront", _spell_tiles(tiles or ()))
        loops = ["wave", "block"] * bool(tiles) + ["diagonal", "lane"]
        self._blocks[-1].loops[-2:] = loops
        return self

    def fold_norm(self) -> StageSchedule:
        return self._rewrite("fold_norm")

    def winograd(self, size: Literal[2, 4]) -> StageSchedule:
        return self._rewrite("winograd", f" by {_number(size)}")

    def dot(self, left: npt.DTypeLike, right: npt.DTypeLike) -> StageSchedule:
        types = (
            tensor_type(to_dtype(t), ())[len("tensor<") : -1] for t in (left, right)
        )
        return self._rewrite("dot", f" as {', '.join(types)}")


def _get_level(loop: Loop) -> str:
    if not isinstance(loop, Loop):
        raise error("a level is a loop of a consumer, as in s.STAGE.LOOP")
    return loop._get_level()


def _get_name(source: StageSchedule | str) -> str:
    return source._blocks[0].name if isinstance(source, StageSchedule) else str(source)


class Schedule:
    """`s.rows` and `s["rows"]` are the stage `rows`."""

    def __init__(self, stages: Iterable[list[Definition]]) -> None:
        self._stages: dict[str, StageSchedule] = {}
        self._definitions: dict[str, list[Definition]] = {}
        self._inner_loops: dict[str, set[str]] = {}
        self._rewrites: list[str] = []
        self._specializations: list[tuple[_Block, str, _Block, str]] = []
        self._is_automatic = True
        for definitions in stages:
            self._declare(definitions)

    def _declare(self, definitions: list[Definition]) -> StageSchedule:
        name, dimensions = definitions[0].name, list(definitions[0].loops)
        if name in self._stages:
            raise error(f"there is a stage '{name}' already; choose another name")
        blocks = [
            _Block(d.name, list(d.loops), n > 0) for n, d in enumerate(definitions)
        ]
        self._definitions[name] = definitions
        self._stages[name] = StageSchedule(self, blocks, dimensions, set(dimensions))
        return self._stages[name]

    def __getitem__(self, name: str) -> StageSchedule:
        if name not in self._stages:
            raise error(
                f"the results need no stage '{name}'; they need {', '.join(self._stages)}"
            )
        return self._stages[name]

    def __getattr__(self, name: str) -> StageSchedule:
        if name.startswith("__"):
            raise AttributeError(name)
        return self[name]

    def tile_steps(
        self, steps: int, tiles: Sequence[int] = (), loop: str = "loop"
    ) -> None:
        """Runs several steps of the `w.iterate` of that name on a tile before the next."""
        text = f"{symbol(str(loop))} by {_number(steps)}{_spell_tiles(tiles)}"
        self._rewrites.append(f"schedule.tile_steps {text} {loc(here())}")

    def without_auto(self) -> None:
        """Leaves the other stages inlined, or else at root, serial and scalar."""
        self._is_automatic = False

    def _print(self, graph: str) -> str:
        lines = list(self._rewrites)
        for block in (b for stage in self._stages.values() for b in stage._blocks):
            directives = list(block.lines)
            for owner, condition, inner, location in self._specializations:
                if owner is block:
                    head = f"schedule.specialize {condition} {{"
                    directives += [
                        head,
                        *(f"  {d}" for d in inner.lines),
                        f"}} {location}",
                    ]
            if directives:
                # The block lies where its first directive does.
                location = next(
                    d[d.rindex(" loc(") :] for d in directives if " loc(" in d
                )
                head = f"schedule.stage {symbol(block.name)} {{"
                lines += [head, *(f"  {d}" for d in directives), f"}}{location}"]
        lines += ["schedule.auto"] * self._is_automatic
        return (
            "\n  ".join([f"schedule.def @python for {symbol(graph)} {{", *lines])
            + "\n}\n"
        )
