"""Prints tables in Markdown."""

from . import on_dask, on_file
from .options import PARTS, parse


def main() -> None:
    options = parse()
    parts = options.parts or PARTS
    if "file" in parts:
        on_file.report(options.gigabytes)
    if "dask" in parts:
        on_dask.report_chain()
    if "tasks" in parts:
        on_dask.report_tasks()


if __name__ == "__main__":
    main()
