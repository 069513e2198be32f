"""Writes the .npy and PNG files that the tests feed into the current folder.

They are built byte by byte, so that they owe nothing to Weft's own writers.
"""

import struct
import zlib
from pathlib import Path

# An ICC profile for an RGB display, with no tags and some filler.
PROFILE = struct.pack(
    ">I4xI12s12x4s28x3I48xI256s",
    *(388, 2 << 24, b"mntrRGB XYZ ", b"acsp", 0xF6D6, 1 << 16, 0xD32D, 0),
    bytes(range(256)),
)


def npy(name: str, header: str, data: bytes, version: int = 1) -> None:
    text = header.encode() + b"\n"
    length = struct.pack("<H" if version == 1 else "<I", len(text))
    Path(name).write_bytes(b"\x93NUMPY" + bytes([version, 0]) + length + text + data)


def array(name: str, descr: str, shape: str, data: bytes, version: int = 1) -> None:
    header = f"{{'descr': '{descr}', 'fortran_order': False, 'shape': {shape}, }}"
    npy(name, header, data, version)


def chunk(kind: bytes, data: bytes) -> bytes:
    checksum = struct.pack(">I", zlib.crc32(kind + data))
    return struct.pack(">I", len(data)) + kind + data + checksum


def png(
    name: str,
    size: tuple[int, int],
    depth: int,
    color_type: int,
    rows: list[bytes],
    extra: bytes = b"",
    interlaced: bool = False,
) -> None:
    header = struct.pack(">IIBBBBB", *size, depth, color_type, 0, 0, interlaced)
    Path(name).write_bytes(
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", header)
        + extra
        + chunk(b"IDAT", zlib.compress(b"".join(b"\0" + row for row in rows)))
        + chunk(b"IEND", b"")
    )


def write_arrays() -> None:
    six = range(1, 7)
    array("f32.npy", "<f4", "(2, 3)", struct.pack("<6f", *six))
    array("big-endian.npy", ">f8", "(2, 3)", struct.pack(">6d", *six), version=2)
    array("half.npy", "<f2", "(2L, 3L)", struct.pack("<6e", *six), version=3)
    npy(
        "fortran.npy",
        '{"shape":(2,3),"fortran_order":True,"descr":"<f4"}',
        struct.pack("<6f", 1, 4, 2, 5, 3, 6),
    )
    array("i64.npy", "<i8", "(2,)", struct.pack("<2q", -128, 127))
    array("u64.npy", "<u8", "(2,)", struct.pack("<2Q", 1, 2**64 - 1))
    array("u8.npy", "|u1", "(1,)", bytes([200]))
    array("large.npy", "<f8", "(2,)", struct.pack("<2d", float("inf"), 1e5))
    array("bool.npy", "|b1", "(3,)", bytes([0, 1, 2]))
    array("empty.npy", "<f4", "(0, 3)", b"")
    array("complex.npy", "<c8", "(1,)", bytes(8))
    array("truncated.npy", "<f4", "(2, 3)", bytes(23))
    array("overflow.npy", "<f4", f"({2**40}, {2**40})", b"")


def write_images() -> None:
    gray = [bytes([1, 2, 3]), bytes([4, 5, 6])]
    for code in range(1, 9):
        exif = b"MM\0*" + struct.pack(">IHHHIHHI", 8, 1, 0x112, 3, 1, code, 0, 0)
        png(f"turned{code}.png", (3, 2), 8, 0, gray, chunk(b"eXIf", exif))
    png("rgb.png", (2, 1), 8, 2, [bytes([255, 0, 0, 0, 51, 255])])
    png("deep.png", (2, 1), 16, 0, [struct.pack(">2H", 0x0102, 0xFFFF)])
    png("bits.png", (3, 1), 1, 0, [bytes([0b10100000])])
    palette = chunk(b"PLTE", bytes([1, 2, 3, 4, 5, 6])) + chunk(b"tRNS", bytes([9]))
    png("palette.png", (2, 1), 8, 3, [bytes([1, 0])], palette)
    png("wide.png", (1_000_001, 1), 1, 0, [bytes(125_001)])
    profile = chunk(b"iCCP", b"name\0\0" + zlib.compress(PROFILE))
    png("profile.png", (1, 1), 8, 2, [bytes(3)], profile)
    Path("profile.icc").write_bytes(PROFILE)
    passes = [bytes([1]), bytes([2]), bytes([3, 4])]
    png("interlaced.png", (2, 2), 8, 0, passes, interlaced=True)
    Path("truncated.png").write_bytes(Path("rgb.png").read_bytes()[:-16])


write_arrays()
write_images()
