"""Ctrl-C, SIGTERM and SIGHUP stop a command soon, whatever it is doing, and let it clean up."""

from __future__ import annotations

import atexit
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

_PATIENCE, _TIME_TO_CLEAN_UP = 0.3, 10
_STOP_ACTIONS: list[Callable[[BaseException], None]] = []


@contextmanager
def if_stopped(action: Callable[[BaseException], object]) -> Iterator[None]:
    """Call `action` once, with the error that ends the block. After a signal, it does not wait for a slow end."""
    lock, pending = threading.Lock(), [action]

    def once(error: BaseException) -> None:
        with lock:
            if pending:
                pending.pop()(error)

    _STOP_ACTIONS.append(once)
    try:
        yield
    except BaseException as error:
        once(error)
        raise
    finally:
        _STOP_ACTIONS.remove(once)


def _run_stop_actions() -> None:
    for action in _STOP_ACTIONS[::-1]:
        with suppress(Exception):  # The process must still end.
            action(KeyboardInterrupt())


@contextmanager
def interruptible(farewell: Callable[[], int]) -> Iterator[None]:
    """Raise one KeyboardInterrupt at any of these signals.

    Python runs a handler only between native calls. If one does not return, in any thread, the process ends without it:
    exit handlers run, and then `farewell`, which gives the status.
    """
    answered, ended, signals = threading.Event(), threading.Event(), [signal.SIGINT, signal.SIGTERM]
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
            if not received:
                return
            if ended.wait(_PATIENCE):
                return
            signal.raise_signal(signal.SIGINT)  # The only one for which Polars leaves a query, in any thread.
            is_answered = answered.wait(_PATIENCE)
            answered.set()
            # A project's tables end their queries first, and a scheduler may kill the process before that.
            _run_stop_actions()
            if not (is_answered and ended.wait(_TIME_TO_CLEAN_UP)):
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
        ended.set()
        signal.set_wakeup_fd(earlier_wakeup)
        writer.close()
        for number, handler in earlier.items():
            signal.signal(number, signal.SIG_IGN if answered.is_set() else handler)
