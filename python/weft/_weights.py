"""Tells whether PyTorch's weights have changed since they were compiled in.

A tensor's version misses writes through `.data`. But a storage can be marked as
copy-on-write, with no other owner. Whatever may write to it then clears the mark,
and copies nothing.
"""

import hashlib
from collections.abc import Sequence
from typing import Any

import torch

_is_marked, _get_address = torch._C._is_cow_tensor, torch._C._data_address
# Of a storage that cannot be marked, so many bytes are compared in each call.
_SAMPLES = 64

# For each storage that was marked here, by its address. Marking again changes it.
_digests: dict[int, bytes] = {}
_epoch = 0


def _get_bytes(weight: Any) -> Any:
    return torch.empty(0, dtype=torch.uint8).set_(weight.untyped_storage()).numpy()


def _digest(weight: Any) -> bytes:
    global _epoch
    if not _is_marked(weight) or _get_address(weight) not in _digests:
        digest = hashlib.sha1(_get_bytes(weight), usedforsecurity=False).digest()
        try:
            torch._lazy_clone(weight.detach())
        except RuntimeError:
            # Its memory is NumPy's, or a file's.
            return digest
        _digests[_get_address(weight)] = digest
        _epoch += 1
    return _digests[_get_address(weight)]


def _describe(weight: Any) -> tuple[Any, ...]:
    return _digest(weight), weight.storage_offset(), weight.shape, weight.stride()


class Watch:
    def __init__(self, weights: Sequence[Any]) -> None:
        self.contents = [*map(_describe, weights)]
        self._settle(weights)

    def _settle(self, weights: Sequence[Any]) -> None:
        self.epoch, self.samples = _epoch, []
        for weight in weights:
            if not _is_marked(weight):
                whole = _get_bytes(weight)
                self.samples.append((weight, whole[:: len(whole) // _SAMPLES | 1]))
        self.signs = self._glance(weights)

    def _glance(self, weights: Sequence[Any]) -> tuple[Any, ...]:
        return (
            [*map(id, weights)],
            [*map(_get_address, weights)],
            [*map(_is_marked, weights)],
            [
                (w.is_inference() or w._version, some.tobytes())
                for w, some in self.samples
            ],
        )

    def is_current(self, weights: Sequence[Any]) -> bool:
        if self.epoch == _epoch and self._glance(weights) == self.signs:
            return True
        if [*map(_describe, weights)] != self.contents:
            return False
        self._settle(weights)
        return True
