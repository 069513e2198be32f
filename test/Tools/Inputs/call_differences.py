"""Calls differences.mlir, compiled to the shared library named by the argument."""

import ctypes
import sys


def memref(
    data: "ctypes.Array[ctypes.c_float] | ctypes.Array[ctypes.c_int64]",
    offset: int,
    *layout: int,
) -> "ctypes.Array[ctypes.c_int64]":
    """`layout` is the extents, then the strides."""
    fields = [ctypes.addressof(data), ctypes.addressof(data), offset, *layout]
    return (ctypes.c_int64 * len(fields))(*fields)


library = ctypes.CDLL(sys.argv[1])
values = (ctypes.c_float * 8)(1, 2, 3, -1, 0, 5, 0, -1)
# The rows are padded, and run from the last to the first.
flipped = memref(values, 4, 2, 3, -4, 1)

extents = (ctypes.c_int64 * 2)()
status = library._mlir_ciface_differences_run_shapes(flipped, memref(extents, 0, 2, 1))
print("shapes:", status, list(extents))

out = (ctypes.c_float * 4)()
status = library._mlir_ciface_differences_run(flipped, memref(out, 0, 2, 2, 2, 1))
print("run:", status, list(out))

status = library._mlir_ciface_differences_run(flipped, memref(out, 0, 1, 4, 4, 1))
print("misshapen:", status)
