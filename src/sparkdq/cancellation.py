"""Stop work that other threads are doing. Ctrl-C itself reaches only the main thread."""

from __future__ import annotations

from contextvars import ContextVar
from threading import Event

CANCELLED: ContextVar[Event | None] = ContextVar("cancelled", default=None)


def raise_if_cancelled() -> None:
    if (cancelled := CANCELLED.get()) and cancelled.is_set():
        raise KeyboardInterrupt
