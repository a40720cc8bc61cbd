"""Checks the flights in `examples/flights`, with no Spark or Java. Arguments go to `sparkdq check`."""

import os
import subprocess
import sys

from environments import ROOT, environment

if __name__ == "__main__":
    folder = ROOT / "examples" / "flights"
    suite, data = (os.path.relpath(folder / name) for name in ("checks.yml", "flights.csv"))
    sys.exit(subprocess.call([environment("example") / "sparkdq", "check", suite, data, *sys.argv[1:]]))
