"""Tie a run to its suite's history: recall the earlier runs, and record this one."""

from __future__ import annotations

import datetime as dt
import hashlib
import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from itertools import takewhile
from typing import Any

from sparkdq.backends.zones import as_tzinfo
from sparkdq.core import BaseCheck
from sparkdq.core.aggregate_rule import AggregateRule
from sparkdq.core.binding import blaming
from sparkdq.core.declarative import DeclarativeCheck
from sparkdq.core.fields import sql_fields
from sparkdq.engine.disclosure import secret_metrics
from sparkdq.engine.evaluation import Evaluation
from sparkdq.engine.history_entries import check_entry, measure_entries, run_entry
from sparkdq.engine.privacy import Secrets, private_errors
from sparkdq.engine.rules import Rules
from sparkdq.exceptions import InvalidCheckConfigurationError
from sparkdq.history import Entry, History
from sparkdq.history.entries import WITHHELD, with_outages
from sparkdq.io.inputs import Inputs
from sparkdq.locations import Location
from sparkdq.management import CheckSet
from sparkdq.plan.past import LATEST_RUNS, Group, Past, PastRun
from sparkdq.reports import CheckReport, Report
from sparkdq.reports.trends import local_time

_NAMES_A_SUBJECT = re.compile("column|key|metric|reference|_by$|^across$|^same_as$")


def require_name(checks: CheckSet) -> str:
    if not checks.settings.name:
        raise InvalidCheckConfigurationError(
            'a history keeps runs by the suite\'s name. Give the checks as {"name": ..., "checks": [...]}, '
            "or in a file."
        )
    return checks.settings.name


def kept_name(checks: CheckSet) -> str:
    """The name that a history keeps these checks' runs under, such as `orders` or `orders [hourly]`."""
    # A part of a suite is kept apart, so that it neither replaces other runs nor crowds them out.
    whole = require_name(checks)
    return f"{whole} [{', '.join(checks.tags)}]" if checks.tags else whole


def record_error(place: str | os.PathLike[str], checks: CheckSet, report: Report) -> None:
    """Record a run in which no check could be made. It reads nothing, and does not store the error's text.

    Args:
        place: A history's folder, or a `History`.
        checks: The checks that were to run.
        report: From `Report.of_error`. If its time is in UTC, the run is kept in the suite's time zone.

    Raises:
        DataAccessError: If the history cannot be written.
    """
    now, zone = report.summary.timestamp, checks.settings.time_zone
    now = now.astimezone(as_tzinfo(zone)) if zone and now.tzinfo is dt.UTC else now
    _save(_opened(place), checks, [run_entry(kept_name(checks), now, report, checks.settings.sensitive)])


def _save(history: History, checks: CheckSet, entries: list[Entry]) -> None:
    history.save(entries)
    if checks.settings.sensitive and not history.read_only:
        from sparkdq.incremental.state import erase_unmarked

        erase_unmarked(history, require_name(checks), checks.settings.sensitive)


def _opened(place: str | os.PathLike[str]) -> History:
    return place if isinstance(place, History) else History(place)


