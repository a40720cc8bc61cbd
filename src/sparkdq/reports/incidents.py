"""Checks whose first cause is the same segment are one incident, which a report tells once."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from sparkdq.reports.wording import LONGEST_VALUE, cause_line, cut, rough_percent

if TYPE_CHECKING:
    from sparkdq.reports.model import CheckReport

MOST_NAMED = 8


class Incident(NamedTuple):
    """A segment, and the checks whose first cause it is."""

    where: str
    checks: Sequence[CheckReport]

    @property
    def is_shared(self) -> bool:
        return len(self.checks) > 1

    @property
    def size(self) -> str:
        """Such as "(3% of the rows)". Empty if the checks see different rows, and so disagree on it."""
        sizes = {rough_percent(check.causes[0].rows, check.checked_rows) for check in self.checks}
        return f"({sizes.pop()} of the rows)" if len(sizes) == 1 else ""


class Incidents:
    """The incidents among the checks that a form shows, in the order in which it shows them."""

    def __init__(self, checks: Iterable[CheckReport]) -> None:
        members: dict[str, list[CheckReport]] = {}
        for check in checks:
            if check.causes:
                members.setdefault(check.causes[0].where, []).append(check)
        self._by_segment = {where: Incident(where, each) for where, each in members.items()}

    def __iter__(self) -> Iterator[Incident]:
        return iter(self._by_segment.values())

    def notes_on(self, check: CheckReport) -> Iterator[str]:
        """A check's causes as plain text. An incident's first check tells it, and the others refer to that one."""
        if not check.causes:
            return
        first, *others = self._by_segment[check.causes[0].where].checks
        if check is first:
            yield cause_line(check.causes[0], check.failed_rows, check.checked_rows)
            if others:
                yield f"one incident with {listed([_name(other) for other in others])}"
        else:
            yield f"{share_of(check)} of them are in the same incident as {_name(first)}"
        yield from later_causes(check)


def share_of(check: CheckReport) -> str:
    """How much of a check's failures its first cause holds."""
    return rough_percent(check.causes[0].failed_rows, check.failed_rows)


def later_causes(check: CheckReport) -> list[str]:
    return [cause_line(cause, check.failed_rows, check.checked_rows) for cause in check.causes[1:]]


def listed(names: Sequence[str]) -> str:
    """Such as "a, b and c". A long list ends in a count."""
    if len(names) > MOST_NAMED + 1:
        names = [*names[:MOST_NAMED], f"{len(names) - MOST_NAMED:,} more"]
    return f"{', '.join(names[:-1])} and {names[-1]}" if len(names) > 1 else names[0]


def _name(check: CheckReport) -> str:
    return cut(check.check_id, LONGEST_VALUE)
