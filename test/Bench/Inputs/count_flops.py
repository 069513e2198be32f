"""Prints the flops that the benchmark counts for each of its main pipelines."""

from harness.work import flops
from harness.workloads import MAIN

for name, define in MAIN.items():
    print(name, flops(define()))
