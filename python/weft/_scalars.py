"""NumPy's rules for single values: types, casts and ufuncs."""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._errors import error
from ._ir import INDEX, DType, Expr, constant, index_op, make, require, scalar_type

BOOL, INT64, UINT64 = np.dtype(bool), np.dtype(np.int64), np.dtype(np.uint64)
FLOAT16, FLOAT32, FLOAT64 = (np.dtype(f"f{size}") for size in (2, 4, 8))


@dataclass(frozen=True, slots=True)
class Scalar:
    # An `int64` may be an `index`.
    expr: Expr
    dtype: DType
    # Whether it acts like a Python number.
    is_weak: bool = False
    # Its value as a subscript, if a coordinate was narrowed to compute it.
    unwrapped: Expr | None = None


def lift(value: bool | float | np.generic) -> Scalar:
    if isinstance(value, bool | np.generic):
        dtype = np.asarray(value).dtype
        return Scalar(constant(np.asarray(value).item(), scalar_type(dtype)), dtype)
    if isinstance(value, int):
        return Scalar(constant(int(value)), INT64, True)
    return Scalar(constant(float(value), "f64"), FLOAT64, True)


def _cast_constant(scalar: Scalar, dtype: DType) -> Expr:
    value = scalar.expr.constant
    try:
        with np.errstate(all="ignore"):
            source = None if scalar.is_weak else scalar.dtype
            converted = np.array(np.array(value, source) if source else value, dtype)
    except (OverflowError, ValueError):
        raise error(f"{value} does not fit {dtype}; use a wider type") from None
    return constant(converted.item(), scalar_type(dtype))


def cast(scalar: Scalar, dtype: DType) -> Expr:
    """As `astype`, except that floats saturate."""
    expr, source, target = scalar.expr, scalar.dtype, scalar_type(dtype)
    if expr.op == "const":
        return _cast_constant(scalar, dtype)
    if dtype.kind == "b" and source.kind != "b":
        test = "arith.cmpf une," if source.kind == "f" else "arith.cmpi ne,"
        return make(test, "i1", expr, constant(0, expr.type))
    if expr.type == INDEX:
        expr = make("arith.index_cast", "i64" if dtype.kind == "f" else target, expr)
    if expr.type == target:
        return expr

    sign = "s" if (dtype if source.kind == "f" else source).kind == "i" else "u"
    grows = int(target[1:]) > int(expr.type[1:])
    if source.kind == "f" and dtype.kind == "f":
        op = "extf" if grows else "truncf"
    elif source.kind == "f":
        op = f"fpto{sign}i"
    elif dtype.kind == "f":
        op = f"{sign}itofp"
    else:
        op = f"ext{sign}i" if grows else "trunci"
    return make(f"arith.{op}", target, expr)


def promote(scalar: Scalar, dtype: DType) -> Expr:
    """As `cast`, but a Python integer that is known before the run must fit."""
    expr = scalar.expr
    is_checked = scalar.is_weak and expr.is_extent and expr.op != "const"
    if is_checked and dtype.kind in "iu" and dtype.itemsize < 8:
        least, most = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)
        # With this margin, the compiler sees that an extent's neighbours fit too.
        if dtype.itemsize == 4 and expr.op != "value":
            most -= 1 << 16
        rooms = index_op("subi", expr, least), index_op("subi", most, expr)
        message = f" does not fit {dtype}; widen the other operand with astype"
        require(index_op("minsi", *rooms), "the integer ", expr, message)
        inside = index_op("maxsi", index_op("minsi", expr, most), least)
        return cast(Scalar(inside, INT64), dtype)
    return cast(scalar, dtype)


def to_index(scalar: Scalar) -> Expr:
    if scalar.dtype.kind not in "iu":
        raise error(f"an integer is needed here, not {scalar.dtype}; use astype")
    expr = scalar.unwrapped or scalar.expr
    if expr.op == "const":
        return constant(expr.constant)
    if expr.type == INDEX:
        return expr
    op = "arith.index_castui" if scalar.dtype.kind == "u" else "arith.index_cast"
    return make(op, INDEX, expr)


