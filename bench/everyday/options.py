"""The command line. It needs no packages, so bench/jobs checks it before installing."""

import argparse
from dataclasses import dataclass
from pathlib import Path

from harness.options import ROOT, positive

from . import filters, geometry, measures, rivals

JOBS = {job.__name__: job for job in (*filters.JOBS, *geometry.JOBS, *measures.JOBS)}
RIVALS = {job.__name__: job for job in rivals.JOBS}


@dataclass(frozen=True)
class Options:
    jobs: list[str]
    bin: Path
    variants: int
    random: int
    rivals: bool


def parse() -> Options:
    parser = argparse.ArgumentParser(
        prog="bench/jobs",
        description="Times `auto` on everyday jobs: against `none`, against the best "
        "of its variants, and against this machine's limit.",
        epilog=f"Jobs: {', '.join(JOBS)}. With --rivals: {', '.join(RIVALS)}.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("jobs", nargs="*", metavar="JOB", help="by default all")
    add("--bin", type=Path, metavar="DIR", help="use the tools in DIR; build nothing")
    add(
        "--variants",
        type=positive,
        metavar="N",
        default=12,
        help="how many schedules are timed for each job; by default 12",
    )
    add(
        "--random",
        type=positive,
        metavar="N",
        default=0,
        help="time N pipelines from the fuzzer instead of all jobs",
    )
    add(
        "--rivals", action="store_true", help="time other jobs against OpenCV and SciPy"
    )
    given = parser.parse_intermixed_args()
    known = RIVALS if given.rivals else JOBS
    for name in given.jobs:
        if name not in known:
            parser.error(f"no job '{name}'; --help lists them")
    given.jobs = given.jobs or ([] if given.random else list(known))
    given.bin = (given.bin or ROOT / "build" / "bin").absolute()
    return Options(**vars(given))


if __name__ == "__main__":
    parse()