class SuiteHistory:
    def __init__(self, place: str | os.PathLike[str], checks: CheckSet, inputs: Inputs) -> None:
        self._checks, self._suite, self._history = checks, kept_name(checks), _opened(place)
        self.location = Location.of(os.fspath(place))
        self._now = inputs.now.astimezone(as_tzinfo(inputs.backend.time_zone))
        names = dict.fromkeys([require_name(checks), self._suite])
        self._earlier = {name: self._history.before(name, self._now) for name in names}
        self._runs = {run[0].run_at: run for each in self._earlier.values() for run in each.runs}
        self._outcomes: dict[str | None, list[Entry]] = {}
        self._latest_series: dict[str | None, str | None] = {}
        for entry in (entry for time in sorted(self._runs) for entry in self._runs[time][1:]):
            if entry.series:
                self._outcomes.setdefault(entry.series, []).append(entry)
            self._latest_series[entry.check_id] = entry.series
        self._secrets = Secrets(inputs.catalog, checks.settings.sensitive)
        self._recorded: dict[str, Entry] | None = None
        self._withheld: set[AggregateRule] = set()

    def past(self, check: BaseCheck) -> Past:
        """The check's series, without the runs that ended in an error, or that closed the gate with no rows."""
        series = self._series(check)
        made = [each for each in self._outcomes.get(series, []) if self._runs[each.run_at][0].feeds_baselines]
        values: dict[tuple[str, dt.datetime], dict[Group, dict[str, Any]]] = {(e.suite, e.run_at): {} for e in made}
        groups: dict[str | None, Group] = {None: ()}
        for suite, earlier in self._earlier.items():
            for time, keys, name, value in earlier.runs.measures(series):
                if keys not in groups:
                    groups[keys] = tuple(json.loads(str(keys)))
                values.get((suite, time), {}).setdefault(groups[keys], {})[name] = value
        zone = self._now.tzinfo
        runs = [PastRun(e.run_at.astimezone(zone), e.status != "failed", values[e.suite, e.run_at]) for e in made]
        return Past(self._now, runs)

    def guard_secrets(self, rules: Rules) -> None:
        """Refuse a check that could only work if the history held values of a sensitive column."""
        secrets = self._secrets
        for rule in rules.aggregate_rules:
            if rule.recording is None:
                continue
            table = rule.table
            keys, keeps_values = list(map(table.column, table.group_by)), rule.recording.revealing
            with blaming(rule.check, self._checks.origin(rule.check.check_id)):
                if any(map(secrets.covers, keys)) or (keeps_values and secrets.are_read_by(rule.check, table)):
                    raise InvalidCheckConfigurationError(
                        "the history would hold values of a sensitive column. It may only count them."
                    )
            if (keys or keeps_values) and secrets.in_broken_records:
                self._withheld.add(rule)

    def record(self, evaluation: Evaluation, report: Report) -> Report:
        """Save the run, unless that is done. The report comes back with its trends."""
        if self._recorded is None:
            with private_errors(self._secrets.names):
                entries = list(self._entries(evaluation, report))
            _save(self._history, self._checks, entries)
            self._recorded = {str(each.check_id): each for each in entries if each.level == "check"}
        local = cache(partial(local_time, zone=self._now.tzinfo))
        return replace(report, checks=[self._with_trend(check, self._recorded, local) for check in report.checks])

    def _with_trend(
        self, check: CheckReport, recorded: Mapping[str, Entry], local: Callable[[dt.datetime], dt.datetime]
    ) -> CheckReport:
        entry = recorded[check.check_id]
        latest = [*self._outcomes.get(entry.series, []), entry][-LATEST_RUNS:]
        latest = with_outages(latest, (run[0] for run in self._runs.values()))[-LATEST_RUNS:]
        trend = [each.point(local(each.run_at)) for each in latest]
        if entry.measure == WITHHELD:  # Earlier runs may be from before its column was marked.
            trend = [each.without_measure() for each in trend]
        return replace(check, trend=trend, failing_since=entry.failing_since and local(entry.failing_since))

    def _entries(self, evaluation: Evaluation, report: Report) -> Iterator[Entry]:
        run = run_entry(self._suite, self._now, report, self._secrets.names)
        since = self._earlier[self._suite].not_open_since or run.run_at
        yield run if run.status == "passed" else run._replace(failing_since=since)
        bound = {rule.check.check_id: rule.check for rule in evaluation.rules.all}
        rules = {rule.check.check_id: rule for rule in evaluation.rules.aggregate_rules}
        metrics = {each.check_id: each.metrics for each in evaluation.aggregate_results}
        for outcome in report.checks:
            check_id = outcome.check_id
            about = Entry(run.suite, run.run_at, "check", outcome.status, check_id)
            if outcome.status == "error":
                # It stays in the series that it had. There is no telling whether it reads a sensitive column.
                withheld = WITHHELD if self._secrets.names else None
                about = about._replace(series=self._latest_series.get(check_id), measure=withheld)
                yield check_entry(about, outcome, (), report)
                continue
            about, rule = about._replace(series=self._series(bound[check_id])), rules.get(check_id)
            secret = rule is not None and secret_metrics(rule, metrics[check_id], self._secrets)
            # A chart shows `value` if there is one, and else another of the measures.
            withheld = WITHHELD if secret and "value" not in outcome.metrics else None
            described = about._replace(measure=withheld, failing_since=self._failing_since(about))
            yield check_entry(described, outcome, rule.measured if rule else (), report)
            if rule and rule.recording and rule not in self._withheld and run.status != "error":
                with blaming(rule.check, self._checks.origin(check_id)):
                    recorded = rule.recording.collect(
                        evaluation.count().values, lambda each: evaluation.runner.answers(each)[0]
                    )
                yield from measure_entries(about, recorded)

    def _failing_since(self, entry: Entry) -> dt.datetime | None:
        if entry.status != "failed":
            return None
        judged = [each for each in self._outcomes.get(entry.series, []) if each.status != "error"]
        failures = list(takewhile(lambda each: each.status == "failed", reversed([*judged[-LATEST_RUNS:], entry])))
        if len(failures) > LATEST_RUNS:  # The failures began before the runs that were read.
            return failures[-1].failing_since
        return failures[-1].run_at

    def _series(self, check: BaseCheck) -> str:
        """The id of a check's series: a hash of what it measures, without its thresholds."""
        options = check._dq_options()
        sql = sql_fields(type(check)) if isinstance(check, DeclarativeCheck) else ()
        parameters = check._dq_parameters().items()
        subject = {name: value for name, value in parameters if name in sql or _NAMES_A_SUBJECT.search(name)}
        subject |= {"where": options.where, "group_by": list(options.group_by)}
        subject |= vars(check).get("_dq_templates", {})
        texts = {name: text for name, value in subject.items() if (text := _words(value))}
        identity = json.dumps([check.check_id, type(check).__name__, texts], sort_keys=True)
        return hashlib.sha256(identity.encode()).hexdigest()[:16]


def _words(value: object) -> list[str]:
    """The text in a parameter, whatever its spacing."""
    if isinstance(value, list | tuple | Mapping):
        return [word for each in value for word in _words(each)]
    return value.split() if isinstance(value, str) else []
