"""Makes a shared library of a program."""

import re
import subprocess
from pathlib import Path
from string import Template

from .settings import SCRIPT, Variant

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


class Failure(Exception):
    """A tool has refused."""


def run(command: list[str], text: str = "") -> str:
    result = subprocess.run(
        command, input=text, text=True, capture_output=True, check=False
    )
    if result.returncode != 0:
        raise Failure(
            f"{Path(command[0]).name} failed: {result.stderr[:300].splitlines()[:1]}"
        )
    return result.stdout


def build(variant: Variant, function: str, library: Path) -> None:
    script = library.with_suffix(".mlir")
    script.write_text(Template(SCRIPT).substitute(steps=variant.steps))
    preload = f"--transform-preload-library=transform-library-paths={script}"
    passes = [preload, "--transform-interpreter", *variant.passes, *TO_LLVM]
    code = run(
        ["mlir-translate", "--mlir-to-llvmir"], run(["mlir-opt", *passes], function)
    )
    # The same freedom that Weft takes with imported reductions.
    if "linalg." in function:
        code = re.sub(r"= (fadd|fmul) ", r"= \1 reassoc contract ", code)
    runtime = run(["llvm-config", "--libdir"]).strip()
    flags = ["-O3", "-march=native", "-mprefer-vector-width=512", "-shared", "-fPIC"]
    flags += [
        "-fveclib=libmvec",
        "-lm",
        f"-L{runtime}",
        f"-Wl,-rpath,{runtime}",
        "-lomp",
    ]
    run(["clang", "-w", "-x", "ir", "-", *flags, "-o", str(library)], code)
