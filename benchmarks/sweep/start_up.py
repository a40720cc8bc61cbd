"""What a small job costs: in a warm process, and on the command line."""

import json
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import sparkdq
from benchmarks.sweep import tables
from benchmarks.sweep.interfaces import SPARKDQ, execute
from benchmarks.sweep.timing import Timer

_TURNS = 9
_BASELINE = '`python -c "import polars"`'


def start_up(timer: Timer) -> None:
    table = tables.first(1000)
    file, checks = table.data / "part.parquet", table.suites.rows
    frame = tables.scan(table.data).collect()

    def warm(data: object, count: int) -> Callable[[], object]:
        return lambda: sparkdq.validate(data, checks[:count]).report(samples=0)

    with TemporaryDirectory() as folder:
        suite = Path(folder) / "suite.yml"
        suite.write_text(json.dumps(checks, indent=1))
        jobs = {
            "warm, 1 check, in memory": (warm(frame, 1), "20 ms"),
            "warm, 20 checks, in memory": (warm(frame, 20), "20 ms"),
            "warm, 20 checks, Parquet": (warm(file, 20), "20 ms"),
            _BASELINE: (partial(execute, sys.executable, "-c", "import polars"), ""),
            "`sparkdq check`, 20 checks": (partial(execute, SPARKDQ, "check", suite, file), "3x"),
            "`sparkdq --help`": (partial(execute, SPARKDQ, "--help"), "1.5x"),
        }
        # They take turns. The first turn warms up, and compiles the bytecode.
        _, *turns = [{name: timer.once(run) for name, (run, _) in jobs.items()} for _ in range(1 + _TURNS)]
    times = {name: median(turn[name] for turn in turns) for name in jobs}
    print("\n### start-up\n\n| 1,000 rows | ms | over importing Polars | at most |\n|---|---:|---:|---:|")
    for name, (_, target) in jobs.items():
        print(f"| {name} | {times[name] * 1000:.1f} | {times[name] / times[_BASELINE]:.2f} | {target} |")
