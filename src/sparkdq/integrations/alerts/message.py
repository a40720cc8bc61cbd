"""Word one message: a title that says it all, and then the tables, worst first."""

from __future__ import annotations

import datetime as dt
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from sparkdq.integrations.alerts.plain_text import inert
from sparkdq.integrations.alerts.state import Alert, State
from sparkdq.reports.project import ProjectReport, TableReport, UnrunTable
from sparkdq.reports.wording import counted, cut

LONGEST_NAME = 60
# When there is no room for every table's details, this many keep theirs.
DETAILED_TABLES = 3
_WORST_FIRST = ["error", "closed", "open"]
_MARKS = {
    "error": "\N{HEAVY EXCLAMATION MARK SYMBOL}",
    "closed": "\N{CROSS MARK}",
    "open": "\N{WHITE HEAVY CHECK MARK}",
}
_VERBS = {"error": "could not be checked", "closed": "failed", "open": "recovered"}


@dataclass(frozen=True)
class _News:
    """One table's part of a message."""

    name: str
    owner: str | None
    alerts: Sequence[Alert]
    """The latest first."""
    dropped: int

    @property
    def status(self) -> str:
        return self.alerts[0].status


class Message:
    def __init__(self, report: ProjectReport, states: Mapping[str, State]) -> None:
        self._project, self._now = _name(report.name), report.timestamp
        tables: list[TableReport | UnrunTable] = [*report.tables, *report.not_run]
        owners = {table.name: table.owner for table in tables}
        news = (
            _News(name, owners[name], sorted(state.unsent, key=lambda alert: alert.run_at)[::-1], state.dropped)
            for name, state in states.items()
        )
        self._news = sorted(news, key=lambda each: (_WORST_FIRST.index(each.status), each.name))

    @property
    def status(self) -> str:
        """That of the worst table."""
        return self._news[0].status

    @property
    def title(self) -> str:
        only = self._news[0]
        summary = f"{_name(only.name)} {_VERBS[only.status]}" if len(self._news) == 1 else _tally(self._news, "table")
        late = sum(each.dropped + sum(alert.run_at != self._now for alert in each.alerts) for each in self._news)
        return f"{self._project}: {summary}" + (f" ({counted(late, 'late alert')})" if late else "")

    def body(self, fits: Callable[[str], bool]) -> str:
        """The fullest text that fits, or else the run's time alone."""
        return next(filter(fits, self._bodies()), self._time(self._now))

    def _bodies(self) -> Iterator[str]:
        blocks = ["\n".join(self._lines(each)) for each in self._news]
        headings = [self._heading(each) for each in self._news]
        start = f"Run of {self._time(self._now)}"
        yield "\n\n".join([start, *blocks])
        for detailed in range(min(DETAILED_TABLES, len(blocks)), -1, -1):
            for shown in range(min(len(blocks), 50), max(detailed - 1, 0), -1):
                rest = [f"And {_tally(self._news[shown:], 'more table')}."] if self._news[shown:] else []
                parts = [start, *blocks[:detailed], "\n".join(headings[detailed:shown]), *rest]
                yield "\n\n".join(filter(None, parts))

    def _heading(self, news: _News) -> str:
        run_at = news.alerts[0].run_at
        when = "" if run_at == self._now else f" on {self._time(run_at)}"
        owner = f" (owner: {_name(news.owner)})" if news.owner else ""
        return f"{_MARKS[news.status]} {_name(news.name)} {_VERBS[news.status]}{when}{owner}"

    def _lines(self, news: _News) -> Iterator[str]:
        for index, alert in enumerate(news.alerts):
            yield (
                f"Before that, it {_VERBS[alert.status]} on {self._time(alert.run_at)}"
                if index
                else self._heading(news)
            )
            yield from (f"\N{BULLET} {inert(line)}" for line in alert.details)
        if news.dropped:
            yield f"It changed {counted(news.dropped, 'more time')} while no alert could be sent."

    def _time(self, time: dt.datetime) -> str:
        local = time.astimezone(self._now.tzinfo)
        return f"{local:%a %Y-%m-%d %H:%M %Z}".rstrip()


def _tally(news: Sequence[_News], noun: str) -> str:
    """Such as `2 tables failed, 1 recovered`."""
    (status, count), *others = Counter(each.status for each in news).items()
    return ", ".join([f"{counted(count, noun)} {_VERBS[status]}", *(f"{n:,} {_VERBS[each]}" for each, n in others)])


def _name(text: str) -> str:
    return inert(cut(text, LONGEST_NAME))
