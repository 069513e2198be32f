"""Times examples/stencil.mlir under Weft, and under upstream MLIR's own passes."""

import argparse
import ctypes
import operator
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from array import array
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from string import Template

ROOT = Path(__file__).resolve().parent.parent
EXAMPLE = ROOT / "examples" / "stencil.mlir"
SIZE = 2048
ROUNDS = 12
# Sums may be regrouped and fused. The results are of the order of 1.
TOLERANCE = 1e-4

BUFFERIZE = [
    "--eliminate-empty-tensors",
    "--transform-interpreter=entry-point=bufferize",
    "--canonicalize",
    "--cse",
    "--buffer-results-to-out-params=hoist-static-allocs modify-public-functions",
    "--canonicalize",
    "--buffer-loop-hoisting",
    "--promote-buffers-to-stack=max-alloc-size-in-bytes=1048576",
    "--buffer-deallocation-pipeline",
]
TO_LLVM = [
    "--convert-bufferization-to-memref",
    "--scf-forall-to-parallel",
    "--convert-linalg-to-loops",
    "--fold-memref-alias-ops",
    "--lower-vector-mask",
    "--convert-vector-to-scf=full-unroll",
    "--expand-strided-metadata",
    "--lower-affine",
    "--canonicalize",
    "--cse",
    "--convert-scf-to-openmp",
    "--finalize-memref-to-llvm",
    "--convert-scf-to-cf",
    "--llvm-request-c-wrappers",
    "--convert-vector-to-llvm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]


# Each tile is a task, and computes what it needs of every op.
TILE_AND_FUSE = """
  %return = transform.structured.match ops{["func.return"]} in %f : (!op) -> !op
  %last = transform.get_producer_of_operand %return[0] : (!op) -> !op
  %tile, %forall = transform.structured.fuse %last
      tile_sizes [$rows, $columns] {use_forall} : (!op) -> (!op, !op)
  transform.include @clean failures(propagate) (%f) : (!op) -> ()
"""

# Within a tile, the three ops that Weft's schedule stores run on pieces of one
# row, and take in the others. Each piece is a vector, and kernels are unrolled.
VECTORIZE = """
  %convs = transform.structured.match ops{["linalg.conv_2d"]} in %f : (!op) -> !op
  %conv:4 = transform.split_handle %convs : (!op) -> (!op, !op, !op, !op)
  %energy = transform.structured.match ops{["linalg.generic"]} in %f : (!op) -> !op
  %first:3 = transform.structured.fuse %conv#0 tile_sizes [1, $lanes]
      : (!op) -> (!op, !op, !op)
  %second:3 = transform.structured.fuse %energy tile_sizes [1, $lanes]
      : (!op) -> (!op, !op, !op)
  %third:3 = transform.structured.fuse %conv#3 tile_sizes [1, $lanes]
      : (!op) -> (!op, !op, !op)
  %uneven = transform.merge_handles %first#2, %second#2 : !op
  transform.foreach %uneven : !op {
  ^bb0(%one: !op):
    %for = transform.cast %one : !op to !transform.op<"scf.for">
    %main, %rest = transform.loop.peel %for : (!transform.op<"scf.for">) -> (!op, !op)
  }
  transform.include @clean failures(propagate) (%f) : (!op) -> ()
  %small = transform.structured.match ops{["linalg.conv_2d"]} in %f : (!op) -> !op
  %taps, %ky, %kx = transform.structured.tile_using_for %small
      tile_sizes [0, 0, 1, 1] : (!op) -> (!op, !op, !op)
  %generic = transform.structured.generalize %taps : (!op) -> !op
  transform.loop.unroll %kx {factor = 3} : !op
  transform.loop.unroll %ky {factor = 3} : !op
  transform.apply_patterns to %f {
    transform.apply_patterns.linalg.fold_unit_extent_dims_via_slices
  } : !op
  transform.include @clean failures(propagate) (%f) : (!op) -> ()
  %g = transform.structured.vectorize_children_and_apply_patterns %f : (!op) -> !op
  transform.apply_patterns to %g {
    transform.apply_patterns.tensor.fold_tensor_subset_ops_into_vector_transfers
    transform.apply_patterns.vector.cast_away_vector_leading_one_dim
  } : !op
  transform.include @clean failures(propagate) (%g) : (!op) -> ()
"""

SCRIPT = """
!op = !transform.any_op
module attributes {transform.with_named_sequence} {
transform.named_sequence @clean(%f: !op {transform.readonly}) {
  transform.apply_patterns to %f {
    transform.apply_patterns.canonicalization
    transform.apply_patterns.linalg.tiling_canonicalization
    transform.apply_patterns.tensor.fold_tensor_empty
  } : !op
  transform.apply_cse to %f : !op
  transform.yield
}
// A strided `memref.copy` would call a slow function of the runtime.
transform.named_sequence @bufferize(%root: !op {transform.consumed}) {
  %done = transform.bufferization.one_shot_bufferize layout{IdentityLayoutMap} %root
      {bufferize_function_boundaries = true, memcpy_op = "linalg.copy"} : (!op) -> !op
  transform.yield
}
transform.named_sequence @unroll(%root: !op {transform.readonly}) {
  %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
  %done = transform.apply_registered_pass "affine-loop-unroll" with
      options = {"unroll-factor" = -1, "unroll-full-threshold" = 3} to %f : (!op) -> !op
  transform.yield
}
transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
  %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
  $steps
  transform.yield
}
}
"""


@dataclass
class Variant:
    """One way to compile the function. Only a family's fastest is shown."""

    family: str
    setting: str
    passes: list[str] = field(default_factory=list)
    steps: str = ""
    schedule: str = ""
    seconds: list[float] = field(default_factory=list)


def get_variants() -> Iterator[Variant]:
    yield Variant("Weft", "the `sliding` schedule", schedule="sliding")
    yield Variant("Weft, unscheduled", "`auto`", schedule="auto")
    yield Variant(
        "Elementwise fusion",
        "parallel loops",
        [
            "--linalg-generalize-named-ops",
            "--linalg-fuse-elementwise-ops",
            *BUFFERIZE,
            "--convert-linalg-to-affine-loops",
            "--affine-parallelize=max-nested=1",
        ],
    )
    for rows, columns in [(32, 256), (64, 512), (16, 2048), (64, 2048)]:
        tile = f"{rows} x {columns} tiles"
        for lanes in [0, 16, 32]:
            steps = Template(TILE_AND_FUSE + (VECTORIZE if lanes else ""))
            yield Variant(
                f"Tile and fuse, vectorized by {'MLIR' if lanes else 'LLVM'}",
                f"{tile}, {lanes} lanes" if lanes else tile,
                BUFFERIZE,
                steps.substitute(rows=rows, columns=columns, lanes=lanes),
            )
    # Where fusion may recompute, it does so in place, and gets this chain wrong.
    fuse = "--affine-loop-fusion=mode=producer compute-tolerance=0"
    unroll = "--transform-interpreter=entry-point=unroll"
    pure = [unroll, "--canonicalize", "--affine-scalrep"]
    vectorize = "--affine-super-vectorize=virtual-vector-size=16"
    for setting, passes in {
        "fused": [fuse],
        "fused, unrolled": [fuse, *pure],
        "fused, unrolled, tiles of 256": [
            fuse,
            *pure,
            "--affine-loop-tile=tile-size=256",
        ],
        "fused, unrolled, super-vectorized": [fuse, *pure, vectorize],
    }.items():
        yield Variant(
            "Affine passes",
            setting,
            [
                *BUFFERIZE,
                "--convert-linalg-to-affine-loops",
                "--affine-fold-memref-alias-ops",
                *passes,
                "--affine-parallelize=max-nested=1",
            ],
        )


def run(command: list[str], text: str = "") -> str:
    result = subprocess.run(
        command, input=text, text=True, capture_output=True, check=False
    )
    if result.returncode != 0:
        sys.exit(f"error: {' '.join(command)} failed:\n{result.stderr[:2000]}")
    return result.stdout


def build(variant: Variant, library: Path, tools: Path) -> None:
    if variant.schedule:
        weft = [str(tools / "weft-compile"), str(EXAMPLE), "-o", str(library)]
        run([*weft, "--schedule", variant.schedule])
        return
    script = library.with_suffix(".mlir")
    script.write_text(Template(SCRIPT).substitute(steps=variant.steps))
    preload = f"--transform-preload-library=transform-library-paths={script}"
    passes = [preload, "--transform-interpreter", *variant.passes, *TO_LLVM]
    function = EXAMPLE.read_text().partition("schedule.def")[0]
    code = run(
        ["mlir-translate", "--mlir-to-llvmir"], run(["mlir-opt", *passes], function)
    )
    # The same freedom that Weft takes with imported reductions.
    code = re.sub(r"= (fadd|fmul) ", r"= \1 reassoc contract ", code)
    runtime = run(["llvm-config", "--libdir"]).strip()
    flags = ["-O3", "-march=native", "-mprefer-vector-width=512", "-shared", "-fPIC"]
    flags += [f"-L{runtime}", f"-Wl,-rpath,{runtime}", "-lomp"]
    run(["clang", "-w", "-x", "ir", "-", *flags, "-o", str(library)], code)


class Image:
    """A square of floats that is aligned to 64 bytes, and its memref descriptor."""

    def __init__(self) -> None:
        self.memory = array("f", bytes(4 * SIZE * SIZE + 64))
        address = self.memory.buffer_info()[0]
        skip = -address % 64
        self.pixels = memoryview(self.memory)[skip // 4 :][: SIZE * SIZE]
        fields = [address, address + skip, 0, SIZE, SIZE, SIZE, 1]
        self.descriptor = (ctypes.c_int64 * 7)(*fields)


def load(variant: Variant, library: Path, *images: Image) -> Callable[[], object]:
    name = "_mlir_ciface_edges_run" if variant.schedule else "_mlir_ciface_edges"
    function = ctypes.CDLL(str(library))[name]
    return lambda: function(*(image.descriptor for image in images))


def is_close(actual: Image, expected: Image) -> bool:
    errors = map(abs, map(operator.sub, actual.pixels, expected.pixels))
    return all(map(TOLERANCE.__ge__, errors))


def print_table(variants: list[Variant], show_all: bool) -> None:
    base = min(variants[0].seconds)
    shown = set()
    print("| Compiler | Setting | Best, ms | Median, ms | Best, over Weft's |")
    print("| --- | --- | ---: | ---: | ---: |")
    for variant in sorted(variants, key=lambda variant: min(variant.seconds)):
        if variant.family in shown and not show_all:
            continue
        shown.add(variant.family)
        best, median = min(variant.seconds), statistics.median(variant.seconds)
        print(
            f"| {variant.family} | {variant.setting} | {best * 1e3:.2f} "
            f"| {median * 1e3:.2f} | {best / base:.2f} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/upstream", description=__doc__)
    parser.add_argument(
        "--bin",
        type=Path,
        default=ROOT / "build" / "bin",
        help="a folder with weft-compile",
    )
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--all", action="store_true", help="show every setting")
    options = parser.parse_args()
    if options.threads < 1:
        parser.error("--threads must be at least 1")
    os.environ["OMP_NUM_THREADS"] = str(options.threads)
    # Otherwise glibc would map fresh pages for the large temporaries of each call.
    trim_threshold, mmap_max = -1, -4
    ctypes.CDLL(None).mallopt(trim_threshold, 1 << 30)
    ctypes.CDLL(None).mallopt(mmap_max, 0)

    variants = list(get_variants())
    source, result, expected = Image(), Image(), Image()
    generator = random.Random(0)
    source.pixels[:] = array("f", (generator.random() for _ in source.pixels))
    with (
        tempfile.TemporaryDirectory() as folder,
        ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool,
    ):
        libraries = [Path(folder, f"{i}.so") for i in range(len(variants))]
        list(pool.map(build, variants, libraries, [options.bin] * len(variants)))
        reference = Variant("Plain loops", "", BUFFERIZE)
        build(reference, Path(folder, "reference.so"), options.bin)
        load(reference, Path(folder, "reference.so"), source, expected)()
        calls = [load(*pair, source, result) for pair in zip(variants, libraries)]

    blank = array("f", [float("nan")]) * SIZE**2
    right = []
    for variant, call in zip(variants, calls):
        result.pixels[:] = blank
        call()
        if is_close(result, expected):
            right.append((variant, call))
        elif variant.schedule:
            sys.exit(f"error: the schedule '{variant.schedule}' gives a wrong result")
        else:
            print(f"Left out for a wrong result: {variant.family}, {variant.setting}")
    # Taking turns spreads the machine's noise over all variants.
    for _ in range(ROUNDS):
        for variant, call in right:
            call()
            start = time.perf_counter()
            call()
            variant.seconds.append(time.perf_counter() - start)
    print(f"{options.threads} threads, {SIZE} x {SIZE} floats, equal results\n")
    print_table([variant for variant, _ in right], options.all)


if __name__ == "__main__":
    main()
