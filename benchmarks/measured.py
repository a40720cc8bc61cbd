"""Runs a command, and writes its seconds and peak megabytes to a file: `python measured.py FILE COMMAND...`.

A process starts with its parent's peak memory, so the parent has to be as small as this one.
"""

import os
import sys
import time

if __name__ == "__main__":
    start = time.perf_counter()
    _, _, usage = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ), 0)
    seconds = time.perf_counter() - start
    with open(sys.argv[1], "w") as figures:  # noqa: PTH123
        print(seconds, usage.ru_maxrss / 1024, file=figures)
