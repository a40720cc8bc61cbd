"""Real processes, killed or racing. `SPARKDQ_LONG=1` kills each kind of load at 20 moments, and races ten times."""

import os
import signal
import sys

import pytest

from tests.loads.lakes import KINDS, deliver, suite
from tests.loads.processes import FORKS, TOLD_TO_RUN_AGAIN, ended, load_until, race, start

IS_LONG = bool(os.environ.get("SPARKDQ_LONG"))
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it has no SIGKILL, and locks no folder")


def appending(lake):
    lake.load(deliver(1, {1: 5}))
    return {"data": deliver(2, {1: 5, 2: 5, 3: -1})}, ([1, 2], [1, 3])


def replacing_a_held_day(lake):
    lake.load(deliver(1, {1: 5}))
    lake.load(deliver(2, {2: 5, 7: 5, 8: -1}))
    lake.load(deliver(2, {2: -1, 9: -1}), suite(tolerance=0), only_if_open=True, overwrite_partitions=True)
    data = deliver(2, {1: 5, 2: 5, 3: -1})
    return {"data": data, "only_if_open": True, "overwrite_partitions": True}, ([1, 2], [1, 3])


def creating(_):
    return {"data": deliver(1, {1: 5, 2: -1})}, ([1], [2])


@pytest.mark.parametrize("prepare", [appending, replacing_a_held_day, creating] if IS_LONG else [appending])
@pytest.mark.parametrize("kind", KINDS)
def test_a_killed_load_that_is_run_again_leaves_each_row_once(lake_of, kind, prepare):
    def run(step):
        lake, counts = lake_of(kind, f"step-{step}"), FORKS.Array("i", 2, lock=False)
        keywords, ids = prepare(lake)
        status = ended(start(load_until, step, {"checks": suite(), **lake.outputs, **keywords}, counts))
        assert status == (-signal.SIGKILL if step else 0)
        left = lake.ids
        lake.load(**keywords)
        assert lake.ids == ids, f"killed at step {step}"
        return counts, str(left)

    (publishing, last), _ = run(0)
    # Little shows before the load publishes, so most moments come after that.
    moments = [publishing * n // 6 + 1 for n in range(6)] + [
        publishing + (last - publishing) * n // 14 for n in range(14)
    ]
    left = {run(step)[1] for step in (moments if IS_LONG else moments[9:14:4])}
    assert not IS_LONG or len(left) >= 3, "some kills come before the outputs, some between them, and some after"


@pytest.mark.parametrize("round", range(10 if IS_LONG else 1))
def test_of_two_racing_loads_with_one_new_key_one_lands(lake, round):
    if round % 2 == 0:
        lake.load(deliver(3, {9: 5}))
    (there, _), barrier = lake.ids, FORKS.Barrier(2)
    days = [deliver(1, {0: 5, 1: 5, 11: -1}), deliver(2, {0: 5, 2: 5, 12: -1})]
    racers = [start(race, barrier, {"data": day, "checks": suite(), **lake.outputs}) for day in days]
    statuses = [*map(ended, racers)]
    assert sorted(statuses) == [0, TOLD_TO_RUN_AGAIN]
    winner = statuses.index(0)
    assert lake.ids == ([0, 1 + winner, *there], [11 + winner])
    lake.load(days[1 - winner])
    assert lake.ids == ([0, 1, 2, *there], [0, 11, 12])
