"""State between calls."""

from typing import Any

import numpy as np
import numpy.typing as npt

from . import _ir as ir
from . import _scalars as scalars
from ._errors import error
from ._ir import Expr, Node
from ._runtime import Lock
from ._scalars import Scalar
from ._tensor import (
    Operand,
    Tensor,
    asarray,
    broadcast_point,
    get_shape,
    make_point,
    make_stage,
    read_point,
    stretch,
    to_dtype,
)


class Variable(Tensor):
    """A tensor of a fixed type and shape, which functions may read and assign."""

    __slots__ = ("_elements", "_lock", "_name")

    def __init__(self, value: npt.ArrayLike, *, name: str = "variable") -> None:
        elements = np.array(value, order="C")
        # An array of NumPy, or one on a GPU.
        self._elements: Any = elements.astype(
            to_dtype(elements.dtype.newbyteorder("="))
        )
        # A call that assigns it holds this from its start to its end.
        self._lock = Lock()
        self._name = name

    @property
    def dtype(self) -> ir.DType:
        dtype: ir.DType = np.dtype(self._elements.dtype)
        return dtype

    @property
    def ndim(self) -> int:
        return len(self._elements.shape)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._elements.shape)

    def numpy(self) -> npt.NDArray[Any]:
        """A copy of its value."""
        if ir.ACTIVE.get() is not None:
            raise error(
                "this would fix the variable's value in the code; use it directly"
            )
        return np.array(self._elements)

    def assign(self, value: Operand) -> None:
        """Inside a function, this takes effect when the call has succeeded."""
        trace = ir.ACTIVE.get()
        if trace is None:
            elements = np.empty(self.shape, self.dtype)
            try:
                np.copyto(elements, value)
            except (TypeError, ValueError, OverflowError) as reason:
                raise error(f"the value does not fit the variable: {reason}") from None
            with self._lock:
                self._elements = elements
            return

        if trace.loops or trace.open_stages or trace.counters:
            raise error("assign a variable outside all stages and loops")
        source, shape = asarray(value), get_shape(self)
        own = get_shape(source)
        if len(own) > len(shape):
            raise error(
                f"a value of rank {len(own)} does not fit a variable of rank {len(shape)}"
            )
        for extent, target in zip(own[::-1], shape[::-1], strict=False):
            stretch(extent, target)
        point = make_point(len(shape))
        new = read_point(source, broadcast_point(own, shape, point))
        if new.dtype.kind == "f" and self.dtype.kind != "f":
            raise error(f"a float does not go into {self.dtype} by itself; use astype")
        new = Scalar(scalars.promote(new, self.dtype), self.dtype)
        self._set(make_stage(trace.take_name(f"{self._name}_new"), point, new, shape))

    def _get(self) -> Node:
        trace = ir.current()
        if self not in trace.state:
            shape: tuple[Expr, ...] = tuple(map(ir.constant, self.shape))
            node = ir.Input(
                trace.take_name(self._name), (self.dtype,), self.ndim, shape
            )
            trace.state[self] = node, node
        return trace.state[self][1]

    def _set(self, held: Node) -> None:
        state = ir.current().state
        state[self] = state[self][0], held

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self._elements, self._name)

    def __repr__(self) -> str:
        return f"Variable({self._elements!r})"


def _restore(elements: npt.NDArray[Any], name: str) -> Variable:
    return Variable(elements, name=name)