def _op(name: str, *operands: Expr | float) -> Expr:
    type = next(e.type for e in reversed(operands) if isinstance(e, Expr))
    exprs = (e if isinstance(e, Expr) else constant(e, type) for e in operands)
    is_test = name.startswith("cmp")
    return make(
        name if "." in name else f"arith.{name}", "i1" if is_test else type, *exprs
    )


def _select(condition: Expr, left: Expr, right: Expr) -> Expr:
    return make("arith.select", left.type, condition, left, right)


def _divide_floats(a: Expr, b: Expr) -> tuple[Expr, Expr]:
    """The quotient, rounded down, and its remainder."""
    if a.type == "f16":
        parts = _divide_floats(*(make("arith.extf", "f32", e) for e in (a, b)))
        return make("arith.truncf", "f16", parts[0]), make(
            "arith.truncf", "f16", parts[1]
        )
    rest, ratio = _op("remf", a, b), _op("divf", a, b)
    is_whole = _op("cmpf oeq,", rest, 0)
    signs_differ = _op("xori", _op("cmpf olt,", b, 0), _op("cmpf olt,", rest, 0))
    adjusts = _op("andi", signs_differ, _op("xori", is_whole, 1))
    steps = _op("divf", _op("subf", a, rest), b)
    steps = _select(adjusts, _op("subf", steps, 1), steps)
    # That division may have come out just below a whole number.
    below = _op("math.floor", steps)
    is_short = _op("cmpf ogt,", _op("subf", steps, below), 0.5)
    quotient = _select(is_short, _op("addf", below, 1), below)
    quotient = _select(
        _op("cmpf oeq,", steps, 0), _op("math.copysign", 0, ratio), quotient
    )
    rest = _select(adjusts, _op("addf", rest, b), rest)
    return (
        _select(_op("cmpf oeq,", b, 0), ratio, quotient),
        _select(is_whole, _op("math.copysign", 0, b), rest),
    )


def _signed_remainder(a: Expr, b: Expr) -> Expr:
    rest = _op("subi", a, _op("muli", _op("floordivsi", a, b), b))
    if b.constant:
        return rest
    if not b.is_extent:
        return _select(_op("cmpi eq,", b, 0), b, rest)
    # So the compiler sees that it stays inside, and that it mostly changes nothing.
    if b.op == "dim":
        rest = _op("remsi", a, _op("maxsi", b, 1))
        rest = _select(_op("cmpi slt,", rest, 0), _op("addi", rest, b), rest)
    rest = _select(
        _op("cmpi slt,", a, b), _select(_op("cmpi slt,", a, 0), rest, a), rest
    )
    last = _op("subi", b, 1)
    if b.op == "dim":
        return _op("maxsi", _op("minsi", rest, last), 0)
    rest = _op("minsi", rest, _op("maxsi", last, 0))
    return _op("maxsi", rest, _op("minsi", _op("addi", b, 1), 0))


def _integer_power(a: Expr, b: Expr) -> Expr:
    if b.constant is not None and b.constant < 0:
        raise error("an integer has no negative powers; convert it with astype")
    if b.constant == 2:
        return _op("muli", a, a)
    if a.type == INDEX:
        operands = (make("arith.index_cast", "i64", e) for e in (a, b))
        return make("arith.index_cast", INDEX, _op("math.ipowi", *operands))
    return _op("math.ipowi", a, b)


def _unsigned_power(a: Expr, b: Expr) -> Expr:
    # The op takes a signed exponent. From a quarter of the range on, powers repeat.
    quarter = 1 << (int(a.type[1:]) - 2)
    if b.constant is None or b.constant >= quarter:
        large = _op("ori", _op("andi", b, quarter - 1), quarter)
        b = _select(_op("cmpi slt,", b, 0), large, b)
    return _integer_power(a, b)


def _float_power(a: Expr, b: Expr) -> Expr:
    return _op("mulf", a, a) if b.constant == 2 else _op("math.powf", a, b)


def _sign(a: Expr, above: str, below: str) -> Expr:
    negative = _select(_op(below, a, 0), constant(-1, a.type), a)
    if a.type[0] == "f":
        negative = _select(_op("cmpf oeq,", a, 0), constant(0, a.type), negative)
    return _select(_op(above, a, 0), constant(1, a.type), negative)


