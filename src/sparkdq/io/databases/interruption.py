"""Let Ctrl-C cancel a statement."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import copy_context
from typing import TypeVar

from sparkdq.cancellation import raise_if_cancelled

Outcome = TypeVar("Outcome")


def interruptibly(call: Callable[[], Outcome], cancel: Callable[[], object]) -> Outcome:
    """Python handles Ctrl-C only between native calls, so the driver runs in a thread, and this one waits."""
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(copy_context().run, call)
        try:
            # Under the handler that Polars installs, a signal does not end a wait that has no limit.
            while not running.done():
                wait([running], timeout=0.1)
                raise_if_cancelled()
            return running.result()
        finally:
            # A cancellation that arrives before the statement is lost.
            while not running.done():
                cancel()
                wait([running], timeout=0.2)
