"""The programs, and the ways in which upstream's passes can compile each."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from string import Template

ROOT = Path(__file__).resolve().parents[2]
FOLDER = Path(__file__).parent / "programs"

# Each program's file, and the tiles that are tried as tasks.
PROGRAMS = {
    "stencil": (
        ROOT / "examples" / "stencil.mlir",
        [[32, 256], [64, 512], [16, 2048], [64, 2048]],
    ),
    "pyramid": (FOLDER / "pyramid.mlir", [[32, 256], [16, 2048], [64, 2048]]),
    "softmax": (FOLDER / "softmax.mlir", [[1, 0], [8, 0]]),
    "dense": (FOLDER / "dense.mlir", [[64, 64], [256, 32], [512, 16], [16, 256]]),
    "convolution": (
        FOLDER / "convolution.mlir",
        [[0, 1, 0, 0], [0, 4, 0, 32], [0, 28, 0, 16]],
    ),
}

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

# Each tile is a task, and computes what it needs of every op.
TILE_AND_FUSE = """
  %return = transform.structured.match ops{["func.return"]} in %f : (!op) -> !op
  %last = transform.get_producer_of_operand %return[0] : (!op) -> !op
  %tile, %forall = transform.structured.fuse %last
      tile_sizes $tile {use_forall} : (!op) -> (!op, !op)
  transform.include @clean failures(propagate) (%f) : (!op) -> ()
"""

# Within a tile, the three ops that Weft's schedule stores run on pieces of one
# row, and take in the others. Each piece is a vector, and kernels are unrolled.
STENCIL_VECTORS = """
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

# Within a tile, sums stay in registers while the reduction loops run, and the
# last op takes them from there.
REGISTER_TILES = """
  %generics = transform.structured.match ops{["linalg.generic"]} in %f : (!op) -> !op
  %small, %loops:$depth = transform.structured.fuse %generics tile_sizes $registers
      : (!op) -> (!op, $loops)
  transform.include @clean failures(propagate) (%f) : (!op) -> ()
  %sums = transform.structured.match ops{["$contraction"]} in %f : (!op) -> !op
  %step, %outer:$reductions = transform.structured.tile_using_for %sums tile_sizes $terms
      : (!op) -> (!op, $reduction_loops)
  %generic = transform.structured.generalize %step : (!op) -> !op
  transform.apply_patterns to %f {
    transform.apply_patterns.linalg.fold_unit_extent_dims_via_slices
  } : !op
  transform.include @clean failures(propagate) (%f) : (!op) -> ()
  %g = transform.structured.vectorize_children_and_apply_patterns %f : (!op) -> !op
  transform.apply_patterns to %g {
    transform.apply_patterns.tensor.fold_tensor_subset_ops_into_vector_transfers
  } : !op
  transform.include @clean failures(propagate) (%g) : (!op) -> ()
  %all = transform.structured.match ops{["scf.for"]} in %g : (!op) -> !op
  transform.apply_licm to %all : !op
  transform.loop.hoist_loop_invariant_subsets %all : !op
  transform.apply_patterns to %g {
    transform.apply_patterns.vector.lower_contraction lowering_strategy = outerproduct
    transform.apply_patterns.vector.transfer_permutation_patterns
    transform.apply_patterns.vector.lower_multi_reduction lowering_strategy = innerparallel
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
      options = {"unroll-factor" = -1, "unroll-full-threshold" = 5} to %f : (!op) -> !op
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
    """One way to compile a function."""

    family: str
    setting: str
    passes: list[str] = field(default_factory=list)
    steps: str = ""
    seconds: list[float] = field(default_factory=list)


def get_register_tiles(program: str, tile: list[int]) -> Iterator[tuple[str, str]]:
    is_dense = program == "dense"
    for rows, lanes in (4, 16), (8, 8), (2, 32), (8, 32):
        if lanes > (tile[-1] or lanes):
            continue
        for terms in 1, 4:
            depth, reductions = (2, 1) if is_dense else (3, 3)
            steps = Template(REGISTER_TILES).substitute(
                registers=[rows, lanes] if is_dense else [0, 1, rows, lanes],
                terms=[0, 0, terms] if is_dense else [0, 0, 0, 0, 1, 1, terms],
                contraction="linalg.matmul" if is_dense else "linalg.conv_2d_nhwc_hwcf",
                depth=depth,
                loops=", ".join(["!op"] * depth),
                reductions=reductions,
                reduction_loops=", ".join(["!op"] * reductions),
            )
            yield f"{rows} x {lanes} sums, {terms} at a time", steps


def get_variants(program: str) -> Iterator[Variant]:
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
    for tile in PROGRAMS[program][1]:
        name, tiling = f"tiles of {tile}", Template(TILE_AND_FUSE).substitute(tile=tile)
        yield Variant("Tile and fuse, vectorized by LLVM", name, BUFFERIZE, tiling)
        vectors: list[tuple[str, str]] = []
        if program == "stencil":
            vectors += (
                (f"{n} lanes", Template(STENCIL_VECTORS).substitute(lanes=n))
                for n in (16, 32)
            )
        elif program in ("dense", "convolution"):
            vectors += get_register_tiles(program, tile)
        for setting, steps in vectors:
            yield Variant(
                "Tile and fuse, vectorized by MLIR",
                f"{name}, {setting}",
                BUFFERIZE,
                tiling + steps,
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
