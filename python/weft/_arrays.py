"""Arrays of NumPy, PyTorch and JAX, on their way in and out."""

import sys
from collections.abc import Callable
from typing import Any, Literal

import numpy as np
import numpy.typing as npt

from ._device import CUDA, SIMULATOR, DeviceArray, find_leader, place, share, to_kind
from ._errors import error
from ._ir import is_supported

Argument = npt.NDArray[Any] | bool | int | float


def _get_library(value: object) -> str:
    for name, kind in ("torch", "Tensor"), ("jax", "Array"):
        if name in sys.modules and isinstance(value, getattr(sys.modules[name], kind)):
            return name
    return "numpy"


def to_numpy(value: Any, role: str) -> Argument:
    """Shares the elements of an array."""
    if type(value) in (bool, int, float):
        if type(value) is int and not -(1 << 63) <= value < 1 << 63:
            raise error(f"{role} does not fit int64; pass it as a numpy.uint64")
        return value  # type: ignore[no-any-return]
    if isinstance(value, np.ma.MaskedArray):
        raise error(f"{role} has a mask, which would be lost; pass its filled() form")
    if isinstance(value, np.ndarray | np.generic | int | float):
        array = np.asarray(value)
    elif hasattr(value, "__dlpack__"):
        if _get_library(value) == "torch":
            value = value.detach().resolve_neg()
        try:
            array = np.from_dlpack(value)
        except (BufferError, RuntimeError, TypeError, ValueError) as reason:
            raise error(
                f"{role} must be on the CPU, and have one of NumPy's types: {reason}"
            ) from None
    elif hasattr(value, "shape") and hasattr(value, "dtype"):
        raise error(
            f"{role} is a {type(value).__name__}; take a window of the function, or pass "
            "an array of NumPy or of Dask, such as the .data of one of xarray's"
        )
    else:
        raise error(
            f"{role} is a {type(value).__name__}; pass an array or a Python number, "
            "and let the function capture anything else"
        )
    if not is_supported(array.dtype.newbyteorder("=")):
        raise error(
            f"{role} has elements of {array.dtype}; use bool, integers or floats"
        )
    return array


def to_native(argument: Argument) -> Argument:
    """Copies an array that is no whole number of native elements apart."""
    if isinstance(argument, np.ndarray) and (
        not argument.dtype.isnative
        or any(s % argument.itemsize for s in argument.strides)
    ):
        return argument.astype(argument.dtype.newbyteorder("="), order="C")
    return argument


def to_argument(value: Any, role: str) -> Argument | DeviceArray:
    """Shares the elements of an array, wherever they lie, if compiled code can."""
    if (
        _get_library(value) == "torch"
        and value.is_cuda
        and value.ndim
        and value.stride(-1) != 1
    ):
        value = value.contiguous()
    array = share(value)
    return to_native(to_numpy(value, role)) if array is None else array


def to_device(
    array: Any, target: Literal["cuda", "gpu-sim"] = "cuda", number: int = 0
) -> DeviceArray:
    """A copy of an array on a GPU, where functions of that target use it in place."""
    if target not in ("cuda", "gpu-sim"):
        raise error(f"the target {target!r} has no device; use 'cuda' or 'gpu-sim'")
    host = to_native(to_numpy(np.asarray(array), "the array"))
    return place(host, (CUDA if target == "cuda" else SIMULATOR, number), 0)


def to_outputs(out: Any, count: int) -> tuple[Any, ...]:
    given = tuple(out) if isinstance(out, tuple | list) else (out,)
    if len(given) != count:
        raise error(f"there are {count} results, but 'out' has {len(given)} arrays")
    arrays = []
    for value in given:
        array: Any = share(value)
        is_fit = array is not None
        if not is_fit:
            array = to_numpy(value, "'out'")
            is_fit = (
                isinstance(array, np.ndarray)
                and not isinstance(value, np.generic)
                and array.flags.writeable
                and to_native(array) is array
            )
        if not is_fit or _get_library(value) == "jax":
            raise error(
                "'out' must be an array that can be written, in native byte order"
            )
        if getattr(value, "requires_grad", False):
            raise error(
                "'out' requires gradients, which a write would spoil; detach it"
            )
        arrays.append(array)
    return tuple(arrays)


def from_buffer(result: Any) -> Any:
    array = np.asarray(result)
    return array if array.ndim else array[()]


def choose_converter(
    arguments: tuple[Any, ...], shared: tuple[Any, ...] = ()
) -> Callable[[Any], Any]:
    """Makes results of the first array's kind, or of one that `shared` has on a GPU."""
    if (leader := find_leader(shared)) is not None:
        return lambda result: to_kind(result, leader._owner)
    first = next((a for a in arguments if hasattr(a, "__dlpack__")), None)
    library = _get_library(first)
    if library == "torch":
        return lambda result: sys.modules["torch"].from_numpy(np.asarray(result))
    if library == "jax":
        return lambda result: sys.modules["jax"].numpy.from_dlpack(np.asarray(result))
    return from_buffer
