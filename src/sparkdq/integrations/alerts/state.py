"""What one address knows of one table, and what it has yet to be sent."""

from __future__ import annotations

import datetime as dt
from typing import Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict

FORMAT_VERSION = 1
MOST_UNSENT = 10


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Problem(_Frozen):
    """A reason why a gate is not open. With neither field, it is that the table has no rows."""

    check: str | None = None
    error: str | None = None
    """The kind of error, which is the whole table's if there is no check."""


class Alert(_Frozen):
    """One change in one table. It holds no value of the data."""

    run_at: AwareDatetime
    status: Literal["open", "closed", "error"]
    details: tuple[str, ...] = ()


class State(_Frozen):
    format_version: int = FORMAT_VERSION
    run_at: AwareDatetime | None = None
    """The time of the table's latest whole run."""
    partial_runs: dict[str, AwareDatetime] = {}
    """The latest times of the later runs of only some checks, by a hash of those checks' ids."""
    problems: tuple[Problem, ...] = ()
    partial_errors: tuple[Problem, ...] = ()
    """The errors among the problems that no whole run has had."""
    backfilled: tuple[Problem, ...] = ()
    """The problems of the last run, if that was dated before the latest."""
    unsent: tuple[Alert, ...] = ()
    dropped: int = 0
    """How many more alerts are unsent than are kept."""
    claimed_until: AwareDatetime | None = None
    """Until this time a run is sending the alerts, so runs of other tables leave them alone."""

    @property
    def is_claimed(self) -> bool:
        return self.claimed_until is not None and dt.datetime.now(dt.UTC) < self.claimed_until

    def with_alerts(self, *alerts: Alert) -> State:
        """With these to send too. Past the limit, the first alert and the latest are kept."""
        unsent = (*self.unsent, *alerts)
        excess = max(0, len(unsent) - MOST_UNSENT)
        return self.model_copy(update={"unsent": unsent[:1] + unsent[1 + excess :], "dropped": self.dropped + excess})

    def without_alerts_of(self, sent: State) -> State:
        unsent = tuple(alert for alert in self.unsent if alert not in sent.unsent)
        return self.model_copy(update={"unsent": unsent, "dropped": max(0, self.dropped - sent.dropped)})

    def claimed_for(self, seconds: float) -> State:
        """With its alerts claimed from now on, or with 0, released."""
        until = dt.datetime.now(dt.UTC) + dt.timedelta(seconds=seconds)
        return self.model_copy(update={"claimed_until": until if seconds and self.unsent else None})
