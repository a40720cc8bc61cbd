"""Ctrl-C and SIGTERM stop a command soon, whatever it is doing, and let it clean up."""

from __future__ import annotations

import atexit
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_PATIENCE = 0.3


@contextmanager
def interruptible(farewell: Callable[[], int]) -> Iterator[None]:
    """Raise one KeyboardInterrupt at either signal.

    Python runs a handler only between native calls. If one does not return, the process ends without it: exit
    handlers run, and then `farewell`, which gives the status.
    """
    answered = threading.Event()

    def answer(*_: object) -> None:
        # Polars raises an interrupt of its own, and a second one would cut the cleaning short.
        is_unwinding = answered.is_set() or isinstance(sys.exception(), KeyboardInterrupt)
        answered.set()
        if not is_unwinding:
            raise KeyboardInterrupt

    def watch() -> None:
        with reader:
            while (received := reader.recv(1)) and received[0] not in _SIGNALS:
                pass
            if not received or answered.wait(_PATIENCE):
                return
            signal.raise_signal(signal.SIGINT)  # The only one for which Polars leaves a query.
            if not answered.wait(_PATIENCE):
                answered.set()
                atexit._run_exitfuncs()
                os._exit(farewell())

    reader, writer = socket.socketpair()
    writer.setblocking(False)
    earlier_wakeup = signal.set_wakeup_fd(writer.fileno())
    earlier = {number: signal.signal(number, answer) for number in _SIGNALS}
    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    except BaseException:
        if answered.is_set():  # A library may have wrapped it in an error of its own.
            raise KeyboardInterrupt from None
        raise
    finally:
        signal.set_wakeup_fd(earlier_wakeup)
        writer.close()
        for number, handler in earlier.items():
            signal.signal(number, signal.SIG_IGN if answered.is_set() else handler)
