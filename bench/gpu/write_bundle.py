"""Compiles GPU checks and benchmarks into a folder that needs only a driver."""

import argparse
import os
import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from string import Template

from workloads import WORKLOADS, Workload

HERE = Path(__file__).resolve().parent
CPU = "x86-64-v3" if platform.machine() == "x86_64" else "generic"
# Only this very chip runs its kernels, and it is in no server.
FOREIGN_CHIP = "sm_110a"

Arguments = list[str | Path]
# The library to write, and the arguments of weft-compile.
Job = tuple[Path, Arguments]


def run(*command: str | Path | int) -> None:
    result = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, check=False
    )
    if result.returncode:
        sys.exit(f"error: {' '.join(result.args)}\n{result.stdout}{result.stderr}")


def list_support(folder: Path, cuda: Arguments) -> Iterator[Job]:
    yield folder / "support", [HERE / "support.mlir", "--schedule", "none"]
    template = Template((HERE / "compare.mlir.in").read_text())
    for element, scalar, cast in (
        ("ui8", "i8", "uitofp"),
        ("ui16", "i16", "uitofp"),
        ("i32", "i32", "sitofp"),
        ("f16", "f16", "extf"),
        ("bf16", "bf16", "extf"),
        ("f32", "f32", "bitcast"),
    ):
        source = folder / f"compare-{element}.mlir"
        source.write_text(
            template.substitute(element=element, scalar=scalar, cast=cast)
        )
        yield source, [source, *cuda]
    errors: Arguments = [HERE / "errors.mlir", "--schedule"]
    yield folder / "errors-auto", [*errors, "auto", *cuda]
    yield folder / "errors-host", [*errors, "host", *cuda]
    yield folder / "errors-foreign", [*errors, "auto", *cuda[:-1], FOREIGN_CHIP]


def list_programs(folder: Path, cuda: Arguments, count: int, seed: int) -> list[Job]:
    if count:
        run(
            *("weft-fuzz", "--target", "gpu-sim", "--auto", 40, "--export"),
            *("--seed", seed, "--programs", count, "--out", folder),
            *("--jobs", os.cpu_count() or 1),
        )
    return [(source, [source, *cuda]) for source in folder.glob("program-*.mlir")]


def list_schedules(
    folder: Path, cuda: Arguments, work: Workload, variants: int
) -> list[Job]:
    folder.mkdir()
    graph, own = folder / "source.mlir", HERE / f"{work.name}.mlir"
    if work.is_module:
        run(sys.executable, "-B", HERE / "modules.py", work.name, graph)
    else:
        text = own.read_text() if own.exists() else ""
        # A file may bring a graph of its own.
        if "graph.def" not in text:
            text = (HERE.parent / "graphs" / own.name).read_text() + text
        graph.write_text(
            re.sub(r"estimate \[.*\]", f"estimate {list(work.shape)}", text)
        )
    run("weft-tune", graph, *cuda, "--variants", variants, "-o", folder / "auto.mlir")
    jobs: list[Job] = [
        (source, [graph, source, "--schedule", "tuned", *cuda])
        for source in folder.glob("auto-*.mlir")
    ]
    if own.exists():
        jobs.append((folder / "gpu", [graph, "--schedule", "gpu", *cuda]))
    return [
        *jobs,
        (folder / "reference", [graph, "--schedule", "auto", "--cores", "1"]),
    ]


def compile_library(job: Job) -> None:
    path, arguments = job
    outputs = "-o", path.with_suffix(".so"), "--header", path.with_suffix(".h")
    run("weft-compile", *arguments, "--cpu", CPU, *outputs)


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/gpu/bundle", description=__doc__)
    parser.add_argument("folder", type=Path, help="a new folder")
    parser.add_argument("chip", nargs="?", default="sm_80", help="the oldest GPU")
    parser.add_argument("--programs", type=int, default=300, help="from the fuzzer")
    parser.add_argument("--seed", type=int, default=1, help="for the fuzzer")
    parser.add_argument("--variants", type=int, default=8, help="of each `auto`")
    names = [work.name for work in WORKLOADS]
    parser.add_argument("--only", nargs="*", choices=names, default=names)
    options = parser.parse_args()
    bundle, folder = options.folder, options.folder / "data"
    if bundle.exists() and any(bundle.iterdir()):
        parser.error(f"{bundle} is not empty")
    folder.mkdir(parents=True)

    # The cache is no place for random programs.
    os.environ["WEFT_CACHE_SIZE"] = "0"
    cuda: Arguments = ["--target", "cuda", "--chip", options.chip]
    jobs = list(list_support(folder, cuda))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for more in pool.map(
            lambda work: list_schedules(
                folder / work.name, cuda, work, options.variants
            ),
            [work for work in WORKLOADS if work.name in options.only],
        ):
            jobs += more
        jobs += list_programs(folder / "programs", cuda, options.programs, options.seed)
        list(pool.map(compile_library, jobs))
    shutil.make_archive(str(folder), "gztar", folder)
    shutil.rmtree(folder)
    for script in HERE.glob("*.py"):
        if script.name != Path(__file__).name:
            shutil.copy(script, bundle)
    size = sum(path.stat().st_size for path in bundle.iterdir())
    print(
        f"wrote {size / 1e6:.0f} MB; on a GPU's machine, run: python3 {bundle}/run.py"
    )


if __name__ == "__main__":
    main()
