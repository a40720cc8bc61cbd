"""A run's alerts, from its report to the addresses: record them, send them, and then strike out those that arrived."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from sparkdq.history import History
from sparkdq.integrations.alerts.changes import after_run
from sparkdq.integrations.alerts.delivery import TIME_LIMIT, deliver
from sparkdq.integrations.alerts.message import Message
from sparkdq.integrations.alerts.outbox import Outbox
from sparkdq.integrations.alerts.state import State
from sparkdq.reports.project import ProjectReport


@dataclass(frozen=True)
class Recipient:
    """Someone to tell of changes in some of a project's tables."""

    address: str = field(repr=False)
    """One of Apprise's URLs. It is never shown, logged or stored."""
    label: str
    """What may be shown in its place, such as `${env:SLACK_URL}`."""
    tables: Collection[str]
    """All of its tables, whether or not they are in this run."""


def notify(
    report: ProjectReport, recipients: Iterable[Recipient], history: History | None, *, all_checks: bool = True
) -> list[str]:
    """Send each address one message about its tables, if any has newly failed, has a new error or has recovered.

    Args:
        report: The project's run.
        recipients: Those that share an address get one message between them.
        history: Where to keep what each address knows. Without one, every failure is new. If it is read-only, nothing
            is sent.
        all_checks: Whether no tag narrowed the run. Only then is a check that the report lacks known to be removed,
            and a whole run's error known to be gone.

    Returns:
        A sentence for each message that could not be sent. With a history, the next run sends it.

    Example:
        unsent = notify(report, [Recipient(url, "${env:SLACK_URL}", ["orders"])], History("history"))
    """
    if history is not None and history.read_only:
        return []
    labels: dict[str, str] = {}
    tables: dict[str, set[str]] = {}
    for recipient in recipients:
        labels.setdefault(recipient.address, recipient.label)
        tables.setdefault(recipient.address, set()).update(recipient.tables)
    outbox = Outbox(history, report.name) if history and tables else None
    drafts = {address: _Draft(report, address, names, outbox, all_checks) for address, names in tables.items()}
    messages = {address: Message(report, draft.states) for address, draft in drafts.items() if draft.states}
    causes = deliver(messages)
    for address in messages:
        drafts[address].settle(was_sent=address not in causes)
    return [
        f"{labels[address]}: the alert could not be sent: {cause}. "
        + ("The next run will send it." if drafts[address].is_stored else "It is not kept for the next run.")
        for address, cause in causes.items()
    ]


class _Draft:
    """What one address is to be sent. It is stored first, so that a run that is killed loses none of it."""

    def __init__(
        self, report: ProjectReport, address: str, tables: set[str], outbox: Outbox | None, all_checks: bool
    ) -> None:
        ran = {table.name: table for table in report.tables if table.name in tables}
        others = tables.intersection(table.name for table in report.not_run)
        stored = outbox.read(address, ran.keys() | others) if outbox else {}
        states = {name: state for name, state in stored.items() if state.unsent and not state.is_claimed}
        for name, table in ran.items():
            states[name] = after_run(stored.get(name, State()), table, report.timestamp, all_checks)
        states = {name: state.claimed_for(2 * TIME_LIMIT) for name, state in states.items()}
        self._outbox, self._address = outbox, address
        self.is_stored = outbox is not None and outbox.write(address, states)
        self.states = {name: state for name, state in states.items() if state.unsent}

    def settle(self, was_sent: bool) -> None:
        """Release the alerts, and forget them if they were sent. Another run may have added its own meanwhile."""
        if self._outbox is None:
            return
        states = self._outbox.read(self._address, self.states)
        if was_sent:
            states = {name: state.without_alerts_of(self.states[name]) for name, state in states.items()}
        self._outbox.write(self._address, {name: state.claimed_for(0) for name, state in states.items()})
