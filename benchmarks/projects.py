"""Time `sparkdq run` on 200 small tables against one, as whole commands with a history and a site.

python -m benchmarks.projects [--format csv|parquet] [--nights 30] [--repeats 5] [--keep FOLDER]
"""

import argparse
import datetime as dt
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
import polars as pl

import sparkdq

ROWS, START = 1_000, dt.datetime(2024, 1, 1, 2)
SUITE = """\
key: id
rows: [{{min: 1}}, anomaly]
columns:
  id: [required, unique]
  parent_{n}: {{references: t0.id}}
  amount_{n}: [required, {{min: 0, max: {most}}}]
  status: {{in: [new, paid, sent]}}
  code: {{matches: '[A-Z]{{2}}[0-9]+'}}
"""


def write_project(folder: Path, tables: int, format: str, nights: int) -> None:
    """Each table has columns and limits of its own, and every twentieth has a bad row."""
    (folder / "suites").mkdir(parents=True)
    draw, lines = np.random.default_rng(0), ["history: history", "tables:"]
    for n in range(tables):
        amounts = draw.integers(0, 1_000, ROWS)
        amounts[0] = -1 if n % 20 == 0 else 0
        rows = pl.DataFrame(
            {
                "id": np.arange(ROWS),
                f"parent_{n}": draw.integers(0, ROWS, ROWS),
                f"amount_{n}": amounts,
                "status": draw.choice(["new", "paid", "sent"], ROWS),
                "code": [f"AB{each}" for each in draw.integers(0, 9_999, ROWS)],
            }
        )
        getattr(rows, f"write_{format}")(folder / f"t{n}.{format}")
        (folder / f"suites/t{n}.yml").write_text(SUITE.format(n=n, most=1_000 + n))
        lines.append(f"  t{n}: {{path: t{n}.{format}, owner: team-{n % 7}, suite: suites/t{n}.yml}}")
    (folder / "sparkdq.yml").write_text("\n".join(lines))
    for night in range(nights):
        sparkdq.run(folder, now=START + dt.timedelta(days=night), samples=0)


def seconds(folder: Path, nights: int) -> float:
    shutil.rmtree(folder / "site", ignore_errors=True)
    now = (START + dt.timedelta(days=nights)).isoformat()
    command = [sys.executable, "-m", "sparkdq", "run", "--now", now, "--report", "site"]
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode != 1 or "error" in done.stdout:
        raise SystemExit(done.stdout + done.stderr)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--format", choices=["csv", "parquet"], default="parquet")
    parser.add_argument("--nights", type=int, default=30)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--keep", type=Path, help="keep the projects here, and use those that are there")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folders = {
            size: (options.keep or Path(scratch)) / f"{options.format}-{options.nights}-{size}" for size in (1, 200)
        }
        for size, folder in folders.items():
            if not folder.exists():
                write_project(folder, size, options.format, options.nights)
        times = [[seconds(folder, options.nights) for folder in folders.values()] for _ in range(options.repeats)]
    one, many = map(median, zip(*times, strict=True))
    print(f"1 table: {one:.2f} s. 200 tables: {many:.2f} s, which is {many / one:.1f}x.")


if __name__ == "__main__":
    main()
