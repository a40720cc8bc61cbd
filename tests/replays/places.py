"""The kinds of quarantine, and what the tests of replays read from them."""

import os
import signal
import sys

import sparkdq
from sparkdq.io import open_source
from sparkdq.io.quarantines.journal import Journal

QUARANTINES = ["held", "held.parquet", "held.csv", "held.delta", "iceberg://lake/db.held"]


def at_least(bound, check_id="n"):
    return {"check": "sql-check", "check-id": check_id, "condition": f"n >= {bound}"}


def rows_of(place):
    return open_source(place).frame.collect().drop("_dq_input_file", strict=False)


def ids(place):
    return sorted(map(int, rows_of(place)["id"]))


def replay_until(step, steps, folder, held, clean):
    """Replay, and die by SIGKILL at that step. Steps are the calls and returns that write, from the journal's on."""
    count, watched = 0, ("sparkdq/io/quarantines/", "sparkdq/io/outputs/draft", "sparkdq/io/outputs/renaming")

    def profile(frame, event, _):
        nonlocal count
        has_begun = count or frame.f_code is Journal.begin.__code__
        if has_begun and any(each in frame.f_code.co_filename for each in watched):
            count += 1
            if count == step:
                os.kill(os.getpid(), signal.SIGKILL)

    os.chdir(folder)
    sys.setprofile(profile)
    sparkdq.replay(held, [at_least(5)], passed=clean)
    steps.value = count
