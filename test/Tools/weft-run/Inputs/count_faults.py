"""count_faults.py LIMIT COMMAND...: fails if the command has more page faults."""

import os
import resource
import subprocess
import sys

# As in a process whose allocator gives large blocks back at once.
environment = os.environ | {"MALLOC_MMAP_THRESHOLD_": "1000000"}
subprocess.run(sys.argv[2:], check=True, env=environment)
faults = resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt
sys.exit(faults > int(sys.argv[1]) and f"{faults} page faults")
