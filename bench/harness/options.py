"""The command line. It needs no packages, so bench/run checks it before installing."""

import argparse
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from .others import OTHERS
from .unseen import UNSEEN
from .workloads import MAIN

ROOT = Path(__file__).resolve().parents[2]
GROUPS = {"main": MAIN, "others": OTHERS, "unseen": UNSEEN}
WORKLOADS = MAIN | OTHERS | UNSEEN


@dataclass(frozen=True)
class Cpu:
    halide_target: str
    openblas_core: str


AVX2 = "x86-64-linux-sse41-avx-avx2-f16c-fma"
CPUS = {
    "x86-64-v2": Cpu("x86-64-linux-sse41", "Nehalem"),
    "x86-64-v3": Cpu(AVX2, "Haswell"),
    "x86-64-v4": Cpu(f"{AVX2}-avx512-avx512_skylake", "SkylakeX"),
}


@dataclass(frozen=True)
class Options:
    workloads: list[str]
    bin: Path
    threads: int
    rounds: int
    cpu: str | None
    same_only: bool
    auto: bool
    report: Path | None


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse() -> Options:
    parser = argparse.ArgumentParser(
        prog="bench/run",
        description="Times Weft against Halide, after installing and building what "
        "is missing.",
        epilog=" ".join(f"Group {g}: {', '.join(w)}." for g, w in GROUPS.items()),
        allow_abbrev=False,
    )
    add = parser.add_argument
    add(
        "workloads",
        nargs="*",
        metavar="WORKLOAD",
        help="a pipeline or a group; by default all",
    )
    add(
        "--bin",
        type=Path,
        metavar="DIR",
        help="use the weft-compile in DIR, and build nothing",
    )
    add(
        "--threads",
        type=positive,
        metavar="N",
        default=len(os.sched_getaffinity(0)),
        help="by default one for each processor",
    )
    add(
        "--rounds",
        type=positive,
        metavar="N",
        default=3,
        help="how often each side is timed, and `hand` compiled; by default 3",
    )
    add("--cpu", choices=CPUS, help="hold all code to this processor's instructions")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument(
        "--auto",
        action="store_true",
        help="compare Weft's `auto` with Halide's autoschedulers; "
        "the group unseen needs this",
    )
    mode.add_argument(
        "--same-only",
        action="store_true",
        help="compare the `hand` schedules only, which spares the autoschedulers",
    )
    add(
        "--report",
        type=Path,
        metavar="DIR",
        help="write benchmark.md and, without --auto, benchmark.svg into DIR",
    )
    given = parser.parse_intermixed_args()

    groups = [g for g in GROUPS if given.auto or g != "unseen"]
    names = [w for name in given.workloads or groups for w in GROUPS.get(name, [name])]
    for name in names:
        if name not in WORKLOADS:
            parser.error(f"no workload '{name}'; --help lists them")
        if name in UNSEEN and not given.auto:
            parser.error(f"'{name}' has no `hand` schedule; add --auto")
    if given.bin and not shutil.which(given.bin.absolute() / "weft-compile"):
        parser.error(f"no weft-compile in '{given.bin}'")
    if given.report:
        try:
            given.report.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            parser.error(f"cannot make the folder '{given.report}': {error.strerror}")
    given.workloads = list(dict.fromkeys(names))
    given.bin = (given.bin or ROOT / "build" / "bin").absolute()
    return Options(**vars(given))


if __name__ == "__main__":
    parse()
