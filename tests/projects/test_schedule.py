import threading

import pytest

from sparkdq.cancellation import CANCELLED, raise_if_cancelled
from sparkdq.projects.schedule import BUDGET, Demand, side_by_side


def together(demands, threads):
    """For each name, those that ran at some time beside it. Each waits a moment for company."""
    running, seen, changed = set(), {name: set() for name in demands}, threading.Condition()

    def work(name):
        with changed:
            running.add(name)
            for each in running:
                seen[each].add(frozenset(running))
            changed.notify_all()
            changed.wait_for(lambda: len(running) > threads, 0.05)
            running.remove(name)

    side_by_side(demands, work, threads, lambda _: None)
    return {name: max(map(len, groups)) for name, groups in seen.items()}


def test_tables_run_side_by_side():
    meeting = threading.Barrier(3, timeout=30)
    ended = side_by_side(dict.fromkeys("abc", Demand(1)), lambda _: meeting.wait(), 3, lambda _: None)
    assert sorted(ended.values()) == [0, 1, 2]


def test_no_more_run_at_once_than_the_threads_and_the_budget_allow():
    assert max(together(dict.fromkeys("abcdef", Demand(1)), 2).values()) <= 2
    assert max(together(dict.fromkeys("abcdef", Demand(BUDGET / 2)), 4).values()) <= 2
    assert together({"a": Demand(1), "large": Demand(BUDGET + 1), "b": Demand(1)}, 4)["large"] == 1


def test_an_interrupt_stops_the_running_tables_and_starts_no_more():
    started, stopped = [], []

    def work(name):
        started.append(name)
        if name == "slow":
            CANCELLED.get().wait(30)
            try:
                raise_if_cancelled()
            except KeyboardInterrupt:
                stopped.append(name)

    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        side_by_side(dict.fromkeys(["slow", "quick", "later"], Demand(1)), work, 2, interrupt)
    assert (sorted(started), stopped) == (["quick", "slow"], ["slow"])
