"""Run tables side by side, within a bound on threads and on the data that is being read at once."""

from __future__ import annotations

import threading
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple, TypeVar

from sparkdq.cancellation import CANCELLED
from sparkdq.exceptions import InvalidCheckConfigurationError

Outcome = TypeVar("Outcome")

BUDGET = 256 * 2**20
"""The bytes of input that tables may have between them while they run side by side. A larger one runs alone."""


class Demand(NamedTuple):
    size: float
    """The bytes that it reads."""
    after: Collection[str] = ()
    """The tables that write what it reads."""


def side_by_side(
    demands: Mapping[str, Demand], work: Callable[[str], Outcome], threads: int, on_end: Callable[[Outcome], object]
) -> dict[str, Outcome]:
    """Do the work for each name. On an interrupt, no more begins, and the rest stops at its next query."""
    order, cancelled = _ordered(demands), threading.Event()
    waiting: list[str] = []
    running: dict[Future[Outcome], str] = {}
    outcomes: dict[str, Outcome] = {}

    def has_room(name: str) -> bool:
        return len(running) < threads and sum(demands[each].size for each in (name, *running.values())) <= BUDGET

    with ThreadPoolExecutor(threads, initializer=CANCELLED.set, initargs=(cancelled,)) as pool:
        try:
            while order.is_active():
                waiting += order.get_ready()
                while waiting and (not running or has_room(waiting[0])):
                    name = waiting.pop(0)
                    running[pool.submit(work, name)] = name
                # Under the handler that Polars installs, a signal does not end a wait that has no limit.
                for ended in wait(running, timeout=0.1, return_when=FIRST_COMPLETED).done:
                    name = running.pop(ended)
                    outcomes[name] = ended.result()
                    order.done(name)
                    on_end(outcomes[name])
        finally:
            cancelled.set()
    return {name: outcomes[name] for name in demands}


def _ordered(demands: Mapping[str, Demand]) -> TopologicalSorter[str]:
    order = TopologicalSorter(dict.fromkeys(demands, ()))
    for name, demand in demands.items():
        order.add(name, *demand.after)
    try:
        order.prepare()
    except CycleError as error:
        names = " and ".join(f'"{name}"' for name in error.args[1][1:])
        raise InvalidCheckConfigurationError(
            f"the tables {names} each read what another of them writes. Run them in separate commands."
        ) from None
    return order
