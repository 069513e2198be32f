"""Writes a `.npy` file of images for layers.py: the path, and how many."""

import random
import struct
import sys
from pathlib import Path

random.seed(1)
count = int(sys.argv[2])
header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': ({count}, 3, 13, 21)}}"
values = [random.randint(-3, 3) for _ in range(count * 3 * 13 * 21)]
Path(sys.argv[1]).write_bytes(
    struct.pack("<8sH", b"\x93NUMPY\1\0", 118)
    + f"{header:117}\n".encode()
    + struct.pack(f"<{len(values)}f", *values)
)
