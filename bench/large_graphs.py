#!/usr/bin/env python3
"""Prints large graphs, or measures how compile time grows with their size."""

import argparse
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

# How each stage of a chain reads the one before, at two points.
LINKS = {
    "stencil": ("%y - 1, %x", "%y + 1, %x + 1"),
    "clamp": ("%y, %x + 1", "%row + 1, %column - 1"),
    "modulo": ("%y + 1, %x", "%y mod 7, %x mod 5"),
}

PLACEMENTS = {
    "tiles": "schedule.compute_at @last yo",
    "sliding": "schedule.store_at @last yo schedule.compute_at @last yi",
}


def chain(link: str, stages: int) -> Iterator[str]:
    """A chain of stages, with a schedule for each of PLACEMENTS."""
    yield "graph.def @chain {"
    yield "graph.placeholder @input : tensor<?x?xi32>"
    yield "graph.pad @s0(y, x) = @input edge"
    for i in range(1, stages + 1):
        yield f"""graph.stage @{"last" if i == stages else f"s{i}"}(%y, %x) -> i32 {{
          %width = graph.dim @input[1]
          %row = arith.minsi %y, %width : index
          %column = arith.minsi %x, %width : index
          %a = graph.at @s{i - 1}[{LINKS[link][0]}] : i32
          %b = graph.at @s{i - 1}[{LINKS[link][1]}] : i32
          %larger = arith.maxsi %a, %b : i32
          graph.yield %larger : i32
        }}"""
    yield "graph.realize @out = @last[dim(@input, 0), dim(@input, 1)] : tensor<?x?xi32>"
    yield "graph.entry @run fetches [@out] }"
    for name, placement in PLACEMENTS.items():
        yield f"schedule.def @{name} for @chain {{"
        yield "schedule.stage @last { schedule.split y into yo, yi by 32 }"
        for i in range(1, stages):
            yield f"schedule.stage @s{i} {{ {placement} }}"
        yield "}"


def network(nodes: int) -> Iterator[str]:
    """Layers of four nodes. Each reads the layer before, and one halfway back."""
    layers = nodes // 4
    yield "graph.def @network {"
    yield "graph.placeholder @t0 : tensor<?xi32>"
    for i in range(1, layers + 1):
        yield f"""graph.constant @c{i} = dense<{i}> : tensor<i32>
        graph.pad @p{i}(x) = @t{i - 1} edge
        graph.stage @s{i}(%x) -> i32 {{
          %a = graph.at @p{i}[%x + 1] : i32
          %b = graph.at @t{i // 2}[%x] : i32
          %c = graph.at @c{i}[] : i32
          %sum = arith.addi %a, %b : i32
          %least = arith.minsi %sum, %c : i32
          graph.yield %least : i32
        }}
        graph.realize @t{i} = @s{i}[dim(@t{i - 1}, 0)] : tensor<?xi32>"""
    yield f"graph.entry @run fetches [@t{layers}] }}"


def generate(kind: str, size: int) -> str:
    return "\n".join(network(size) if kind == "network" else chain(kind, size))


def measure(command: list[str]) -> str:
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
    if status != 0:
        raise SystemExit(f"failed: {' '.join(command)}")
    return f"{time.perf_counter() - start:.1f} s, {usage.ru_maxrss // 1024} MB"


def print_table(tools: Path) -> None:
    os.environ["WEFT_CACHE_SIZE"] = "0"
    print("| Graph | Schedule | Size | To loops | To an object file |")
    print("| --- | --- | --- | --- | --- |")
    for kind, schedule, largest in [
        ("stencil", "none", 2000),
        ("stencil", "sliding", 2000),
        ("network", "none", 10000),
    ]:
        for size in (largest // 10, largest):
            with tempfile.TemporaryDirectory() as scratch:
                graph = Path(scratch, "graph.mlir")
                graph.write_text(generate(kind, size))
                output = [str(graph), "-o", f"{scratch}/output.o"]
                pipeline = f"--weft-to-loops=schedule={schedule}"
                loops = measure([str(tools / "weft-opt"), pipeline, *output])
                flag = f"--schedule={schedule}"
                code = measure([str(tools / "weft-compile"), flag, *output])
            print(f"| {kind} | {schedule} | {size} | {loops} | {code} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--print", choices=[*LINKS, "network"], dest="kind")
    parser.add_argument("--size", type=int, default=2000, help="stages, or nodes")
    parser.add_argument("--bin", type=Path, default=Path("build/bin"))
    options = parser.parse_args()
    if options.kind:
        print(generate(options.kind, options.size))
    else:
        print_table(options.bin)


if __name__ == "__main__":
    main()
