"""What reaches the terminal, and how a command ends."""

from __future__ import annotations

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn, TextIO

import typer

from sparkdq.exceptions import SparkDQError

GATE_OPEN, GATE_CLOSED, NOT_RUN = 0, 1, 2
_ERASE_LINE = "\r\x1b[K"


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
    from sparkdq.reports.terminal import printable

    show("\n".join(map(printable, text.split("\n"))), stream)


def takes_escapes(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


@contextmanager
def progress(activity: str) -> Iterator[None]:
    """Say what is under way, on a terminal only, until it is done."""
    visible = takes_escapes(sys.stderr)
    if visible:
        print(f"{activity}...", end="", file=sys.stderr, flush=True)
    try:
        yield
    finally:
        if visible:
            print(_ERASE_LINE, end="", file=sys.stderr, flush=True)


def give_up(message: str) -> NoReturn:
    show_safely(message, sys.stderr)
    raise typer.Exit(NOT_RUN)


@contextmanager
def failures_as_messages() -> Iterator[None]:
    """Whatever stops a command gives status 2. Python's own, 1, would say that the data is bad."""
    try:
        yield
    except typer.Exit:
        raise
    except SparkDQError as error:
        give_up(str(error))
    except KeyboardInterrupt:
        give_up("Interrupted.")
    except BaseException as error:  # A panic in Polars is not an Exception.
        give_up(_describe_unexpected(error))


def _describe_unexpected(error: BaseException) -> str:
    if isinstance(error, MemoryError):
        return "The run could not be made: there is not enough memory."
    if isinstance(error, ImportError):
        return f"The run could not be made: {error}."
    if isinstance(error, OSError) and error.errno:
        return f"The run could not be made: {os.strerror(error.errno).lower()}."
    package = Path(__file__).parents[1]
    ours = [frame for frame in traceback.extract_tb(error.__traceback__) if package in Path(frame.filename).parents]
    place = f" at {Path(ours[-1].filename).relative_to(package.parent)}:{ours[-1].lineno}" if ours else ""
    return (
        f"The run could not be made: an unexpected {type(error).__name__}{place}. Its text is left out, "
        "as it may quote the data; sparkdq.validate() in Python raises it in full."
    )
