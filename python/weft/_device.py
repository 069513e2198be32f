"""Arrays in the memory of a GPU, and the order of the work on them."""

import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
import numpy.typing as npt

from . import _native
from ._errors import Error, error

Result = TypeVar("Result")
# DLPack's type of a device, and its number.
Device = tuple[int, int]

CPU, CUDA, SIMULATOR, CUDA_MANAGED = 1, 2, 12, 13
# DLPack's names for the default stream, and for no wish to wait.
_LEGACY_STREAM, _NO_STREAM = 1, -1


def _call(function: Callable[..., Result], *arguments: Any) -> Result:
    try:
        return function(*arguments)
    except _native.Failure as failure:
        raise Error(failure.args[1].removeprefix("error: ").strip()) from None


class DeviceArray:
    """An array on a GPU. `numpy.asarray` copies it, and DLPack shares it."""

    __slots__ = ("_device", "_format", "_owner", "_stream", "_tensor", "shape")

    def __init__(
        self, tensor: "_native.Result", stream: int, owner: str = "weft"
    ) -> None:
        """Its elements are ready for the work in `stream`. `owner` is a library."""
        self._format, self.shape, self._device = tensor.describe()
        self._tensor, self._stream, self._owner = tensor, stream, owner

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        if self._format is None:
            raise error("NumPy lacks the type of this array's elements")
        return np.dtype(self._format)

    def _copy_to(self, device: Device, stream: int = 0) -> "_native.Result":
        return _call(_native.copy, self._tensor, device, stream)

    def __array__(
        self, dtype: Any = None, copy: bool | None = None
    ) -> npt.NDArray[Any]:
        if copy is False:
            raise ValueError("an array on a GPU reaches NumPy only as a copy")
        return np.asarray(self._copy_to((CPU, 0)), dtype or self.dtype)

    def __bool__(self) -> bool:
        return bool(self.__array__())

    def __int__(self) -> int:
        return int(self.__array__())

    def __float__(self) -> float:
        return float(self.__array__())

    def __dlpack_device__(self) -> Device:
        return self._device

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: Device | None = None,
        copy: bool | None = None,
    ) -> Any:
        device = dl_device or self._device
        if copy or device != self._device:
            if copy is False:
                raise BufferError("the array reaches another device only as a copy")
            return self._copy_to(device).capsule()
        if stream not in (_NO_STREAM, self._stream or _LEGACY_STREAM) and (
            stream or self._stream
        ):
            _call(_native.wait, self._device)
        return self._tensor.capsule()

    def __reduce__(self) -> tuple[Any, ...]:
        return np.asarray, (self.__array__(),)

    def __repr__(self) -> str:
        kind, number = self._device
        place = "gpu-sim" if kind == SIMULATOR else f"cuda:{number}"
        name = self.dtype.name if self._format else "bfloat16"
        return f"<weft array of {name}{list(self.shape)} on {place}>"


def share(value: Any) -> DeviceArray | None:
    """An array of any library as it lies on a GPU, or None if it lies on none."""
    if type(value) is DeviceArray:
        return value
    torch = sys.modules.get("torch")
    if torch and isinstance(value, torch.Tensor):
        if not value.is_cuda:
            return None
        capsule = torch.utils.dlpack.to_dlpack(value.detach().resolve_neg())
        stream = torch.cuda.current_stream(value.device).cuda_stream
        return DeviceArray(_native.adopt(capsule), stream, "torch")
    find_device = getattr(value, "__dlpack_device__", None)
    if not find_device or find_device()[0] not in (CUDA, SIMULATOR, CUDA_MANAGED):
        return None
    tensor = _native.adopt(value.__dlpack__(stream=_LEGACY_STREAM))
    return DeviceArray(tensor, 0, type(value).__module__.partition(".")[0])


def place(value: Any, device: Device, stream: int) -> DeviceArray:
    """`value` itself if it is there already, and else a copy."""
    if type(value) is DeviceArray:
        if (value._device, value._stream) == (device, stream):
            return value
        value = value._tensor if value._device == device else value.__array__()
    return DeviceArray(_call(_native.copy, value, device, stream), stream)


def find_leader(values: Sequence[Any]) -> DeviceArray | None:
    """The array whose device and stream a call uses. PyTorch has a current stream."""
    arrays = [value for value in values if type(value) is DeviceArray]
    return min(arrays, key=lambda array: array._owner != "torch", default=None)


def run_in_order(
    leader: DeviceArray, values: Sequence[Any], work: Callable[[], Result]
) -> Result:
    """Waits only where the leader's stream does not order the work on `values`."""
    arrays = [value for value in values if type(value) is DeviceArray]
    is_mixed = any(array._stream != leader._stream for array in arrays)
    if is_mixed:
        _call(_native.wait, leader._device)
    try:
        return work()
    finally:
        # Another library may hand the memory to any stream, once it is dropped.
        if is_mixed or any(a._owner not in ("weft", "torch") for a in arrays):
            _call(_native.wait, leader._device)


def to_kind(array: DeviceArray, owner: str) -> Any:
    if owner == "torch":
        return sys.modules["torch"].from_dlpack(array._tensor.capsule())
    module = {"jax": "jax.numpy", "jaxlib": "jax.numpy", "cupy": "cupy"}.get(owner)
    return sys.modules[module].from_dlpack(array) if module else array
