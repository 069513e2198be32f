"""Runs work in other processes, and turns their failures into one exception."""

import multiprocessing
import os
import shutil
import signal
import subprocess
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from pathlib import Path
from typing import Any, TypeVar

TIME_LIMIT_SECONDS = 600

Result = TypeVar("Result")


class Failure(Exception):
    """Something could not be built, or crashed, or gave a wrong result."""


def run(*command: str | Path) -> str:
    try:
        done = subprocess.run(
            command,
            capture_output=True,
            text=True,
            check=False,
            timeout=TIME_LIMIT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Failure(error) from error
    if done.returncode != 0:
        name = Path(command[0]).name
        raise Failure(f"{name} ended with status {done.returncode}\n{done.stderr}")
    return done.stdout


def run_c_compiler(*arguments: str | Path) -> None:
    run(os.environ.get("CC") or shutil.which("cc") or "clang", *arguments)


def call_with_time_limit(function: Callable[..., Result], *arguments: Any) -> Result:
    signal.alarm(TIME_LIMIT_SECONDS)
    try:
        return function(*arguments)
    except Exception as error:  # Halide's exceptions cannot be sent to the parent.
        raise Failure(str(error)) from error


def isolated(function: Callable[..., Result], *arguments: Any) -> Result:
    """Calls a function in a new interpreter, so that no thread pool outlives it."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        try:
            return pool.submit(call_with_time_limit, function, *arguments).result()
        except BrokenProcessPool as error:
            raise Failure(f"crashed, or took over {TIME_LIMIT_SECONDS} s") from error
