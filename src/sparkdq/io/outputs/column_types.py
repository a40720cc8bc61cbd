"""The refusal of rows whose column has another type than the output's, and what would settle it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from sparkdq.backends.stored import TextColumn
from sparkdq.exceptions import DataAccessError

_USUAL_ADVICE = "Cast the column, or for a text file give its type in `read.types`"
_STORED_AS_TEXT = (
    "Dates stay text in an input in which they may put the day or the month first, as they may have in the output's "
    "first. With `read.date-format` they are dates in every input. Set it, and then convert the output's column or "
    "start a new output"
)


class ColumnTypeError(DataAccessError):
    column = wanted = own = ""

    @classmethod
    def of(cls, column: str, wanted: str, own: str) -> ColumnTypeError:
        error = cls(
            f'it holds "{column}" as {wanted}, and these rows have values of {own} that do not fit. {_USUAL_ADVICE}'
        )
        error.column, error.wanted, error.own = column, wanted, own
        return error


@contextmanager
def naming_ambiguity(texts: Mapping[str, TextColumn]) -> Iterator[None]:
    """Where an ambiguous column of text is the cause, in this input or in an earlier one, the refusal says so."""
    try:
        yield
    except ColumnTypeError as error:
        text = next((each for name, each in texts.items() if name.lower() == error.column.lower()), None)
        advice = _USUAL_ADVICE
        if text and text.ambiguity:
            advice = f"They stayed text, as {text.ambiguity.refusal.rstrip('.')}"
        elif text and not text.iso and error.wanted == "String" and error.own.startswith("Date"):
            advice = _STORED_AS_TEXT
        raise DataAccessError(str(error).replace(_USUAL_ADVICE, advice)) from None
