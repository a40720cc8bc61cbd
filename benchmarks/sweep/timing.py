"""Time a run, on the wall's clock or the processor's."""

import gc
import resource
import time
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median

from benchmarks.first_use import forget_checks

_LONG, _LONG_ON_SPARK = 10, 60  # Seconds, past which a warm-up makes no difference.
_ENOUGH = 0.5


def cpu_time() -> float:
    """Of this process and of the commands that it has run. Spark's JVM is not among them."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


CLOCKS = {"wall": time.perf_counter, "cpu": cpu_time}


@dataclass(frozen=True)
class Timer:
    clock: str
    repeats: int

    def once(self, run: Callable[[], object], first_use: bool = True) -> float:
        if first_use:
            forget_checks()
        else:
            gc.collect()
        start = CLOCKS[self.clock]()
        run()
        return CLOCKS[self.clock]() - start

    def typical(self, timed_run: Callable[[], float], on_spark: bool = False) -> float:
        """The median after a warm-up. A long run is made only once, and repeats stop when they add up to enough."""
        if (first := timed_run()) > (_LONG_ON_SPARK if on_spark else _LONG):
            return first
        times = [timed_run()]
        while len(times) < self.repeats and (on_spark or sum(times) < _ENOUGH):
            times.append(timed_run())
        return median(times)
