"""Checks and times Weft's kernels on the first GPU. bench/gpu/bundle builds them."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks import run_benchmarks
from device import FOLDER, CheckError, Driver
from errors import check_errors
from programs import check_programs
from workloads import WORKLOADS


def main() -> None:
    if not FOLDER.exists():
        with tempfile.TemporaryDirectory(dir=FOLDER.parent) as scratch:
            shutil.unpack_archive(FOLDER.with_suffix(".tar.gz"), Path(scratch, "data"))
            Path(scratch, "data").rename(FOLDER)
    works = [work for work in WORKLOADS if (FOLDER / work.name).exists()]
    parts = ["errors", "programs", *(work.name for work in works)]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of: {', '.join(parts)}")
    chosen = parser.parse_args().parts or parts
    if unknown := set(chosen) - set(parts):
        parser.error(f"no part {min(unknown)}; name any of {', '.join(parts)}")
    try:
        driver = Driver()
    except (OSError, CheckError) as error:
        sys.exit(f"error: NVIDIA's driver cannot be loaded: {error}")

    report, failures = [f"# {driver.name}"], 0
    try:
        if "errors" in chosen:
            report += ["", "## Errors", ""]
            failures += check_errors(driver, report)
        if "programs" in chosen:
            report += ["", "## Programs", ""]
            failures += check_programs(driver, report)
        if works := [work for work in works if work.name in chosen]:
            report += ["", "## Speed", ""]
            failures += run_benchmarks(driver, works, report)
        report += ["", f"{failures} failed"]
    finally:
        print(*report, sep="\n")
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
