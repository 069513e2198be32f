"""Gives the wheel a copy of libprotobuf that no other copy can be mistaken for.

Debian's archive cannot go into a shared library, and TensorFlow exports the same
symbols from another version. So they are renamed, on both sides.

usage: hide_protobuf.py LIBPROTOBUF USER
"""

import re
import sys
from pathlib import Path

# Each new name has the old one's length and GNU hash, so no table changes: that
# hash takes 33 times a letter plus the next, which is the same for "go" and "hN".
NAMES = {
    b"6google8protobuf": b"6hNogle8protobuf",
    b"google_2fprotobuf": b"hNogle_2fprotobuf",
    b"libprotobuf.so.": b"libweftprot.so.",
}


def rename(source: Path) -> bytes:
    contents = source.read_bytes()
    for old, new in NAMES.items():
        contents = contents.replace(old, new)
    return contents


def main(protobuf: Path, user: Path) -> None:
    user.write_bytes(renamed := rename(user))
    (needed,) = re.findall(rb"libweftprot\.so[.\d]+", renamed)
    user.with_name(needed.decode()).write_bytes(rename(protobuf))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