def _same(a: Expr) -> Expr:
    return a


def _is_finite(a: Expr) -> Expr:
    return _op("cmpf olt,", _op("math.absf", a), np.inf)


Rule = str | Callable[..., Expr]
# For each ufunc, the rules for groups of NumPy's kinds.
RULES: dict[str, dict[str, Rule]] = {
    "add": {"b": "ori", "iu": "addi", "f": "addf"},
    "subtract": {"iu": "subi", "f": "subf"},
    "multiply": {"b": "andi", "iu": "muli", "f": "mulf"},
    "divide": {"f": "divf"},
    "floor_divide": {
        "i": "floordivsi",
        "u": "divui",
        "f": lambda a, b: _divide_floats(a, b)[0],
    },
    "remainder": {
        "i": _signed_remainder,
        "u": "remui",
        "f": lambda a, b: _divide_floats(a, b)[1],
    },
    "power": {"i": _integer_power, "u": _unsigned_power, "f": _float_power},
    "square": {"iu": lambda a: _op("muli", a, a), "f": lambda a: _op("mulf", a, a)},
    "minimum": {"bu": "minui", "i": "minsi", "f": "minimumf"},
    "maximum": {"bu": "maxui", "i": "maxsi", "f": "maximumf"},
    "negative": {"iu": lambda a: _op("subi", 0, a), "f": "negf"},
    "positive": {"iuf": _same},
    "absolute": {
        "bu": _same,
        "i": lambda a: _op("maxsi", a, _op("subi", 0, a)),
        "f": "math.absf",
    },
    "sign": {
        "u": lambda a: _op("minui", a, 1),
        "i": lambda a: _sign(a, "cmpi sgt,", "cmpi slt,"),
        "f": lambda a: _sign(a, "cmpf ogt,", "cmpf olt,"),
    },
    "bitwise_and": {"biu": "andi"},
    "bitwise_or": {"biu": "ori"},
    "bitwise_xor": {"biu": "xori"},
    "invert": {"b": lambda a: _op("xori", a, 1), "iu": lambda a: _op("xori", a, -1)},
    "left_shift": {"iu": "shli"},
    "right_shift": {"i": "shrsi", "u": "shrui"},
    "logical_and": {"b": "andi"},
    "logical_or": {"b": "ori"},
    "logical_xor": {"b": "xori"},
    "logical_not": {"b": lambda a: _op("xori", a, 1)},
    "isnan": {
        "biu": lambda a: constant(0, "i1"),
        "f": lambda a: _op("cmpf uno,", a, a),
    },
    "isinf": {
        "biu": lambda a: constant(0, "i1"),
        "f": lambda a: _op("cmpf oeq,", _op("math.absf", a), np.inf),
    },
    "isfinite": {"biu": lambda a: constant(1, "i1"), "f": _is_finite},
    "rint": {"f": "math.roundeven"},
    **{
        name: {"biu": _same, "f": f"math.{name}"} for name in ("floor", "ceil", "trunc")
    },
    **{
        name: {"f": f"math.{name.replace('arc', 'a')}"}
        for name in (
            *("sqrt", "cbrt", "exp", "exp2", "expm1", "log", "log2", "log10", "log1p"),
            *("sin", "cos", "tan", "arcsin", "arccos", "arctan", "arctan2", "copysign"),
            *("sinh", "cosh", "tanh", "arcsinh", "arccosh", "arctanh", "erf"),
        )
    },
}
# For each comparison: Python's, and the end of MLIR's predicates.
COMPARISONS: dict[str, tuple[Callable[[Any, Any], bool], str]] = {
    "less": (operator.lt, "lt"),
    "less_equal": (operator.le, "le"),
    "greater": (operator.gt, "gt"),
    "greater_equal": (operator.ge, "ge"),
    "equal": (operator.eq, "eq"),
    "not_equal": (operator.ne, "ne"),
}
# These do to a subscript what they would do to a Python integer.
_UNWRAPPED = {
    "add": "addi",
    "subtract": "subi",
    "multiply": "muli",
    "minimum": "minsi",
    "maximum": "maxsi",
}


def common_type(*scalars: Scalar) -> DType:
    return np.result_type(
        *(s.dtype.type(0).item() if s.is_weak else s.dtype for s in scalars)
    )


