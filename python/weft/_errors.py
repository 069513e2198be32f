"""Errors, and the lines of the user's program that they point at."""

import linecache
import os
import re
import sys
from typing import NamedTuple

_PACKAGE = os.path.dirname(__file__) + os.sep
# The compiler's remedies, in Python's words.
_TERMS = {
    "'graph.pad'": "w.pad",
    "arith.maxsi and arith.minsi": "w.clip",
    "weft-run takes its library with --link, and a host names it in its options": (
        "the tools cannot call Python, and w.load takes it as one of 'externs'"
    ),
    "realize a smaller window": "give the result a smaller shape",
}


class Error(Exception):
    """Weft refuses a program, a schedule or the arguments of a call."""

    __module__ = "weft"


class Location(NamedTuple):
    file: str
    line: int


def here() -> Location:
    """The innermost line on the stack that is not Weft's own."""
    frame = sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    return Location(frame.f_code.co_filename, frame.f_lineno)


def locate(function: object) -> Location:
    code = getattr(function, "__code__", None)
    if code is None or code.co_filename.startswith(_PACKAGE):
        return here()
    return Location(code.co_filename, code.co_firstlineno)


def _quote(location: Location, text: str) -> str:
    source = linecache.getline(*location).strip()
    return f"{location.file}:{location.line}: {text}" + (source and f"\n    {source}")


def error(text: str, location: Location | None = None) -> Error:
    return Error(_quote(location or here(), f"error: {text}"))


def translate(message: str) -> str:
    """Makes a message of the compiler read like one of the package."""
    for term, own in _TERMS.items():
        message = message.replace(term, own)
    return re.sub(
        r"^(.+?):(\d+):0: (.*)$",
        lambda match: _quote(Location(match[1], int(match[2])), match[3]),
        message,
        flags=re.MULTILINE,
    )
