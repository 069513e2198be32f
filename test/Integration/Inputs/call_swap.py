"""Calls dense-variant.mlir's library on pairs that lie at several distances."""

import ctypes
import mmap
import sys


def swaps(library: ctypes.CDLL, count: int, stride: int) -> bool:
    # Whole pages are aligned for nontemporal stores.
    buffers = [mmap.mmap(-1, 4 * count * stride) for _ in range(2)]
    period = bytes(range(251))
    buffers[0][:] = (period * (len(buffers[0]) // len(period) + 1))[: len(buffers[0])]
    addresses = [ctypes.addressof(ctypes.c_char.from_buffer(b)) for b in buffers]
    status = library._mlir_ciface_swap_run(
        *((ctypes.c_int64 * 7)(a, a, 0, count, 2, stride, 1) for a in addresses)
    )
    source, target = (memoryview(b).cast("i") for b in buffers)
    return bool(
        status == 0
        and target[0::stride] == source[1::stride]
        and target[1::stride] == source[0::stride]
        and not any(any(target[gap::stride]) for gap in range(2, stride))
    )


code = ctypes.CDLL(sys.argv[1])
for name, count, stride in [("dense", 21, 2), ("padded", 21, 3), ("large", 3 << 20, 2)]:
    print(f"{name}:", "correct" if swaps(code, count, stride) else "wrong")
