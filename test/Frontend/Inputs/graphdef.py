"""Writes a GraphDef from the lines of a test that start with `TAG:`.

usage: graphdef.py TEST TAG OUT.{pbtxt,pb} [meta | saved_model]

Each line is a node. `T` and `dtype` are float unless the line says otherwise.

    TAG: sum = Add a b:1 ^first T=float
    TAG: c = Const value=int32[2]:1,2
    TAG: x = Placeholder dtype=float shape=[-1,3]
"""

from __future__ import annotations

import ast
import re
import struct
import sys
from pathlib import Path
from typing import Union

TYPES = {"float": 1, "double": 2, "int32": 3, "uint8": 4, "string": 7, "bool": 10}
TYPES |= {"half": 19, "resource": 20}
LISTS = {
    "float": ("float_val", 5),
    "double": ("double_val", 6),
    "string": ("string_val", 8),
    "bool": ("bool_val", 11),
}

# A message is a list of fields, each with its name, its number and its value.
Message = list[tuple[str, int, Union[int, float, str, "Message"]]]


def shape(text: str) -> Message:
    return [("dim", 2, [("size", 1, size)]) for size in ast.literal_eval(text)]


def attribute(text: str) -> Message:
    if match := re.fullmatch(r"(\w+)(\[.*\]):(.*)", text):
        name, number = LISTS.get(match[1], ("int_val", 7))
        tensor: Message = [("dtype", 1, TYPES[match[1]])]
        tensor.append(("tensor_shape", 2, shape(match[2])))
        for value in ast.literal_eval(f"[{match[3]}]"):
            tensor.append((name, number, float(value) if number == 5 else value))
        return [("tensor", 8, tensor)]
    if text in TYPES:
        return [("type", 6, TYPES[text])]
    if text == "unknown":
        return [("shape", 7, [("unknown_rank", 3, 1)])]
    if text.startswith("["):
        return [("shape", 7, shape(text))]
    value = ast.literal_eval(text)
    name, number = {bool: ("b", 5), int: ("i", 3), str: ("s", 2)}[type(value)]
    return [(name, number, value)]


def node(line: str) -> Message:
    name, _, op, *words = line.split()
    attributes = dict(word.split("=") for word in words if "=" in word)
    attributes.setdefault("T", "float")
    attributes.setdefault("dtype", attributes.get("value", "float").split("[")[0])
    fields: Message = [("name", 1, name), ("op", 2, op)]
    fields += [("input", 3, word) for word in words if "=" not in word]
    for key, value in attributes.items():
        fields.append(("attr", 5, [("key", 1, key), ("value", 2, attribute(value))]))
    return fields


def to_text(message: Message) -> str:
    return " ".join(
        f"{name} {{ {to_text(value)} }}" + "\n" * (name == "node")
        if isinstance(value, list)
        else f"{name}: {value!r}"
        for name, _, value in message
    )


def varint(value: int) -> bytes:
    value %= 1 << 64
    return (
        bytes([value])
        if value < 128
        else bytes([value & 127 | 128]) + varint(value >> 7)
    )


def to_binary(message: Message) -> bytes:
    result = b""
    for _, number, value in message:
        if isinstance(value, int):
            result += varint(number << 3) + varint(value)
        elif isinstance(value, float) and number == 6:
            result += varint(number << 3 | 1) + struct.pack("<d", value)
        elif isinstance(value, float):
            result += varint(number << 3 | 5) + struct.pack("<f", value)
        else:
            body = value.encode() if isinstance(value, str) else to_binary(value)
            result += varint(number << 3 | 2) + varint(len(body)) + body
    return result


def main(test: str, tag: str, out: str, container: str = "") -> None:
    lines = re.findall(rf"^{tag}: (.*)", Path(test).read_text(), re.MULTILINE)
    message: Message = [("node", 1, node(line)) for line in lines]
    message.append(("versions", 4, [("producer", 1, 27)]))
    if container:
        message = [
            ("meta_info_def", 1, [("tags", 4, "serve")]),
            ("graph_def", 2, message),
        ]
    if container == "saved_model":
        message = [("saved_model_schema_version", 1, 1), ("meta_graphs", 2, message)]
    is_text = out.endswith(".pbtxt")
    Path(out).write_bytes(to_text(message).encode() if is_text else to_binary(message))


if __name__ == "__main__":
    main(*sys.argv[1:])