def _convert_all(scalars: tuple[Scalar, ...], dtypes: tuple[DType, ...]) -> list[Expr]:
    """Integers stay indices if all are, so that the compiler can follow them."""
    if all(s.expr.type == INDEX for s in scalars) and set(dtypes) == {INT64}:
        return [s.expr for s in scalars]
    return [promote(s, dtype) for s, dtype in zip(scalars, dtypes, strict=True)]


def _compare(name: str, left: Scalar, right: Scalar) -> Expr:
    holds, predicate = COMPARISONS[name]
    scalars = left, right
    dtype = common_type(*scalars)
    if all(s.dtype.kind != "f" for s in scalars):
        # Integers are compared by their values, whatever their types.
        numbers = [s.expr.constant if s.is_weak else None for s in scalars]
        limits = np.iinfo(INT64 if dtype.kind in "bf" else dtype)
        if any(n is not None and not limits.min <= n <= limits.max for n in numbers):
            return constant(holds(*(n or 0 for n in numbers)), "i1")
        if any(s.is_weak and s.expr.op != "const" for s in scalars):
            dtype = np.result_type(left.dtype, right.dtype)
        if dtype.kind == "f":
            signed = next(s for s in scalars if s.dtype.kind == "i")
            as_bits = _compare(
                name, *(Scalar(cast(s, UINT64), UINT64) for s in scalars)
            )
            if_negative = holds(*(-1 if s is signed else 0 for s in scalars))
            is_negative = _op("cmpi slt,", signed.expr, 0)
            return _select(is_negative, constant(if_negative, "i1"), as_bits)

    if dtype.kind == "f":
        test = f"cmpf {'u' if predicate == 'ne' else 'o'}{predicate},"
    else:
        sign = "" if predicate in ("eq", "ne") else "s" if dtype.kind == "i" else "u"
        test = f"cmpi {sign}{predicate},"
    return _op(test, *_convert_all(scalars, (dtype, dtype)))


def _resolve(name: str, scalars: tuple[Scalar, ...]) -> tuple[DType, ...]:
    """The types of the operands, and then that of the result."""
    if name.startswith("logical"):
        return (BOOL,) * (len(scalars) + 1)
    ufunc = getattr(np, "tanh" if name == "erf" else name)
    types = [type(s.dtype.type(0).item()) if s.is_weak else s.dtype for s in scalars]
    try:
        return tuple(ufunc.resolve_dtypes((*types, None)))
    except TypeError:
        names = " and ".join(str(s.dtype) for s in scalars)
        raise error(f"'{name}' is not defined for {names}; use astype") from None


def apply(name: str, *scalars: Scalar) -> Scalar:
    """The ufunc `name`."""
    if name in COMPARISONS:
        return Scalar(_compare(name, *scalars), BOOL)
    *dtypes, result = _resolve(name, scalars)
    if name.startswith("logical"):
        scalars = tuple(Scalar(cast(s, BOOL), BOOL) for s in scalars)
    rule = next(r for kinds, r in RULES[name].items() if dtypes[0].kind in kinds)
    operands = _convert_all(scalars, tuple(dtypes))
    expr = _op(rule, *operands) if isinstance(rule, str) else rule(*operands)

    unwrapped = None
    if (
        name in _UNWRAPPED
        and result.kind in "iu"
        and result.itemsize < 4
        and all(s.dtype.kind in "iu" for s in scalars)
        and any(s.unwrapped or (s.is_weak and s.expr.variables) for s in scalars)
    ):
        unwrapped = index_op(_UNWRAPPED[name], *map(to_index, scalars))
    return Scalar(expr, result, unwrapped=unwrapped)


def choose(condition: Scalar, left: Scalar, right: Scalar) -> Scalar:
    dtype = common_type(left, right)
    test = cast(condition, BOOL)
    unwrapped = None
    if dtype.kind in "iu" and (left.unwrapped or right.unwrapped):
        unwrapped = _select(test, to_index(left), to_index(right))
    sides = _convert_all((left, right), (dtype, dtype))
    return Scalar(_select(test, *sides), dtype, unwrapped=unwrapped)
