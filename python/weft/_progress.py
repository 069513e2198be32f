"""A line that shows how far a long job is, in a terminal or a notebook."""

import sys
import time
from typing import Self

_WIDTH = 24


class Progress:
    def __init__(self, activity: str, seconds: float | None = None) -> None:
        """Without `seconds`, the end is not known."""
        self.activity, self.seconds = activity, seconds
        self.start, self.length = time.monotonic(), 0
        self.is_visible = "ipykernel" in sys.modules or bool(
            sys.stderr and sys.stderr.isatty()
        )

    def __enter__(self) -> Self:
        return self

    def show(self) -> None:
        elapsed = time.monotonic() - self.start
        if not self.is_visible or elapsed < 1:
            return
        if self.seconds:
            bar = "#" * int(_WIDTH * min(elapsed / self.seconds, 1))
        else:
            bar = "-" * (int(elapsed * 5) % (_WIDTH - 2)) + "###"
        line = f"[{bar:-<{_WIDTH}}] {self.activity}, {elapsed:.0f} s"
        self.length = len(line)
        print(f"\r{line}", end="", file=sys.stderr, flush=True)

    def __exit__(self, *_: object) -> None:
        if self.length:
            print(f"\r{' ' * self.length}\r", end="", file=sys.stderr, flush=True)
