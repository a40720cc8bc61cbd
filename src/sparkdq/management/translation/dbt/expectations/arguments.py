"""The arguments that many of the package's tests share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from sparkdq.management.translation.dbt.built_in import has_bare_numbers, literal
from sparkdq.management.translation.dbt.generic import GenericTest, Translation, Translator, as_number
from sparkdq.management.translation.entries import Entry
from sparkdq.management.translation.model import UntranslatableError


class Bounds(NamedTuple):
    """Each is a number, the warehouse's SQL or None."""

    low: Any
    high: Any
    is_strict: bool = False

    @classmethod
    def of(cls, test: GenericTest) -> Bounds:
        low, high = (number_or_sql(test.get(name, None)) for name in ("min_value", "max_value"))
        if low is None and high is None:
            raise UntranslatableError('it needs "min_value" or "max_value"')
        return cls(low, high, test.flag("strictly", False))

    @property
    def are_numbers(self) -> bool:
        return not any(isinstance(end, str) for end in (self.low, self.high))

    @property
    def whole(self) -> dict[str, int] | None:
        """The `min` and `max` of a count or a length, both included. None unless they are whole numbers."""
        if not all(isinstance(end, int | None) for end in (self.low, self.high)):
            return None
        least = {} if self.low is None or self.low + self.is_strict <= 0 else {"min": self.low + self.is_strict}
        if not least and self.high is None:
            raise UntranslatableError("it could never fail")
        return least | ({} if self.high is None else {"max": self.high - self.is_strict})

    def around(self, subject: str) -> str:
        """The warehouse's SQL that is true if the subject is within them."""
        if self.low == self.high and not self.is_strict:
            return f"{subject} = {self.low}"
        equal = "" if self.is_strict else "="
        ends = ((">", self.low), ("<", self.high))
        return " AND ".join(f"{subject} {sign}{equal} {end}" for sign, end in ends if end is not None)


def number_or_sql(written: object) -> Any:
    if written is None:
        return None
    return str(written) if (number := as_number(written)) is None else number


def subject(test: GenericTest) -> str:
    """Its column or expression, in the warehouse's SQL."""
    return str(test.get("column_name"))


def listed(test: GenericTest, name: str) -> list[Any]:
    if not (items := test.items(name)):
        raise UntranslatableError(f'"{name}" is empty')
    return items


def set_sql(test: GenericTest) -> list[str]:
    """Each value of `value_set`, in the warehouse's SQL."""
    is_quoted = test.flag("quote_values", True)
    return [f"'{each}'" if is_quoted else str(each) for each in listed(test, "value_set")]


def set_values(test: GenericTest) -> list[Any] | None:
    """The values of `value_set`. None if one is more than a plain constant."""
    values = [literal(each) for each in set_sql(test)]
    return None if None in values else values


def quotes_numbers(test: GenericTest) -> bool:
    return test.flag("quote_values", True) and has_bare_numbers(listed(test, "value_set"))


def where_clause(condition: object) -> str:
    return f" WHERE {condition}" if condition else ""


def with_row_condition(translate: Translator) -> Translator:
    """The translator, with `row_condition` as the filter of all that it gives."""

    def translate_filtered(test: GenericTest) -> Translation:
        written = test.get("row_condition", None)
        return filtered(translate(test), test.sql(written) if written else None)

    return translate_filtered


def filtered(translation: Translation, where: str | None) -> Translation:
    def narrowed(entries: Sequence[Entry]) -> list[Entry]:
        return [entry.with_options(where=where) for entry in entries]

    entries, allowing = translation
    return Translation(narrowed(entries), allowing and (lambda count: narrowed(allowing(count))))


def after_row_condition(test: GenericTest, term: str) -> str:
    """`row_condition` and one more term. The package puts no brackets, so the term binds tighter than an OR."""
    return test.sql(" AND ".join(filter(None, [str(test.get("row_condition", "")), term])))
