"""Real processes, really killed, and really out of room."""

import resource
import subprocess
import sys
import time

import polars as pl
import pytest

ROWS = 400_000
SUITE = "- {check: sql-check, check-id: odd, condition: n % 2 = 1}"
COMMAND = [sys.executable, "-m", "sparkdq", "check", "checks.yml", "in.parquet", "--overwrite"]
OUTPUTS = ["--passed", "passed", "--failed", "failed.csv"]


@pytest.fixture
def folder(tmp_path):
    """It holds an input, and the outputs of an earlier run, which have one row each."""
    rows = pl.select(n=pl.int_range(ROWS), text=pl.int_range(ROWS).hash().cast(pl.String))
    rows.write_parquet(tmp_path / "in.parquet")
    (tmp_path / "checks.yml").write_text(SUITE)
    pl.LazyFrame({"n": [1]}).sink_parquet(tmp_path / "passed/earlier.parquet", mkdir=True)
    (tmp_path / "failed.csv").write_text("n\n0\n")
    return tmp_path


def saved(folder):
    return pl.read_parquet(folder / "passed")["n"], pl.read_csv(folder / "failed.csv")["n"]


def start_writing(folder):
    drafts = len(list(folder.glob(".sparkdq-*")))
    process = subprocess.Popen([*COMMAND, *OUTPUTS], cwd=folder, stdout=subprocess.DEVNULL)
    while len(list(folder.glob(".sparkdq-*"))) == drafts and process.poll() is None:
        time.sleep(0.001)
    return process


def test_a_killed_run_leaves_each_output_whole(folder):
    with start_writing(folder) as process:
        start = time.monotonic()
        while list(folder.glob(".sparkdq-*")):
            time.sleep(0.001)
        duration = time.monotonic() - start
    assert process.returncode == 1  # A closed gate still writes both.
    assert pl.concat(saved(folder)).sort().to_list() == list(range(ROWS))

    for moment in range(20):
        with start_writing(folder) as process:
            time.sleep(duration * moment / 19)
            process.kill()
        assert [len(each) for each in saved(folder)] == [ROWS // 2] * 2
    assert list(folder.glob(".sparkdq-*")), "no run was killed in the midst of its write"


def test_a_write_that_finds_no_room_leaves_the_earlier_outputs(folder):
    def allow_small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4_000_000, 4_000_000))

    run = subprocess.run([*COMMAND, *OUTPUTS], cwd=folder, capture_output=True, text=True, preexec_fn=allow_small_files)
    assert (run.returncode, run.stderr) == (
        2,
        "No rows were saved: passed and failed.csv: cannot write it: file too large.\n",
    )
    assert [each.to_list() for each in saved(folder)] == [[1], [0]]
    assert not list(folder.glob(".*"))
