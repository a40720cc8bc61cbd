"""Makes the peers' environment and the TPC-H data, once."""

import shutil
import subprocess
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path

import polars as pl

ROOT = Path(__file__).parent.parent
HOME = ROOT / ".tools" / "benchmarks"
PEERS = ["sparkdq==0.12.1", "dataframely==3.1.2"]
GENERATOR = "tpchgen-cli==4.0.0"


def uv(*arguments: str | Path) -> None:
    subprocess.run(["uv", "--quiet", *arguments], check=True)


@cache
def peers_python() -> Path:
    """SparkDQ has our import name, so peers get their own environment, with our engines' versions."""
    python = HOME / "peers" / "bin" / "python"
    if not python.exists():
        uv("venv", "--python", sys.executable, HOME / "peers")
    shared = [f"{name}=={version(name)}" for name in ("pyspark", "polars", "pyyaml")]
    uv("pip", "install", "--python", python, *PEERS, *shared)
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


def lineitem_csv(scale: float) -> Path:
    path = HOME / f"lineitem-{scale:g}.csv"
    if not path.exists():
        pl.scan_parquet(tpch(scale) / "lineitem" / "*.parquet").sink_csv(HOME / "unfinished.csv")
        (HOME / "unfinished.csv").rename(path)
    return path
