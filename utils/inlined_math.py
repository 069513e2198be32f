"""Compiles the functions of weft-inline-math for this CPU, to test and measure."""

import ctypes
import subprocess
from pathlib import Path

UNARY = (
    "exp exp2 expm1 log log2 log10 log1p cbrt sin cos tan asin acos atan "
    "sinh cosh tanh asinh acosh atanh erf erfc"
)
# By their names in C.
OPS = {name: f"math.{name}" for name in UNARY.split()}
BINARY_OPS = {"atan2": "math.atan2", "pow": "math.powf", "fmod": "arith.remf"}
OPS |= BINARY_OPS

LOOP = """
func.func @{name}_{type}(%size: index, %xs: !llvm.ptr, %ys: !llvm.ptr,
                         %results: !llvm.ptr) {{
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  scf.for %index = %zero to %size step %one {{
    %i = arith.index_cast %index : index to i64
    %px = llvm.getelementptr %xs[%i] : (!llvm.ptr, i64) -> !llvm.ptr, {type}
    %py = llvm.getelementptr %ys[%i] : (!llvm.ptr, i64) -> !llvm.ptr, {type}
    %pr = llvm.getelementptr %results[%i] : (!llvm.ptr, i64) -> !llvm.ptr, {type}
    %x = llvm.load %px : !llvm.ptr -> {type}
    %y = llvm.load %py : !llvm.ptr -> {type}
    %result = {op} {operands} : {type}
    llvm.store %result, %pr : {type}, !llvm.ptr
  }}
  return
}}
"""


def build_library(folder: Path, compiler: str) -> ctypes.CDLL:
    """A library with `NAME_TYPE(size, xs, ys, results)` for each op and type.

    Takes weft-opt and LLVM's tools from the PATH, and leaves inlined.ll in folder.
    """
    text = "".join(
        LOOP.format(
            name=name,
            type=type_,
            op=op,
            operands="%x, %y" if name in BINARY_OPS else "%x",
        )
        for name, op in OPS.items()
        for type_ in ("f32", "f64")
    ).encode()
    conversions = ["convert-scf-to-cf", "convert-to-llvm", "reconcile-unrealized-casts"]
    for command in (
        ["weft-opt", "--weft-inline-math=gpu"],
        ["mlir-opt", *(f"--{conversion}" for conversion in conversions)],
        ["mlir-translate", "--mlir-to-llvmir"],
    ):
        text = subprocess.check_output(command, input=text)
    source, code, library = (folder / f"inlined.{end}" for end in ("ll", "o", "so"))
    source.write_bytes(text)
    flags = ["-O1", "-mcpu=native", "-relocation-model=pic", "-filetype=obj"]
    subprocess.run(["llc", *flags, source, "-o", code], check=True)
    # A CPU may lack an instruction for `fma` or `floor`.
    subprocess.run([compiler, "-shared", code, "-o", library, "-lm"], check=True)
    return ctypes.CDLL(str(library))
