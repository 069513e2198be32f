from typing import Any, TypeAlias

Names: TypeAlias = tuple[bytes, ...]
# An origin, and the extents of a window, or of the whole that a feed is a part of.
Box: TypeAlias = tuple[tuple[int, ...], tuple[int, ...]]
# One for each feed, and then for each fetch. None stands for the whole.
Boxes: TypeAlias = tuple[Box | None, ...]

class Failure(Exception):
    """Its arguments are the code and the message of a `WeftError`."""

class Result:
    """A tensor. On the CPU, it is a buffer."""

    def describe(self) -> tuple[str | None, tuple[int, ...], tuple[int, int]]:
        """The letter of its type if NumPy has that, its shape, and its DLPack device."""

    def capsule(self) -> Any: ...

class Graph:
    def __init__(
        self,
        source: bytes | Names,
        name: str,
        graph: str,
        schedule: str,
        target: str,
        threads: int,
        strict: bool,
        explain: bool,
        profile: bool,
        externs: tuple[tuple[str, int], ...],
        /,
    ) -> None: ...
    def compile(
        self,
        feeds: Names,
        fetches: Names,
        arguments: tuple[Any, ...],
        boxes: Boxes | None = None,
        /,
    ) -> None: ...
    def run(
        self,
        feeds: Names,
        fetches: Names,
        arguments: tuple[Any, ...],
        outputs: tuple[Any, ...] | None,
        boxes: Boxes | None = None,
        stream: tuple[int, int] | None = None,
        /,
    ) -> tuple[Any, ...] | None:
        """None if it is not compiled yet. `stream` is a GPU's number and a handle."""

    def query(
        self, feeds: Names, fetches: Names, arguments: tuple[Any, ...], boxes: Boxes, /
    ) -> tuple[Box, ...] | None:
        """What is needed of each feed, and then the whole of each fetch."""

    def nodes(self) -> tuple[tuple[bytes, int, bool], ...]:
        """The name, the kind, and whether it is an output."""

    def entries(self) -> tuple[tuple[bytes, Names, Names, bool], ...]: ...
    def profile(self) -> tuple[tuple[str, float, int, int, int], ...]: ...

def take_messages() -> tuple[tuple[bool, str], ...]:
    """Those of this thread's calls: whether each is a warning, and its text."""

def adopt(capsule: Any, /) -> Result: ...
def copy(value: Any, device: tuple[int, int], stream: int, /) -> Result: ...
def wait(device: tuple[int, int], /) -> None: ...
def version() -> str: ...
def before_fork() -> None: ...
def after_fork_in_parent() -> None: ...
def after_fork_in_child() -> None: ...
