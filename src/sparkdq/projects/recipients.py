"""Who hears of which tables."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from sparkdq.exceptions import SparkDQError, errors_within
from sparkdq.history import History
from sparkdq.projects.environment import ENVIRONMENT_VARIABLE, fill_environment
from sparkdq.projects.file import Project
from sparkdq.reports.project import ProjectReport


class Subscription(NamedTuple):
    written: str
    """The address as the project file has it. It may hold a token, so it is never shown."""
    place: str
    tables: list[str]

    @property
    def label(self) -> str:
        return self.written if ENVIRONMENT_VARIABLE.fullmatch(self.written) else self.place

    def address(self) -> str:
        from sparkdq.integrations.alerts import require_address

        with errors_within(self.place):
            require_address(address := fill_environment(self.written))
        return address


def subscriptions(project: Project) -> Iterator[Subscription]:
    for index, written in enumerate(project.keys.notify):
        yield Subscription(written, project.place("notify", index), list(project.tables))
    for name, entry in project.tables.items():
        for index, written in enumerate(entry.keys.notify):
            yield Subscription(written, project.place("tables", name, "notify", index), [name])


def alert(project: Project, report: ProjectReport, history: History | None, *, all_checks: bool) -> list[str]:
    """Send each address its message, if it has one. Gives a sentence for each that could not be sent."""
    if not (wanted := list(subscriptions(project))):
        return []
    from sparkdq.integrations.alerts import Recipient, notify

    by_text: dict[str, list[Subscription]] = {}
    for each in wanted:
        by_text.setdefault(each.written, []).append(each)
    recipients: dict[str, Recipient] = {}
    problems = []
    for first, *others in by_text.values():
        try:
            address = first.address()
        except SparkDQError as error:
            problems.append(f"No alert can be sent: {error}")
            continue
        known = recipients.get(address) or Recipient(address, first.label, ())
        tables = {*known.tables, *(name for each in (first, *others) for name in each.tables)}
        recipients[address] = Recipient(address, known.label, tables)
    return [*problems, *notify(report, list(recipients.values()), history, all_checks=all_checks)]
