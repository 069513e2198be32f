"""Runs a command that prints much, and holds it up for a while by not reading.

Prints what it wrote to its standard error, a `terminal` or a `pipe`, with a line
for each return of the cursor.
"""

import os
import pty
import subprocess
import sys
import threading
import time

kind, *command = sys.argv[1:]
ours, theirs = pty.openpty() if kind == "terminal" else os.pipe()
with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=theirs) as child:
    os.close(theirs)
    assert child.stdout
    child.stdout.readline()
    time.sleep(0.7)
    threading.Thread(target=child.stdout.read).start()
    text = b""
    try:
        while chunk := os.read(ours, 4096):
            text += chunk
    except OSError:  # That is how a terminal ends.
        pass
for line in text.decode().replace("\r\n", "\n").split("\r"):
    print(f"<{line}>")
print("status", child.returncode)
