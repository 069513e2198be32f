"""Runs chains of stages under several schedules, beside the same in Python."""

import json
import subprocess
from pathlib import Path

WIDTH = 58
DATA = [(i * 7919) % 101 for i in range(WIDTH)]


def wrap(value):
    return (value + 2**31) % 2**32 - 2**31


def write(bodies, directives):
    """Stage i has the body `bodies[i]`, in which `@last` is the stage before."""
    count = len(bodies)
    stages = "".join(
        f"graph.stage @s{i + 1}(%x) -> i32 {{ {body.replace('@last', f'@s{i}')}"
        " graph.yield %v : i32 }\n"
        for i, body in enumerate(bodies)
    )
    blocks = "".join(
        f"schedule.stage @s{i} {{ {directives.replace('@next', f'@s{i + 1}')} }}\n"
        for i in range(1, count)
    )
    Path("chain.mlir").write_text(f"""graph.def @g {{
      graph.placeholder @input : tensor<?xi32> estimate [5000]
      graph.pad @s0(x) = @input edge
      {stages}
      graph.realize @out = @s{count}[dim(@input, 0)] : tensor<?xi32>
      graph.entry @run fetches [@out] }}
    schedule.def @hand for @g {{ {blocks} }}""")


def call(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def check(body, step, directives, count, reach=0):
    """`step` gives a point from the stage before, which it reads within `reach`."""
    margin = reach * count
    values = {
        x: DATA[min(max(x, 0), WIDTH - 1)] for x in range(-margin, WIDTH + margin)
    }
    for _ in range(count):
        margin -= reach
        values = {x: wrap(step(values, x)) for x in range(-margin, WIDTH + margin)}

    for schedule in "none", "auto", "hand":
        sizes = []
        for length in count // 2, count:
            write([body] * length, directives)
            flag = f"--weft-to-loops=schedule={schedule}"
            sizes.append(len(call("weft-opt", "chain.mlir", flag)))
        assert sizes[1] < 3 * sizes[0], (body, schedule, sizes)
        flags = [f"--schedule={schedule}", f"--feed=input={DATA}", "--check-memory"]
        output = call("weft-run", "chain.mlir", "--entry=run", *flags)
        assert json.loads(output.split("=")[1]) == list(values.values()), schedule


SUM = "%v = arith.addi %a, %b : i32"
SLIDING = "schedule.store_root schedule.compute_at @next x"

# Each stage slides in the loop of the next. Without reuse it would take 2^40 steps.
check(
    f"%a = graph.at @last[%x - 1] : i32 %b = graph.at @last[%x + 1] : i32 {SUM}",
    lambda last, x: last[x - 1] + last[x + 1],
    SLIDING,
    count=40,
    reach=1,
)

check(
    f"""%zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    %width = graph.dim @input[0]
    %end = arith.subi %width, %one : index
    %before = arith.subi %x, %one : index
    %after = arith.addi %x, %one : index
    %left = arith.maxsi %before, %zero : index
    %right = arith.minsi %after, %end : index
    %a = graph.at @last[%left] : i32 %b = graph.at @last[%right] : i32 {SUM}""",
    lambda last, x: last[max(x - 1, 0)] + last[min(x + 1, WIDTH - 1)],
    "schedule.compute_root schedule.vectorize x by 8",
    count=30,
)

# Each shuffle uses its coordinate twice.
check(
    "%v = graph.at @last[(%x mod 2) * 29 + (%x floordiv 2) mod 29] : i32",
    lambda last, x: last[x % 2 * 29 + x // 2 % 29],
    "schedule.compute_inline",
    count=48,
)

check(
    "%v = graph.at @last[(((%x * 3 + 1) mod 1009 * 3 + 2) floordiv 2 * 3) mod 53] : i32",
    lambda last, x: last[((x * 3 + 1) % 1009 * 3 + 2) // 2 * 3 % 53],
    "schedule.compute_inline",
    count=24,
)
