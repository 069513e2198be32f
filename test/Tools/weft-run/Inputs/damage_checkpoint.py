"""Writes damaged forms of a checkpoint of pair.mlir into the current folder."""

import struct
import sys
from pathlib import Path

whole = Path(sys.argv[1]).read_bytes()
DATA = whole[-9:]
A = '"a": {"dtype": "I32", "shape": [2], "data_offsets": [0, 8]}'
B = '"b": {"dtype": "BOOL", "shape": [], "data_offsets": [8, 9]}'


def pack(*fields: str, data: bytes = DATA) -> bytes:
    header = ("{" + ", ".join(fields) + "}").encode()
    return struct.pack("<Q", len(header)) + header + data


FILES = {
    "plain": pack(A, B),
    "missing": pack(A, data=DATA[:8]),
    "extra": pack(A, B, '"c": {"dtype": "U8", "shape": [0], "data_offsets": [9, 9]}'),
    "twice": pack(A, B, A.replace('"a"', r'"\u0061"')),
    "type": pack(A.replace("I32", "U32"), B),
    "unknown-type": pack(A.replace("I32", "C64"), B),
    "shape": pack(A.replace("[2]", "[1, 2]"), B),
    "size": pack(A.replace("[2]", "[4611686018427387906]"), B),
    "negative": pack(A.replace("[0, 8]", "[-8, 0]"), B),
    "overlap": pack(A, B.replace("[8, 9]", "[7, 8]"), data=DATA[:8]),
    "hole": pack(A, B.replace("[8, 9]", "[9, 10]"), data=DATA + b"\1"),
    "boolean": pack(A, B, data=DATA[:8] + b"\2"),
    "deep": pack('"a": ' + "[" * 3_000_000),
    "syntax": pack(A + " " + B),
    "surplus": whole + b"\0",
    "short-data": whole[:-1],
    "short-header": whole[:20],
    "flipped": whole[:-2] + b"\x80" + whole[-1:],
    "future": whole.replace(b'"weft.format":"1"', b'"weft.format":"2"'),
    "empty": b"",
}
for name, contents in FILES.items():
    Path(name).write_bytes(contents)
