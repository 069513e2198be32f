"""Calls the entries of failed-run.mlir: a good step, a bad one and a good one."""

import ctypes
import sys

STATE_ALIGNMENT = 64


def descriptor(address: int, *extents: int) -> "ctypes.Array[ctypes.c_int64]":
    """A dense memref of rank 0 or 1."""
    fields = [address, address, 0, *extents, *(1 for _ in extents)]
    return (ctypes.c_int64 * len(fields))(*fields)


def main() -> None:
    library = ctypes.CDLL(sys.argv[1])
    size = library.counter_state_bytes()
    room = ctypes.create_string_buffer(size + STATE_ALIGNMENT)
    start = ctypes.addressof(room)
    state = descriptor(start + -start % STATE_ALIGNMENT, size)
    print("start: status", library._mlir_ciface_counter_start(state))

    for value in (1, 9, 0):
        key, count, found = ctypes.c_int32(value), ctypes.c_int32(), ctypes.c_int32()
        status = library._mlir_ciface_counter_step(
            descriptor(ctypes.addressof(key), 1),
            descriptor(ctypes.addressof(count)),
            descriptor(ctypes.addressof(found), 1),
            state,
        )
        print(f"key {value}: status {status}, count {count.value}")


if __name__ == "__main__":
    main()
