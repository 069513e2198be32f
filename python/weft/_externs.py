"""Stages that a C function or a Python callable computes."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy.typing as npt

from . import _ir as ir
from . import _scalars as scalars
from ._callbacks import Extern, is_c_function
from ._errors import error
from ._ir import Expr
from ._scalars import Scalar
from ._stages import ShapeLike, list_loops
from ._tensor import (
    Tensor,
    check_variables,
    from_index,
    make_stage,
    to_dtype,
    to_scalar,
    to_shape,
)

Footprint = Callable[..., Mapping[Tensor, Any]]


def _read_corners(tensor: Tensor, key: Any, name: str) -> tuple[Expr, Expr]:
    """Unlike a subscript's, these slices neither count from the end nor stop at it."""
    held = tensor._get() if isinstance(tensor, Tensor) else None
    if held is None:
        raise error("the keys of a footprint are traced tensors; use w.asarray")
    if isinstance(held, Scalar):
        held = make_stage(ir.current().take_name(f"{name}_input"), (), held, ())
    parts = key if isinstance(key, tuple) else (key,)
    if len(parts) != held.rank:
        raise error(
            f"'{held.name}' has rank {held.rank}, but its footprint has {len(parts)} axes"
        )

    def place(at: Any) -> Expr:
        return scalars.to_index(to_scalar(at, "an end of a footprint"))

    firsts, lasts = [], []
    for axis, part in enumerate(parts):
        if not isinstance(part, slice):
            firsts.append(place(part))
            lasts.append(firsts[-1])
            continue
        if part.step is not None or (part.stop is None and held.shape is None):
            raise error(
                "a range of a footprint has no step, and needs its end unless the tensor has a shape"
            )
        firsts.append(place(0 if part.start is None else part.start))
        stop = (
            held.shape[axis] if held.shape and part.stop is None else place(part.stop)
        )
        lasts.append(ir.index_op("subi", stop, 1))
    held.is_indexed = True
    return ir.read(held, firsts), ir.read(held, lasts)


def _register(extern: Extern) -> str:
    """The function's name in the graph."""
    externs = ir.current().externs
    name = re.sub(r"\W", "_", getattr(extern.function, "__name__", ""), flags=re.ASCII)
    if is_c_function(extern.function) and name:
        known = externs.setdefault(name, extern)
        if known.function is extern.function:
            return name
    # The prefix keeps it apart from the functions of the C library.
    name = f"python{len(externs)}_{name}"
    externs[name] = extern
    return name


def extern(
    function: Callable[..., Any],
    footprint: Footprint,
    *,
    dtype: npt.DTypeLike | list[npt.DTypeLike],
    shape: ShapeLike | None = None,
    name: str | None = None,
) -> Any:
    """A stage that `function(box, *inputs)` computes, box by box.

    `footprint` takes coordinates, and gives the slices of each input that this point
    needs. For a list of several types, there is a tuple of results.
    """
    trace = ir.current()
    if not callable(function):
        raise error(
            "an extern stage needs a Python callable, or a function from ctypes"
        )
    extents = None if shape is None else to_shape(shape)
    loops = list_loops(footprint, None if extents is None else len(extents))
    own = getattr(function, "__name__", "")
    name = trace.take_name(str(name or (own if own.isidentifier() else "extern")))
    point = tuple(map(ir.variable, loops))
    needs = footprint(*map(from_index, point))
    if not isinstance(needs, Mapping):
        raise error(
            "a footprint returns a dict, such as {image: np.s_[y - 1 : y + 2, :]}"
        )
    corners = [e for item in needs.items() for e in _read_corners(*item, name)]
    check_variables(corners, point)

    dtypes = tuple(map(to_dtype, dtype if isinstance(dtype, list) else [dtype]))
    if not dtypes:
        raise error("an extern stage needs at least one type")
    symbol = _register(Extern(function, tuple(t.dtype for t in needs), dtypes))
    types = tuple(map(ir.scalar_type, dtypes))
    call = ir.make("extern", "none", *corners, detail=(symbol, types))
    values = tuple(ir.make("result", t, call, detail=n) for n, t in enumerate(types))
    node = ir.Stage(name, dtypes, len(point), extents if loops else (), point, values)

    def select(position: int) -> Tensor:
        at = tuple(map(ir.variable, loops))
        value = Scalar(ir.read(node, at, position), dtypes[position])
        return Tensor(
            make_stage(trace.take_name(f"{name}{position}"), at, value, node.shape)
        )

    return tuple(map(select, range(len(dtypes)))) if len(dtypes) > 1 else Tensor(node)
