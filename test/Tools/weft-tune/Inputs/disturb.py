"""Runs weft-tune on a terminal, and signals the processes of its candidates."""

import json
import os
import pty
import re
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

graph = sys.argv[1]
command = ["weft-tune", graph, "--threads", "1", "-o", "tuned.mlir", "--seconds"]
reader, terminal = pty.openpty()
tuner = subprocess.Popen([*command, "1000"], stderr=terminal)
screen = ""


def wait_until(condition, action=None):
    global screen
    deadline = time.monotonic() + 300
    while not condition() and time.monotonic() < deadline and tuner.poll() is None:
        if action:
            action()
        if select.select([reader], [], [], 0.01)[0]:
            screen += os.read(reader, 4096).decode()
    return bool(condition())


def signal_candidates(number):
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            if int(stat.read_text().rpartition(")")[2].split()[1]) == tuner.pid:
                os.kill(int(stat.parent.name), number)
        except OSError:
            pass  # It has ended meanwhile.


def tried():
    return set(json.loads(Path("tuned.mlir.tuning").read_text())["tried"])


try:
    wait_until(Path("tuned.mlir").exists)
    bar = re.compile(r"\[#*-+\] \d+:\d\d left, \d+ tried, best")
    print("a progress bar:", wait_until(lambda: bar.search(screen)))
    for name, number, words in [
        ("crash", signal.SIGKILL, "skipped a schedule that crashed"),
        ("hang", signal.SIGSTOP, "skipped a schedule that took too long"),
    ]:
        skipped = wait_until(
            lambda words=words: words in screen,
            lambda number=number: signal_candidates(number),
        )
        print(f"a {name} was skipped:", skipped)
finally:
    tuner.kill()
    tuner.wait()

compiler = ["weft-compile", graph, "tuned.mlir", "--schedule", "tuned", "-o", "x.o"]
print("the schedule compiles:", subprocess.call(compiler) == 0)
before = tried()
subprocess.run([*command, "1"], check=True, stdout=subprocess.DEVNULL)
print("the earlier tries are kept:", len(before) > 1 and before <= tried())
