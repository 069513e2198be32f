#!/usr/bin/env python3
"""Compares Weft's tosa ops with the reference model of TOSA 1.0.

Needs the tosa-tools package, whose generator writes the cases. Weft must give the
reference's values or refuse the case. Arguments after -- go to weft-run.
"""

import argparse
import importlib
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

np: Any = importlib.import_module("numpy")
BFLOAT: Any = importlib.import_module("ml_dtypes").bfloat16

TOOLS = Path(importlib.import_module("tosa_tools").__path__[0], "bin")
GENERATOR = Path(sys.executable).parent / "tosa_verif_build_tests"
TYPES = ["bool", "int8", "int16", "int32", "fp32", "fp16", "bf16"]
# Later versions of TOSA, what Weft does not take, and inexact rounding.
LEFT_OUT = "_shape|scaled|adaptive|argmin|^dim|matmul_t|row_|while|i48|i4_|f8e|i64|rmI"
# Of the largest result. The reference rounds in other places than Weft.
TOLERANCES = {"FP32": 1e-5, "FP16": 8e-3, "BF16": 4e-2}
EXTREMES = ("argmax", "clamp", "max", "min", "reduce_max", "reduce_min", "negate")


def run(*command: Any, folder: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command, cwd=folder, capture_output=True, text=True, check=False
    )


def load(path: Path) -> Any:
    array = np.load(path)
    return array.view(BFLOAT).astype("f4") if array.dtype.kind == "V" else array


def add_extremes(path: Path) -> None:
    """Most elements become the least value, so that whole windows have it."""
    array = np.load(path)
    if array.dtype.kind == "f":
        values = [-np.inf] * 4 + [np.inf, np.nan, np.nan]
    elif array.dtype.kind == "i" and array.itemsize < 4:
        values = [np.iinfo(array.dtype).min]
    else:
        return
    rng = np.random.default_rng(array.size)
    chosen = rng.choice(np.array(values, array.dtype), array.shape)
    np.save(path, np.where(rng.random(array.shape) < 0.8, chosen, array))


def find_difference(actual: Any, expected: Any, kind: str) -> str | None:
    if actual.shape != expected.shape:
        return f"the shape {actual.shape}, not {expected.shape}"
    if tolerance := TOLERANCES.get(kind):
        expected = expected.astype("f8")
        scale = np.abs(expected[np.isfinite(expected)]).max(initial=0)
        same = np.isclose(actual, expected, 0, tolerance * scale, equal_nan=True)
    else:
        same = actual == expected.astype(actual.dtype)
    return None if np.all(same) else f"{actual[~same][:4]}, not {expected[~same][:4]}"


def check(case: Path, command: list[str]) -> tuple[str, str]:
    """Returns a verdict, and any details."""
    about = json.loads((case / "desc.json").read_text())
    if case.name.startswith(EXTREMES) and about["ifm_file"]:
        add_extremes(case / about["ifm_file"][0])
    reference = run(
        TOOLS / "tosa_reference_model", "--test_desc=desc.json", folder=case
    )
    translation = run(
        TOOLS / "tosa-translate",
        *("--deserialize", "--mlir-print-op-generic", "test.tosa", "-o", "test.mlir"),
        folder=case,
    )
    if reference.returncode or translation.returncode:
        return "has no reference", ""
    # MLIR 22's cast lacks this attribute.
    program = case / "test.mlir"
    program.write_text(program.read_text().replace("<{input_unsigned = false}>", ""))

    flags = []
    for number, name in enumerate(about["ifm_file"]):
        np.save(case / f"arg{number}.npy", load(case / name))
        flags.append(f"--feed=arg{number}=arg{number}.npy")
    results = [f"result{number}" for number in range(len(about["ofm_file"]))]
    flags += [f"--fetch={name}={name}.npy" for name in results]
    weft = run(*command, "test.mlir", *flags, folder=case)
    if weft.returncode:
        error = weft.stderr.partition("error: ")[2].partition("\n")[0]
        return "refused" if "Weft cannot take" in error else "differs", error[:200]
    kinds = about["test_details"]["output_types"]
    for name, file, kind in zip(results, about["ofm_file"], kinds, strict=True):
        actual = np.load(case / f"{name}.npy")
        if difference := find_difference(actual, load(case / file), kind):
            return "differs", difference
    return "agrees", ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    built = Path(__file__).parent.parent / "build/bin/weft-run"
    parser.add_argument("--weft-run", type=Path, default=built)
    parser.add_argument("--ops", default="", help="a regular expression for op names")
    parser.add_argument("--cases", type=int, default=20, help="the most for each op")
    parser.add_argument("--keep", type=Path, help="a folder to leave the cases in")
    parser.add_argument("flags", nargs="*", help="flags for weft-run")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        subprocess.run(
            [GENERATOR, "-o", folder, "--tosa-version=1.0"]
            + [f"--filter={options.ops}", "--tensor-dim-range=1,9"]
            + ["--no-special-tests", "--fp-values-range=-4,4", "--maximum-tests=3"]
            + ["--max-resize-output-dim=40", "--target-dtype", *TYPES],
            check=True,
        )
        by_op = defaultdict(list)
        for file in sorted(folder.rglob("desc.json")):
            if not re.search(LEFT_OUT, file.parent.name):
                by_op[file.relative_to(folder).parts[0]].append(file.parent)
        rng = random.Random(1)
        cases = [
            case
            for own in by_op.values()
            for case in rng.sample(own, min(len(own), options.cases))
        ]
        command = [str(options.weft_run.resolve()), *options.flags]
        tally: Counter[str] = Counter()
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            verdicts = pool.map(lambda case: check(case, command), cases)
            for case, (verdict, details) in zip(cases, verdicts, strict=True):
                tally[verdict] += 1
                if details:
                    print(f"{case.name}: {verdict}: {details}", flush=True)
    print(", ".join(f"{verdict}: {count}" for verdict, count in tally.items()))
    return 1 if tally["differs"] else 0


if __name__ == "__main__":
    sys.exit(main())
