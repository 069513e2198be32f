"""Times programs in linalg under Weft, and under upstream MLIR's own passes."""

import argparse
import ctypes
import math
import operator
import os
import random
import re
import statistics
import sys
import tempfile
import time
from array import array
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from .build import Failure, build, run
from .settings import BUFFERIZE, PROGRAMS, ROOT, Variant, get_variants

ROUNDS = 12
# Of the largest value. Sums may be regrouped and fused.
TOLERANCE = 1e-4
# A setting that is so many times slower than upstream's best is timed no further.
HOPELESS = 2


class Tensor:
    """Floats that are aligned to 64 bytes, and their memref descriptor."""

    def __init__(self, shape: list[int]) -> None:
        self.memory = array("f", bytes(4 * math.prod(shape) + 64))
        address = self.memory.buffer_info()[0]
        skip = -address % 64
        self.values = memoryview(self.memory)[skip // 4 :][: math.prod(shape)]
        strides = [math.prod(shape[dim + 1 :]) for dim in range(len(shape))]
        fields = [address, address + skip, 0, *shape, *strides]
        self.descriptor = (ctypes.c_int64 * len(fields))(*fields)


def measure(call: Callable[[], object]) -> float:
    call()
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def race(program: str, tools: Path, folder: Path) -> list[Variant]:
    """Returns Weft in the host, Weft alone, and then upstream's settings, the fastest first."""
    function = PROGRAMS[program][0].read_text().partition("schedule.def")[0]
    name, signature = re.findall(r"func.func @(\w+)([^{]*)", function)[0]
    shapes = re.findall(r"tensor<([\dx]+)xf32>", signature)
    tensors = [Tensor([int(n) for n in shape.split("x")]) for shape in shapes]
    generator = random.Random(0)
    for tensor in tensors:
        tensor.values[:] = array("f", (generator.random() - 0.5 for _ in tensor.values))
    result = tensors[-1].values

    hosted, alone = (
        Variant("Weft in the host", "`auto`", BUFFERIZE),
        Variant("`weft-compile`", "`auto`"),
    )
    reference = Variant("Plain loops", "", BUFFERIZE)
    variants = [reference, hosted, alone, *get_variants(program)]

    def load(number: int, variant: Variant) -> Callable[[], object] | None:
        library, symbol = folder / f"{program}-{number}.so", f"_mlir_ciface_{name}"
        if variant is alone:
            run([str(tools / "weft-compile"), "-", "-o", str(library)], function)
            symbol += "_run"
        elif variant is hosted:
            command = [
                str(tools / "weft-opt"),
                "--weft-compile-functions=select-instructions",
            ]
            build(variant, run(command, function), library)
        else:
            try:
                build(variant, function, library)
            except Failure as failure:
                print(
                    f"{program}: {variant.family}, {variant.setting}: {failure}",
                    file=sys.stderr,
                )
                return None
        return partial(
            ctypes.CDLL(str(library))[symbol], *(t.descriptor for t in tensors)
        )

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        calls = list(pool.map(load, range(len(variants)), variants))
    expected = array("f")
    timed = []
    for variant, call in zip(variants, calls):
        if call is None:
            continue
        result[:] = array("f", [math.nan]) * len(result)
        call()
        if variant is reference:
            expected.extend(result)
            bound = TOLERANCE * max(map(abs, expected))
        elif all(map(bound.__ge__, map(abs, map(operator.sub, result, expected)))):
            timed.append((variant, call))
        elif variant is hosted or variant is alone:
            raise Failure(f"{variant.family} gives a wrong result for {program}")
        else:
            print(
                f"{program}: {variant.family}, {variant.setting}: wrong",
                file=sys.stderr,
            )

    # Taking turns spreads the machine's noise over all variants.
    best = math.inf
    for turn in range(ROUNDS):
        for number, (variant, call) in enumerate(timed):
            if turn == 0 or number < 2 or min(variant.seconds) < HOPELESS * best:
                variant.seconds.append(measure(call))
        best = min(min(variant.seconds) for variant, _ in timed[2:])
    return [
        hosted,
        alone,
        *sorted((v for v, _ in timed[2:]), key=lambda v: min(v.seconds)),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/upstream", description=__doc__)
    parser.add_argument("programs", nargs="*", help=f"some of {', '.join(PROGRAMS)}")
    parser.add_argument(
        "--bin",
        type=Path,
        default=ROOT / "build" / "bin",
        help="a folder with Weft's tools",
    )
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--all", action="store_true", help="also list every setting")
    options = parser.parse_args()
    if options.threads < 1:
        parser.error("--threads must be at least 1")
    if unknown := set(options.programs) - set(PROGRAMS):
        parser.error(f"no program named {', '.join(sorted(unknown))}")
    os.environ["OMP_NUM_THREADS"] = str(options.threads)
    # Otherwise glibc would map fresh pages for the large temporaries of each call.
    trim_threshold, mmap_max = -1, -4
    ctypes.CDLL(None).mallopt(trim_threshold, 1 << 30)
    ctypes.CDLL(None).mallopt(mmap_max, 0)

    print(
        "| Program | Weft in the host | `weft-compile` | Upstream | Ratio | Upstream's best setting |"
    )
    print("| --- | ---: | ---: | ---: | ---: | --- |")
    ratios = []
    for program in options.programs or PROGRAMS:
        with tempfile.TemporaryDirectory() as folder:
            variants = race(program, options.bin, Path(folder))
        times = [min(variant.seconds) * 1e3 for variant in variants]
        ratios.append(times[2] / times[0])
        print(
            f"| {program} | {times[0]:.2f} | {times[1]:.2f} | {times[2]:.2f} | {ratios[-1]:.2f}x "
            f"| {variants[2].family}: {variants[2].setting} |",
            flush=True,
        )
        for variant, own in zip(variants[3:] if options.all else [], times[3:]):
            print(f"| | | | {own:.2f} | | {variant.family}: {variant.setting} |")
    print(f"| Geomean | | | | {statistics.geometric_mean(ratios):.2f}x | |")


if __name__ == "__main__":
    try:
        main()
    except Failure as failure:
        sys.exit(f"error: {failure}")
