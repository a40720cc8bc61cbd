"""Loads in processes of their own, forked from one that has only imported the libraries."""

import multiprocessing
import os
import signal
import sys

import sparkdq
from sparkdq.exceptions import DataAccessError
from sparkdq.io.outputs.draft import Draft

FORKS = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")
FORKS.set_forkserver_preload(
    [
        *(__name__, "sparkdq.engine.writing", "sparkdq.io.text.delimited", "sparkdq.io.delta", "deltalake"),
        *("sparkdq.io.outputs.iceberg", "pyiceberg.catalog.sql", "pytest", "pandas", "pyarrow.dataset"),
    ]
)
TOLD_TO_RUN_AGAIN = 3
_WATCHED = ("sparkdq/engine/", "sparkdq/io/outputs/", "deltalake/", "pyiceberg/catalog/")


def start(work, *arguments):
    process = FORKS.Process(target=_in_environment, args=(dict(os.environ), work, *arguments))
    process.start()
    return process


def ended(process):
    process.join(120)
    process.kill()
    return process.exitcode


def _in_environment(environment, work, *arguments):
    os.environ.update(environment)
    work(*arguments)


def load_until(step, keywords, counts):
    """Load, and die by SIGKILL at that call or return. `counts` gets the step that begins to publish, and the last."""
    steps = 0

    def count(frame, event, _):
        nonlocal steps
        if event in ("call", "return") and any(each in frame.f_code.co_filename for each in _WATCHED):
            steps += 1
            if steps == step:
                os.kill(os.getpid(), signal.SIGKILL)
            if frame.f_code is Draft.publish.__code__ and not counts[0]:
                counts[0] = steps

    sys.setprofile(count)
    sparkdq.load(**keywords)
    counts[1] = steps


def race(barrier, keywords):
    """Load, and publish at the same moment as the other process."""
    publish = Draft.publish

    def together(draft):
        Draft.publish = publish
        barrier.wait(100)
        return publish(draft)

    Draft.publish = together
    try:
        sparkdq.load(**keywords)
    except DataAccessError as error:
        if "Run again" not in str(error):
            raise
        sys.exit(TOLD_TO_RUN_AGAIN)
