"""The functions of extern stages, as compiled code calls them."""

import ctypes
import itertools
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt

_Numbers = ctypes.POINTER(ctypes.c_int64)


class _Part(ctypes.Structure):
    """A `weft_part`."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("type", ctypes.c_int32),
        ("rank", ctypes.c_int32),
        ("shape", _Numbers),
        ("strides", _Numbers),
        ("origin", _Numbers),
        ("whole", _Numbers),
    )


_Pointer = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.POINTER(_Part), ctypes.POINTER(_Part))

# What callables have raised, by the status that they have returned for it. A run
# reports just one, so those of its other threads must age out.
_faults: dict[int, BaseException] = {}
_MAX_FAULTS = 256
_statuses = itertools.count(1 << 30)


def take_fault(message: str) -> tuple[BaseException | None, str]:
    """The exception behind the failure of an extern stage, and a message with it."""
    found = re.search(r"has returned (\d+)( for .*)", message)
    fault = _faults.pop(int(found[1]), None) if found else None
    if not found or not fault:
        return None, message
    return fault, message.replace(found[0], f"has raised {fault!r}{found[2]}")


def is_c_function(function: object) -> bool:
    return isinstance(function, ctypes._CFuncPtr)  # type: ignore[attr-defined]


def _view(part: _Part, dtype: np.dtype[Any]) -> npt.NDArray[Any]:
    shape = part.shape[: part.rank]
    memory = ctypes.c_char * (math.prod(shape) * dtype.itemsize)
    return np.ndarray(shape, dtype, memoryview(memory.from_address(part.data)))


@dataclass(eq=False)
class Extern:
    function: Callable[..., Any]
    inputs: tuple[np.dtype[Any], ...] = ()
    outputs: tuple[np.dtype[Any], ...] = ()

    def _call(self, inputs: Any, outputs: Any) -> None:
        first = outputs[0]
        ranges = zip(first.origin[: first.rank], first.shape[: first.rank], strict=True)
        box = tuple(slice(start, start + extent) for start, extent in ranges)
        # The callable may keep what it gets.
        arrays = [_view(inputs[n], dtype).copy() for n, dtype in enumerate(self.inputs)]
        returned = self.function(box, *arrays)
        results = returned if len(self.outputs) > 1 else [returned]
        for number, (result, dtype) in enumerate(
            zip(results, self.outputs, strict=True)
        ):
            target = _view(outputs[number], dtype)
            if np.shape(result) != target.shape:
                raise ValueError(
                    f"its result has the shape {np.shape(result)}, but the box has {target.shape}"
                )
            np.copyto(target, result)

    def bind(self) -> Any:
        """A pointer to a `weft_extern`."""
        if is_c_function(self.function):
            return self.function

        def call(inputs: Any, outputs: Any) -> int:
            try:
                self._call(inputs, outputs)
            except BaseException as fault:  # noqa: BLE001
                status = next(_statuses)
                _faults[status] = fault
                _faults.pop(status - _MAX_FAULTS, None)
                return status
            return 0

        return _Pointer(call)
