"""Runs every test on Spark 4, and those that use Spark on Spark 3.5 too. Other arguments go to pytest."""

import os
import subprocess
import sys
from argparse import ArgumentParser
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryFile

from azurite import provide_azurite
from browser import provide_chromium
from environments import ROOT, environment, uv
from java import java_home

# Each Spark version's dependency groups, the Javas that it runs on, and the marker that selects its tests.
SPARKS = {
    "4": (["spark4", "integrations", "lint"], ["17", "21", "25"], None),
    "3.5": (["spark35"], ["17", "21"], "spark"),
}
# The Spark Connect clients that the tests run against Spark 4's server, with their dependency groups.
CLIENTS = {"client4": ["client4"], "client40": ["client40"], "client35": ["spark35", "grpc"]}
NO_TESTS_SELECTED = 5
PARTS = 8  # Of the tests that use no Spark.


def prepare(spark):
    """A function that runs pytest on this version."""
    groups, javas, own_marker = SPARKS[spark]
    programs = environment(groups[0], "test", *groups)
    home = java_home(javas)
    if not own_marker:
        provide_chromium(programs / "python")
        for name, own_groups in CLIENTS.items():
            environment(name, *own_groups)
    variables = dict(os.environ, JAVA_HOME=str(home), PYSPARK_PYTHON=str(programs / "python"))
    tools = [programs, Path(uv()).parent, provide_azurite()]
    variables["PATH"] = os.pathsep.join([*map(str, tools), os.environ.get("PATH", "")])
    # This would replace the environment's Spark with the machine's.
    variables.pop("SPARK_HOME", None)
    # Many tests start a process, which would compile the package anew.
    variables.pop("PYTHONDONTWRITEBYTECODE", None)

    def run(markers, arguments=(), output=sys.stdout):
        selection = " and ".join(f"({marker})" for marker in (own_marker, markers) if marker)
        print(f"== Spark {spark}, {selection or 'every test'}, with the Java in {home}", file=output, flush=True)
        command = [programs / "python", "-m", "pytest", "-m", selection, *arguments]
        return subprocess.call(command, cwd=ROOT, env=variables, stdout=output)

    return run


def run_everything():
    """Two runs at a time, as a test mostly keeps one core busy. The long ones start first, to end with the rest."""
    new, old = prepare("4"), prepare("3.5")
    folders = sorted({Path(*each.relative_to(ROOT).parts[:2]) for each in (ROOT / "tests").rglob("test_*.py")})
    parts = [folders[start::PARTS] for start in range(PARTS)]

    def logged(run, markers, arguments=()):
        with TemporaryFile("a+") as log:
            status = run(markers, arguments, output=log)
            log.seek(0)
            print(log.read(), flush=True)
        return status

    with ThreadPoolExecutor(2) as pool:
        runs = [(new, "spark"), (old, None), *((new, "not spark", part) for part in parts)]
        return list(pool.map(lambda run: logged(*run), runs))


def main():
    parser = ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--spark", choices=SPARKS, help="run on this version only")
    parser.add_argument("-m", dest="markers", help="run only the tests that match this marker expression")
    options, arguments = parser.parse_known_args()
    if options.spark or options.markers or arguments:
        sparks = [options.spark] if options.spark else SPARKS
        statuses = [prepare(spark)(options.markers, arguments) for spark in sparks]
    else:
        statuses = run_everything()
    if statuses == [0, NO_TESTS_SELECTED]:
        return 0  # The user chose tests that do not use Spark.
    return next(filter(None, statuses), 0)


if __name__ == "__main__":
    sys.exit(main())
