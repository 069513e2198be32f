"""Compiles and times each network, and prints a row of a Markdown table for it."""

import argparse
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from harness.processes import Failure, isolated, run

from .options import parse
from .runtimes import measure

IREE_COMPILE = [
    sys.executable,
    "-m",
    "iree.compiler.tools.scripts.iree_compile",
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
]


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def time_command(*command: str | Path) -> str:
    start = time.perf_counter()
    run(*command)
    return f"{time.perf_counter() - start:.1f} s"


def race(name: str, options: argparse.Namespace, scratch: Path) -> float:
    """Returns ONNX Runtime's time over Weft's."""
    folder = options.folder / name
    source = folder / "model.mlir"
    files = [scratch / "model.so", folder / "model.onnx"]
    if not (folder / "results.npz").exists():
        run(sys.executable, "-m", "networks.export", name, folder)
    os.environ["WEFT_CACHE_DIR"] = str(scratch / "cache")
    compiles = [time_command(options.bin / "weft-compile", source, "-o", files[0])]
    if not options.no_iree:
        files.append(scratch / "model.vmfb")
        compiles.append(time_command(*IREE_COMPILE, source, "-o", files[2]))
    if options.torch:
        files.append(Path(f"{name}.torch"))

    rounds = [
        [isolated(measure, file, folder) for file in files]
        for _ in range(options.rounds)
    ]
    best = [min(side) for side in zip(*rounds, strict=True)]
    ratio: float = best[1].seconds / best[0].seconds
    print_row(
        name,
        f"{ratio:.2f}x",
        *(f"{s.seconds * 1e3:.1f} ms, {s.peak_bytes / 1e6:.0f} MB" for s in best),
        *compiles,
    )
    return ratio


def main() -> int:
    options = parse()
    os.environ.pop("OMP_NUM_THREADS", None)
    titles = ["Model", "Ratio", "Weft", "ONNX Runtime", "IREE"]
    titles += ["Weft in `torch.compile`"] * options.torch
    titles += ["Weft compiles in", "IREE compiles in"]
    titles = [title for title in titles if not (options.no_iree and "IREE" in title)]
    print_row(*titles)
    print_row("---", *["---:"] * (len(titles) - 1))
    ratios = []
    for name in options.models:
        try:
            with tempfile.TemporaryDirectory() as scratch:
                ratios.append(race(name, options, Path(scratch)))
        except Failure as failure:
            print(f"error: {name}: {failure}", file=sys.stderr)
    if ratios:
        print_row("Geomean", f"{statistics.geometric_mean(ratios):.2f}x")
    return int(len(ratios) != len(options.models))


if __name__ == "__main__":
    sys.exit(main())
