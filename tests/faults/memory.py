"""Measure a command's memory."""

import json
import os
import subprocess
import sys
from pathlib import Path

# A process inherits its parent's peak, so a small one stands between pytest and the command.
MEASURE = """
import os, subprocess, sys
command = subprocess.Popen([sys.executable, "-m", "sparkdq", *sys.argv[1:]], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(command.pid, 0)
print(os.waitstatus_to_exitcode(status), usage.ru_maxrss // (2**20 if sys.platform == "darwin" else 2**10))
"""


def measured(*arguments):
    """The exit status, the JSON report and the peak memory in MB of a command on two threads."""
    command = [sys.executable, "-c", MEASURE, *arguments, "--report", "report.json"]
    status, peak = map(int, subprocess.check_output(command, env=os.environ | {"POLARS_MAX_THREADS": "2"}).split())
    return status, json.loads(Path("report.json").read_text("utf-8")), peak
