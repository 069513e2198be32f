import ast
import math
import random
import struct
import subprocess
from pathlib import Path

from inlined_math import BINARY_OPS, OPS

STAGE = """
  graph.stage @{name}(%i) -> {type} {{
    %x = graph.at @x[%i] : {type}
    %y = graph.at @y[%i] : {type}
    %result = {op} {operands} {flags} : {type}
    graph.yield %result : {type}
  }}
  graph.realize @{name}_out = @{name}[dim(@x, 0)] : tensor<?x{type}>
"""
CODES = {"f32": "f", "f64": "d"}


def save(name: str, type_: str, values: list[float]) -> None:
    size = struct.calcsize(CODES[type_])
    header = (
        f"{{'descr': '<f{size}', 'fortran_order': False, 'shape': ({len(values)},)}}\n"
    )
    Path(f"{name}.npy").write_bytes(
        b"\x93NUMPY\1\0"
        + struct.pack("<H", len(header))
        + header.encode()
        + struct.pack(f"<{len(values)}{CODES[type_]}", *values)
    )


def load(name: str, type_: str) -> tuple[float, ...]:
    data = Path(f"{name}.npy").read_bytes()
    end = 10 + int.from_bytes(data[8:10], "little")
    (count,) = ast.literal_eval(data[10:end].decode())["shape"]
    return struct.unpack(f"<{count}{CODES[type_]}", data[end:])


def run(
    names: list[str], type_: str, lanes: int, flags: str = ""
) -> list[tuple[float, ...]]:
    text = "graph.def @g {\n"
    for feed in "xy":
        text += f"graph.placeholder @{feed} : tensor<?x{type_}>\n"
    for name in names:
        operands = "%x, %y" if name in BINARY_OPS else "%x"
        text += STAGE.format(
            name=name, type=type_, op=OPS[name], operands=operands, flags=flags
        )
    text += "}\nschedule.def @h for @g {\n"
    for name in names if lanes > 1 else []:
        text += f"schedule.stage @{name} {{ schedule.vectorize i by {lanes} }}\n"
    Path("g.mlir").write_text(text + "}\n")
    command = ["weft-run", "g.mlir", "--schedule=h", "--feed=x=x.npy", "--feed=y=y.npy"]
    subprocess.run(command + [f"--fetch={n}_out={n}.npy" for n in names], check=True)
    return [load(name, type_) for name in names]


random.seed(1)
for type_ in CODES:
    for feed in "xy":
        # Neighbours take different paths through a function.
        sizes = [
            2 ** random.uniform(-n, n) for n in (1, 4, 20, 127) for _ in range(500)
        ]
        values = [size * random.choice((1, 1, -1)) for size in sizes]
        values += [0.0, -0.0, 1.0, 1e-44, math.inf, -math.inf, math.nan] * 20
        random.shuffle(values)
        save(feed, type_, values)
    scalars = run(list(OPS), type_, 1)
    for name, got, wanted in zip(OPS, run(list(OPS), type_, 11), scalars, strict=True):
        assert repr(got) == repr(wanted), (name, type_)

save("x", "f32", [2 ** random.uniform(-30, 30) for _ in range(20000)])
save("y", "f32", [random.uniform(-4, 4) for _ in range(20000)])
roots, powers = run(["cbrt", "pow"], "f32", 8, "fastmath<afn>")
for x, y, root, power in zip(
    load("x", "f32"), load("y", "f32"), roots, powers, strict=True
):
    for got, exact in (root, x ** (1 / 3)), (power, x**y):
        assert abs(got / exact - 1) < 2e-7 * (1 + abs(math.log2(exact))), (x, y, got)
