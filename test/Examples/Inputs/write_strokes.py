"""Writes stand-ins for the digits: noise, with a stroke whose place is the label."""

import random
import struct
from pathlib import Path


def save(name: str, code: str, shape: tuple[int, ...], values: list[int]) -> None:
    header = repr({"descr": code, "fortran_order": False, "shape": shape}).encode()
    data = struct.pack(f"<{len(values)}{'f' if code == '<f4' else 'q'}", *values)
    start = b"\x93NUMPY\1\0" + struct.pack("<H", len(header))
    Path(name).write_bytes(start + header + data)


noise = random.Random(1)
for part, count in [("train", 50), ("unseen", 20)]:
    labels = [sample % 10 for sample in range(count)]
    pixels = [
        noise.randrange(5) + (12 if pixel // 6 == label else 0)
        for label in labels
        for pixel in range(64)
    ]
    save(f"{part}-images.npy", "<f4", (count, 64), pixels)
    save(f"{part}-labels.npy", "<i8", (count,), labels)
