"""Runs every test on Spark 4, then those that use Spark on Spark 3.5. Other arguments go to pytest."""

import os
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path

from browser import provide_chromium
from environments import ROOT, environment, uv
from java import java_home

# Each Spark version's dependency groups, the Javas that it runs on, and the marker that selects its tests.
SPARKS = {
    "4": (["spark4", "lint"], ["17", "21", "25"], None),
    "3.5": (["spark35"], ["17", "21"], "spark"),
}
NO_TESTS_SELECTED = 5


def run_pytest(spark, markers, arguments):
    groups, javas, own_marker = SPARKS[spark]
    programs = environment(groups[0], "test", *groups)
    home = java_home(javas)
    if not own_marker:
        provide_chromium(programs / "python")
    variables = dict(os.environ, JAVA_HOME=str(home), PYSPARK_PYTHON=str(programs / "python"))
    variables["PATH"] = os.pathsep.join([str(programs), str(Path(uv()).parent), os.environ.get("PATH", "")])
    # This would replace the environment's Spark with the machine's.
    variables.pop("SPARK_HOME", None)
    # Many tests start a process, which would compile the package anew.
    variables.pop("PYTHONDONTWRITEBYTECODE", None)
    selection = " and ".join(f"({marker})" for marker in (own_marker, markers) if marker)
    print(f"== Spark {spark}, with the Java in {home}", flush=True)
    command = [programs / "python", "-m", "pytest", "-m", selection, *arguments]
    return subprocess.call(command, cwd=ROOT, env=variables)


def main():
    parser = ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--spark", choices=SPARKS, help="run on this version only")
    parser.add_argument("-m", dest="markers", help="run only the tests that match this marker expression")
    options, arguments = parser.parse_known_args()
    sparks = [options.spark] if options.spark else SPARKS
    statuses = [run_pytest(spark, options.markers, arguments) for spark in sparks]
    if (arguments or options.markers) and statuses == [0, NO_TESTS_SELECTED]:
        return 0  # The user chose tests that do not use Spark.
    return next(filter(None, statuses), 0)


if __name__ == "__main__":
    sys.exit(main())
