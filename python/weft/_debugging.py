"""Prints and assertions, which pass a value through."""

import string
from dataclasses import replace

from . import _ir as ir
from . import _scalars as scalars
from ._errors import error
from ._scalars import Scalar
from ._tensor import Operand, Tensor, map_points


def _pass_through(
    op: str, value: Operand, condition: Operand, text: str, shown: tuple[Operand, ...]
) -> Tensor:
    try:
        fields = [f for f in string.Formatter().parse(text) if f[1] is not None]
    except (TypeError, ValueError) as reason:
        raise error(
            f"the text must be a string, with '{{}}' for each value: {reason}"
        ) from None
    if any(name or style or conversion for _, name, style, conversion in fields):
        raise error("only a bare '{}' can stand for a value")
    if len(fields) == 1 and not shown:
        shown = (value,)
    if len(fields) != len(shown):
        raise error(
            f"the text has a '{{}}' for {len(fields)} values, but gets {len(shown)}"
        )

    def apply(own: Scalar, test: Scalar, *others: Scalar) -> Scalar:
        # A body knows no unsigned types.
        numbers = (
            scalars.cast(s, scalars.INT64) if s.dtype.kind == "u" else s.expr
            for s in others
        )
        operands = own.expr, scalars.cast(test, scalars.BOOL), *numbers
        expr = ir.make(op, own.expr.type, *operands, detail=text)
        ir.current().effects.append(expr)
        return replace(own, expr=expr, unwrapped=None)

    return map_points(op, apply, value, condition, *shown)


def print(
    value: Operand, text: str = "{}", *shown: Operand, when: Operand = True
) -> Tensor:
    """Returns `value`, and writes a line to standard error wherever it is computed.

    Each `{}` stands for one of `shown`, or without those for `value`.
    """
    return _pass_through("print", value, when, text, shown)


def check(value: Operand, condition: Operand, text: str, *shown: Operand) -> Tensor:
    """Returns `value`, and fails the call with `text` where `condition` is false."""
    return _pass_through("check", value, condition, text, shown)
