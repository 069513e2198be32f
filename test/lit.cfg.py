"""Configures lit. CMake writes the paths into lit.site.cfg.py, which loads this."""

import os
import shutil
from pathlib import Path
from typing import Any

import lit.formats

config: Any = globals()["config"]

config.name = "Weft"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(config.weft_binary_dir, "test")

# Weft's tools come first, then mlir-opt, FileCheck, not and split-file.
config.environment["PATH"] = os.pathsep.join(
    [
        os.path.join(config.weft_binary_dir, "bin"),
        config.llvm_tools_dir,
        config.environment["PATH"],
    ]
)

# LLVM's libraries are not instrumented, and compiled code checks its own
# allocations. A finding must not pass for the tools' own exit status 1.
config.environment["ASAN_OPTIONS"] = (
    "allow_user_poisoning=0:allocator_may_return_null=1:abort_on_error=1"
    # LLVM installs a signal stack of its own, which ASan would try to unmap.
    ":use_sigaltstack=0"
)
config.environment["UBSAN_OPTIONS"] = "print_stacktrace=1:abort_on_error=1"

# No test may touch the user's cache, or depend on what another has compiled.
config.environment["WEFT_CACHE_SIZE"] = "0"
config.environment["WEFT_CACHE_DIR"] = os.path.join(config.test_exec_root, "cache")

# The projects that tests configure get the toolchain that built Weft.
config.environment["CC"] = config.c_compiler
config.environment["CXX"] = config.cxx_compiler
config.environment["CMAKE_GENERATOR"] = config.generator
config.environment["CMAKE_PREFIX_PATH"] = config.prefix_path.replace(";", os.pathsep)
config.environment["MLIR_DIR"] = config.mlir_dir

for program in ["dot", "qemu-aarch64", "aarch64-linux-gnu-gcc"]:
    if shutil.which(program):
        config.available_features.add(program)
if Path("/usr/include/fftw3.h").exists():
    config.available_features.add("fftw")
if config.weft_install:
    config.available_features.add("install")
if config.weft_sanitize:
    config.available_features.add("sanitizers")
if "avx2" in Path("/proc/cpuinfo").read_text().split():
    config.available_features.add("avx2")

# Lowers the test's hand-written kernels with upstream's passes, and launches them.
launch = (
    "mlir-opt %s --affine-expand-index-ops --lower-affine --convert-scf-to-cf"
    " --convert-nvgpu-to-nvvm --convert-vector-to-llvm"
    " --convert-gpu-to-nvvm=use-bare-ptr-memref-call-conv"
    " --reconcile-unrealized-casts --mlir-print-debuginfo | weft-test-launch %s"
)
config.substitutions.append(("%launch", launch))
config.substitutions.append(("%python", config.python))
config.substitutions.append(("%root", config.weft_source_dir))
config.substitutions.append(("%bin", os.path.join(config.weft_binary_dir, "bin")))
config.substitutions.append(("%build", config.weft_binary_dir))
config.substitutions.append(("%cc", config.c_compiler))
config.substitutions.append(("%cxx", config.cxx_compiler))
config.substitutions.append(("%cmake", config.cmake))
config.substitutions.append(("%llvmlib", config.llvm_library_dir))
