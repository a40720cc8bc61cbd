"""What reaches the terminal, and how a command ends."""

from __future__ import annotations

import itertools
import os
import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NoReturn, TextIO

import typer

from sparkdq.cli.interruption import interruptible
from sparkdq.exceptions import SparkDQError, explained

GATE_OPEN, GATE_CLOSED, NOT_RUN = 0, 1, 2
LOG_WIDTH = 120
_ERASE_LINE = "\r\x1b[K"
_QUIET_SECONDS, _FRAME_SECONDS = 0.5, 0.125


def show(text: str, stream: TextIO | None = None) -> None:
    """Print our own text. A reader that leaves early, as `head` does, changes no exit status."""
    stream = stream or sys.stdout
    encoding = stream.encoding or "utf-8"
    try:
        print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
    except BrokenPipeError:
        # Python flushes again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def show_safely(text: str, stream: TextIO | None = None) -> None:
    """Print lines that may hold users' text."""
    from sparkdq.reports.wording import printable

    show("\n".join(map(printable, text.split("\n"))), stream)


def show_skipped(ids: Sequence[str]) -> None:
    if ids:
        show_safely(f"Not checked: {', '.join(ids)}")


def line_width(*, least: int = 40, in_log: int = LOG_WIDTH) -> int:
    return max(shutil.get_terminal_size().columns, least) if sys.stdout.isatty() else in_log


def takes_unicode(stream: TextIO) -> bool:
    return (stream.encoding or "utf-8").lower().startswith("utf")


def takes_escapes(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


@contextmanager
def progress(activity: str | Callable[[], str]) -> Iterator[None]:
    """Show what is under way and for how long, on a terminal only, unless it is done at once."""
    if not takes_escapes(sys.stderr):
        yield
        return
    done, start = threading.Event(), time.monotonic()

    def spin() -> None:
        if done.wait(_QUIET_SECONDS):
            return
        for frame in itertools.cycle("|/-\\"):
            minutes, seconds = divmod(int(time.monotonic() - start), 60)
            doing = activity if isinstance(activity, str) else activity()
            print(f"{_ERASE_LINE}{frame} {doing} {minutes}:{seconds:02}", end="", file=sys.stderr, flush=True)
            if done.wait(_FRAME_SECONDS):
                break
        print(_ERASE_LINE, end="", file=sys.stderr, flush=True)

    spinner = threading.Thread(target=spin, daemon=True)
    spinner.start()
    try:
        yield
    finally:
        done.set()
        spinner.join()


@contextmanager
def logged_notices(verbose: bool = False) -> Iterator[None]:
    """Print the library's warnings once no progress line is in the way and, if `verbose`, its queries as they end."""
    import logging

    notices: list[str] = []

    class Printer(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if record.levelno >= logging.WARNING:
                notices.append(record.getMessage())
            elif verbose:
                show_safely(record.getMessage(), sys.stderr)

    logger, printer = logging.getLogger("sparkdq"), Printer()
    level = logger.level
    logger.addHandler(printer)
    logger.setLevel(logging.INFO if verbose else level)
    try:
        yield
    finally:
        logger.removeHandler(printer)
        logger.setLevel(level)
        for notice in notices:
            show_safely(notice)


def give_up(message: str) -> NoReturn:
    show_safely(message, sys.stderr)
    raise typer.Exit(NOT_RUN)


@contextmanager
def failures_as_messages() -> Iterator[None]:
    """Turn any error in the block into a message and status 2. Status 1 would say that the data is bad."""
    try:
        with interruptible(_say_interrupted):
            yield
    except typer.Exit:
        raise
    except SparkDQError as error:
        give_up(str(error))
    except KeyboardInterrupt:
        raise typer.Exit(_say_interrupted()) from None
    except BaseException as error:  # A panic in Polars is not an Exception.
        give_up(f"The run could not be made: {explained(error)}")


def _say_interrupted() -> int:
    with suppress(OSError):  # After SIGHUP, the terminal is gone.
        show(_ERASE_LINE * takes_escapes(sys.stderr) + "Interrupted.", sys.stderr)
    return NOT_RUN
