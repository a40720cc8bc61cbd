"""Every error that sparkdq raises on purpose. None of them carries a row's values."""

from __future__ import annotations

import difflib
import os
import re
import traceback
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sparkdq.reports import Report


# A URL that is typed in the wrong place, as a key or as a suite's path, is quoted like any other text.
_PASSWORD = re.compile(r"(?<=:/)/?[^\s/:@]{0,99}:\S{1,999}(?=@)|(?<=[?&;]password=)[^\s&\"]+", re.IGNORECASE)
# The openings of each engine's errors that are known to quote no value.
_HARMLESS = {
    "pyspark": r"\[[A-Z_.]+\]",
    "polars": r"conversion from `[\w\[\], ]+` to `[\w\[\], ]+` failed|parquet: File out of specification",
}


class SparkDQError(Exception):
    """The base of all our errors. Its message is complete, and fit to show without a traceback."""

    def within(self, place: str) -> None:
        """Say where this happened, in front of the message."""
        self.args = (f"{place}: {self}",)

    def __str__(self) -> str:
        # KeyError, a base of one subclass, would put quotes around the message.
        return _PASSWORD.sub("***", Exception.__str__(self))


@contextmanager
def errors_within(place: str) -> Iterator[None]:
    """Put `place` in front of the message of any `SparkDQError` that the block raises."""
    try:
        yield
    except SparkDQError as error:
        error.within(place)
        raise


class CheckConfigurationError(SparkDQError):
    """A check or a suite is wrong, whatever the data."""


class InvalidCheckConfigurationError(CheckConfigurationError):
    """A parameter has an impossible value."""


class InvalidSeverityLevelError(CheckConfigurationError):
    """A severity is neither `critical` nor `warning`."""


class MissingCheckTypeError(CheckConfigurationError):
    """A check's mapping has no `check` key."""


class UnknownCheckError(CheckConfigurationError, KeyError):
    """No check is registered under a name."""


class RuntimeCheckConfigurationError(SparkDQError):
    """The checks do not fit the data or the run."""


class MissingColumnError(RuntimeCheckConfigurationError):
    """A check names columns that the data lacks."""

    def __init__(self, column: str | Sequence[str], available: Sequence[str] = ()) -> None:
        self.columns = [column] if isinstance(column, str) else list(column)
        self.available = list(available)
        problems = (f'missing column "{name}".{did_you_mean(name, available)}' for name in self.columns)
        super().__init__(" Also ".join(problems))

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.columns, self.available), {"args": self.args}


class MissingCheckSetError(RuntimeCheckConfigurationError):
    """The engine was run without checks."""


class MissingReferenceDatasetError(RuntimeCheckConfigurationError):
    """A check names a reference dataset that the run was not given."""


class InvalidSQLExpressionError(RuntimeCheckConfigurationError):
    """Text is not one Spark SQL expression, or its types do not fit together."""


class UnsupportedExpressionError(RuntimeCheckConfigurationError):
    """The embedded engine cannot give Spark's answer for a function, a pattern or a custom check."""


class DataAccessError(SparkDQError):
    """Data cannot be opened, read or written."""


class DataQualityError(SparkDQError):
    """The gate is closed. `report` says why."""

    def __init__(self, message: str, report: Report | None = None) -> None:
        super().__init__(message)
        self.report = report


def system_cause(error: BaseException) -> str | None:
    """The operating system's words for an error, if it is one of the system's. Polars gives the number as text."""
    code = re.search(r"\(os error (\d{1,3})\)", str(error))
    number = error.errno if isinstance(error, OSError) and error.errno else code and int(code[1])
    return os.strerror(number).lower() if number else None


def describe_without_values(error: BaseException) -> str:
    """What can be said of another library's error without quoting data: its cause, or else its type and place."""
    if cause := system_cause(error):
        return cause
    opening = _HARMLESS.get(type(error).__module__.partition(".")[0])
    if opening and (harmless := re.match(opening, str(error).lstrip())):
        return f"{harmless[0]} ({type(error).__name__})"
    package = Path(__file__).parent
    frames = traceback.extract_tb(error.__traceback__)
    ours = [frame for frame in frames if package in Path(frame.filename).parents]
    place = f" at {Path(ours[-1].filename).relative_to(package.parent)}:{ours[-1].lineno}" if ours else ""
    return f"{type(error).__name__}{place}"


def explained(error: BaseException) -> str:
    """Any error as a message that quotes no data: our own as it is, and another by its cause or its type and place."""
    if isinstance(error, SparkDQError):
        return str(error)
    if isinstance(error, MemoryError):
        return "there is not enough memory."
    if cause := str(error) if isinstance(error, ImportError) else system_cause(error):
        return f"{cause}."
    return (
        f"an unexpected error, {describe_without_values(error)}. Its text is left out, as it may quote the data; "
        "sparkdq.validate() in Python raises it in full."
    )


def is_interrupt(error: BaseException | None) -> bool:
    """Whether an error asks the program to stop, or is one in which a library has wrapped Ctrl-C."""
    if isinstance(error, SystemExit | GeneratorExit):
        return True
    while error is not None and not isinstance(error, KeyboardInterrupt):
        error = error.__context__
    return error is not None


def needs_extra(subject: str, extra: str) -> str:
    return f'{subject} needs the "{extra}" extra: pip install "sparkdq[{extra}]"'


def did_you_mean(word: str, known: Iterable[str], suffix: str = "") -> str:
    """A sentence that offers the near matches, with a space before it; empty if none is near.

    A `suffix` that all the names share does not count as likeness.
    """
    spellings = {name.lower().removesuffix(suffix): name for name in known}
    near = difflib.get_close_matches(word.lower().removesuffix(suffix), spellings, n=3, cutoff=0.7)
    offers = " or ".join(f'"{spellings[name]}"' for name in near)
    return f" Did you mean {offers}?" if near else ""
