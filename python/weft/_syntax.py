"""MLIR's spelling of names, numbers, types and extents."""

import os
import re
from collections.abc import Callable, Iterable, Mapping

import numpy as np

from . import _ir as ir
from ._errors import Location, error
from ._ir import Expr

# The most terms that the compiler takes in an extent.
_MAX_EXTENT_TERMS = 256


def quote(text: str) -> str:
    raw = text.encode(errors="backslashreplace")
    plain = (chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:02X}" for b in raw)
    return f'"{"".join(plain)}"'


def unquote(text: str) -> str:
    """A name as MLIR prints it after its `@`."""
    escaped = text.removeprefix('"').removesuffix('"').replace("\\\\", "\\5C").encode()
    return re.sub(rb"\\(..)", lambda m: bytes([int(m[1], 16)]), escaped).decode()


def symbol(name: str) -> str:
    return (
        f"@{name}"
        if re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII)
        else f"@{quote(name)}"
    )


def loc(location: Location) -> str:
    return f"loc({quote(os.fspath(location.file))}:{location.line}:0)"


def literal(value: float, type: str) -> str:
    if type == "i1":
        return "1" if value else "0"
    bits = 64 if type == ir.INDEX else int(type[1:])
    if type[0] == "i":
        if type == ir.INDEX and not -(1 << 63) <= value < 1 << 63:
            raise error(f"{value} does not fit int64")
        return str((int(value) + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1))
    number = np.array(value, f"f{bits // 8}")
    if not np.isfinite(number):
        return f"0x{int(number.view(f'u{bits // 8}')):X}"
    text = repr(float(number))
    return text if "." in text else text.replace("e", ".0e")


def tensor_type(dtype: ir.DType, shape: Iterable[int | None]) -> str:
    extents = "".join(f"{'?' if n is None else n}x" for n in shape)
    return f"tensor<{extents}{'u' * (dtype.kind == 'u')}{ir.scalar_type(dtype)}>"


def dense(elements: "np.typing.NDArray[np.generic]") -> str:
    if elements.dtype.kind == "b":
        text = str(elements.tolist()).lower()
    else:
        text = f'"0x{elements.tobytes().hex()}"'
    type = tensor_type(elements.dtype, elements.shape)
    return f"dense<{text if elements.size else ''}> : {type}"


def unique_loops(
    variables: Iterable[Expr], taken: Iterable[str] = ()
) -> dict[Expr, str]:
    names: dict[Expr, str] = {}
    used = set(taken)
    for variable in variables:
        name = variable.detail[0] if variable.detail[0].isascii() else "d"
        while name in used:
            name += "_"
        used.add(name)
        names[variable] = name
    return names


def evaluate(extent: Expr, look_up: Callable[[Expr], int]) -> int:
    """`look_up` gives the extents and the values of arguments."""
    values: dict[Expr, int] = {}
    for expr in ir.postorder([extent], lambda e: e.operands):
        operands = [values[operand] for operand in expr.operands]
        if expr.op in ir.EXTENT_OPS:
            values[expr] = ir.EXTENT_OPS[expr.op][1](*operands)
        elif expr.op == "if_one":
            values[expr] = operands[1 if operands[0] == 1 else 2]
        else:
            values[expr] = expr.constant if expr.op == "const" else look_up(expr)
    return values[extent]


class Sizes:
    """What one compilation takes for granted about extents."""

    def __init__(self, ones: Iterable[Expr], channels: Mapping[Expr, int]) -> None:
        self.ones, self.channels = set(ones), channels

    def resolve(self, expr: Expr) -> Expr:
        while expr.op == "if_one":
            expr = expr.operands[1 if expr.operands[0] in self.ones else 2]
        return expr

    def list_operands(self, expr: Expr) -> list[Expr]:
        return [self.resolve(operand) for operand in expr.operands]

    def _spell(self, extent: Expr) -> int | str:
        extent = self.resolve(extent)
        texts: dict[Expr, int | str] = {}
        terms: dict[Expr, int] = {}
        for expr in ir.postorder([extent], self.list_operands):
            operands = self.list_operands(expr)
            terms[expr] = sum(terms[e] for e in operands) or 1
            if terms[expr] > _MAX_EXTENT_TERMS:
                raise error(
                    "this extent is too complex; compute it in Python", expr.location
                )
            if expr.op == "const" or expr in self.channels:
                texts[expr] = self.channels.get(expr, expr.constant)
            elif expr.op == "dim":
                texts[expr] = f"dim({symbol(expr.detail[0].name)}, {expr.detail[1]})"
            elif expr.op == "value":
                texts[expr] = f"value({symbol(expr.detail.name)})"
            else:
                sign, compute = ir.EXTENT_OPS[expr.op]
                left, right = (texts[e] for e in operands)
                if isinstance(left, int) and isinstance(right, int):
                    texts[expr] = compute(left, right)
                elif sign in ("min", "max"):
                    texts[expr] = f"{sign}({left}, {right})"
                else:
                    texts[expr] = f"({left} {sign} {right})"
        return texts[extent]

    def extent(self, extent: Expr) -> str:
        return str(self._spell(extent))

    def static(self, extent: Expr) -> int | None:
        text = self._spell(extent)
        return max(text, 0) if isinstance(text, int) else None
