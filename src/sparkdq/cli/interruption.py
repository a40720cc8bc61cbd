"""Ctrl-C, SIGTERM and SIGHUP stop a command soon, whatever it is doing, and let it clean up."""

from __future__ import annotations

import atexit
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

_PATIENCE = 0.3


@contextmanager
def if_stopped(action: Callable[[BaseException], object]) -> Iterator[None]:
    """Call `action` with the error that ends the block, also if `interruptible` has to end the process within it."""
    at_exit = atexit.register(partial(action, KeyboardInterrupt()))
    try:
        yield
    except BaseException as error:
        action(error)
        raise
    finally:
        atexit.unregister(at_exit)


@contextmanager
def interruptible(farewell: Callable[[], int]) -> Iterator[None]:
    """Raise one KeyboardInterrupt at any of these signals.

    Python runs a handler only between native calls. If one does not return, the process ends without it: exit
    handlers run, and then `farewell`, which gives the status.
    """
    answered, signals = threading.Event(), [signal.SIGINT, signal.SIGTERM]
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # As `nohup` leaves it.
        signals.append(signal.SIGHUP)

    def answer(*_: object) -> None:
        # Polars raises an interrupt of its own, and a second one would cut the cleaning short.
        is_unwinding = answered.is_set() or isinstance(sys.exception(), KeyboardInterrupt)
        answered.set()
        if not is_unwinding:
            raise KeyboardInterrupt

    def watch() -> None:
        with reader:
            while (received := reader.recv(1)) and received[0] not in signals:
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
    earlier = {number: signal.signal(number, answer) for number in signals}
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
