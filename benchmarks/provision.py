"""Makes the peers' environments and the TPC-H data, once."""

import shutil
import subprocess
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path

import polars as pl

ROOT = Path(__file__).parent.parent
HOME = ROOT / ".tools" / "benchmarks"
# Each peer's pinned package, and the engines that it needs at our versions.
PEERS = {
    "sparkdq": ("sparkdq==0.12.1", "pyspark"),
    "cuallee": ("cuallee==0.15.4", "pyspark"),
    "dataframely": ("dataframely==3.1.2",),
    "datacompy": ("datacompy==1.1.0",),
    "eliza-dq": ("eliza-dq==0.2.1",),
    "kontra": ("kontra==0.14.2",),  # 0.15 pins an older Polars.
    "soda": ("soda-core-postgres==3.5.6",),  # Version 4 is not under the Apache licence.
    "soda-duckdb": ("soda-core-duckdb==3.5.6", "duckdb"),  # It pins DuckDB 1.0, and is given ours.
    "dbt": ("dbt-duckdb==1.12.0 dbt-core==1.11.17", "duckdb"),  # dbt Core 1.12 downloads a program as it installs.
    "gx": ("great_expectations==1.25.0", "pyarrow", "sqlalchemy"),
    "gx-0.18": ("great_expectations==0.18.22", "sqlalchemy"),
    "duckdb": ("duckdb==2.0.1",),
}
OWN_POLARS = {"datacompy": "1.44.2"}  # It does not run on Polars 2.
GENERATOR = "tpchgen-cli==4.0.0"


def uv(*arguments: str | Path) -> None:
    subprocess.run(["uv", "--quiet", *arguments], check=True)


@cache
def peer_python(peer: str) -> Path:
    """The Python of a peer's own environment. All have Polars and PyYAML, which the worker imports."""
    folder = HOME / "peers" / peer
    python = folder / "bin" / "python"
    if not python.exists():
        uv("venv", "--python", sys.executable, folder)
    package, *engines = PEERS[peer]
    shared = [f"{name}=={version(name)}" for name in (*engines, "pyyaml")]
    shared.append(f"polars=={OWN_POLARS.get(peer) or version('polars')}")
    overrides = folder / "overrides.txt"
    overrides.write_text("\n".join(shared))
    uv("pip", "install", "--compile-bytecode", "--python", python, "--overrides", overrides, *package.split(), *shared)
    return python


def tpch(scale: float) -> Path:
    folder = HOME / f"tpch-{scale:g}"
    if not folder.exists():
        unfinished = HOME / "unfinished"
        shutil.rmtree(unfinished, ignore_errors=True)
        options = [f"--scale-factor={scale:g}", "--tables=lineitem,orders", "--parts=4"]
        uv("tool", "run", GENERATOR, "parquet", *options, "--output-dir", unfinished)
        unfinished.rename(folder)
    return folder


def first_rows(scale: float, rows: int) -> Path:
    """A folder like `tpch`'s, with only the first rows of each table."""
    folder = HOME / f"tpch-{scale:g}-first-{rows}"
    for table in ("lineitem", "orders"):
        head = pl.scan_parquet(tpch(scale) / table / "*.parquet").head(rows)
        head.sink_parquet(folder / table / "rows.parquet", mkdir=True)
    return folder


def lineitem_duckdb(scale: float) -> Path:
    import duckdb  # Most peers' environments lack it.

    path, unfinished = HOME / f"lineitem-{scale:g}.duckdb", HOME / "unfinished.duckdb"
    if not path.exists():
        rows = tpch(scale) / "lineitem" / "*.parquet"
        with duckdb.connect(unfinished) as database:
            database.execute("SET enable_progress_bar = false")
            database.execute("CREATE OR REPLACE TABLE lineitem AS FROM read_parquet(?)", [str(rows)])
        unfinished.rename(path)
    return path


def lineitem_csv(scale: float) -> Path:
    path = HOME / f"lineitem-{scale:g}.csv"
    if not path.exists():
        pl.scan_parquet(tpch(scale) / "lineitem" / "*.parquet").sink_csv(HOME / "unfinished.csv")
        (HOME / "unfinished.csv").rename(path)
    return path
