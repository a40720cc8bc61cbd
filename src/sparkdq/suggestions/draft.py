"""A table's suggested checks: proposed from its survey, and kept if they hold."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sparkdq.core import BaseCheck, Severity
from sparkdq.core.read_options import ReadOptions
from sparkdq.engine.broken_records import DeclaredTypeCheck, reading_checks
from sparkdq.engine.evaluation import Evaluation
from sparkdq.engine.reporting import Reporter
from sparkdq.engine.rules import Rules
from sparkdq.exceptions import RuntimeCheckConfigurationError
from sparkdq.io.inputs import Inputs
from sparkdq.management import CheckSet, Settings
from sparkdq.optimize.rewrite import Constraints
from sparkdq.reports.wording import counted
from sparkdq.suggestions.candidates import ENOUGH_ROWS, Candidate
from sparkdq.suggestions.keys import keys
from sparkdq.suggestions.links import Link
from sparkdq.suggestions.orderings import orderings
from sparkdq.suggestions.presence import completeness, readability
from sparkdq.suggestions.ranges import ranges
from sparkdq.suggestions.references import foreign_keys, references
from sparkdq.suggestions.suite import SuggestedSuite, sections_of
from sparkdq.suggestions.survey import Survey
from sparkdq.suggestions.table import freshness, layout, volume
from sparkdq.suggestions.texts import texts

MAX_COLUMNS = 1_000


class Draft:
    """It starts with the checks that need no other table."""

    def __init__(self, inputs: Inputs, constraints: Constraints, read: ReadOptions) -> None:
        if (width := len(inputs.catalog.schemas[None].names)) > MAX_COLUMNS:
            raise RuntimeCheckConfigurationError(
                f"the data has {width:,} columns, and suggest's limit is {MAX_COLUMNS:,}."
            )
        _require_readable(inputs, read)
        survey = Survey(inputs, constraints)
        if not survey.rows or not survey.columns:
            raise RuntimeCheckConfigurationError("the data is empty, so there is nothing to suggest checks from.")
        candidates = [
            *completeness(survey),
            *keys(survey),
            *readability(survey),
            *texts(survey),
            *layout(survey),
            *orderings(survey),
            *ranges(survey),
            *freshness(survey, inputs.now),
            *volume(survey),
        ]
        self.inputs, self.survey, self._read = inputs, survey, read
        self.kept = _holding(candidates, inputs)
        self.relations: list[Candidate] = []

    def relate(self, inputs: Inputs, declared: Mapping[str, str], links: Sequence[Link]) -> None:
        """Add the foreign keys, and the links that hold. `inputs` has the same data, and the references for both."""
        survey = self.survey.beside(inputs)
        if candidates := [*foreign_keys(survey, declared), *references(survey, links)]:
            self.relations = _verified(candidates, inputs)

    @property
    def refers_to(self) -> tuple[str, ...]:
        """The dataset of each of its relations."""
        entries = (each.entry for each in self.relations if each.entry)
        return tuple(each.get("reference-dataset") or each["references"].partition(".")[0] for each in entries)

    def suite(self, time_zone: str | None = None, parents: Mapping[str, Any] | None = None) -> SuggestedSuite:
        written = {
            "time-zone": time_zone,
            "read": self._read.model_dump(mode="json", by_alias=True, exclude_defaults=True),
            "references": parents,
            "sensitive": self.survey.sensitive,
        }
        kept = _in_order([*self.kept, *self.relations], self.survey)
        return SuggestedSuite.written(_note(self.survey), {key: each for key, each in written.items() if each}, kept)


def _holding(candidates: Sequence[Candidate], inputs: Inputs) -> list[Candidate]:
    # A key takes a pass of its own, so keys are tried one by one, until one holds.
    key = next((each for each in candidates if each.topic == "key" and _verified([each], inputs)), None)
    return [*_verified([each for each in candidates if each.topic != "key"], inputs), *filter(None, [key])]


def _in_order(candidates: Sequence[Candidate], survey: Survey) -> list[Candidate]:
    """With the columns' rules in the data's order, and each field after its parent."""
    paths = {column.name: column.in_suite for column in survey.columns} | {path: path for path in survey.elements}
    roots = {name: index for index, name in enumerate(survey.table.schema.names)}
    positions = {
        name: (roots.get(path, roots.get(re.split(r"[.\[]", path)[0], 0)), index)
        for index, (path, name) in enumerate(paths.items())
    }
    return sorted(candidates, key=lambda each: positions[each.subject[0]] if each.section == "columns" else (0, 0))


def _require_readable(inputs: Inputs, read: ReadOptions) -> None:
    """Raise if the data has broken records or values that miss their declared type: no suite would pass on it."""
    checks = reading_checks(inputs, [Severity.CRITICAL], read)
    holds = _passing_ids(checks, inputs) if checks else set()
    for check in checks:
        if check.check_id not in holds:
            problem = (
                f'a value of "{check.column}" is not readable as {check.type}'
                if isinstance(check, DeclaredTypeCheck)
                else "a record has too many or too few fields, or is broken"
            )
            raise RuntimeCheckConfigurationError(
                f"{problem}, so no suite would pass. Any check shows which. "
                "To allow some, set `tolerance` under `read`, or --read-tolerance."
            )


def _passing_ids(checks: Iterable[BaseCheck], inputs: Inputs) -> set[str]:
    """Run the checks once, and give the ids of those that pass or stay within their tolerance."""
    rules = Rules()
    for check in checks:
        rules.bind(check, inputs)
    evaluation = Evaluation(rules, inputs)
    report = Reporter(evaluation, Settings(), False).report(samples=0)
    return {each.check_id for each in report.checks if each.status in ("passed", "tolerated")}


def _verified(candidates: Sequence[Candidate], inputs: Inputs) -> list[Candidate]:
    """For each topic and subject, the first candidate that passes on the data."""
    schema = inputs.catalog.schemas[None]
    groups: list[list[Any]] = [
        [check for check, _ in CheckSet.of(sections_of([each])).fitted_to(schema)] if each.entry else []
        for each in candidates
    ]
    # Rivals for one topic have the same id.
    groups = [[c.model_copy(update={"check_id": f"{n} {c.check_id}"}) for c in own] for n, own in enumerate(groups)]
    holds = _passing_ids((check for group in groups for check in group), inputs)
    kept: dict[object, Candidate] = {}
    for candidate, group in zip(candidates, groups, strict=True):
        if all(check.check_id in holds for check in group):
            kept.setdefault((candidate.topic, candidate.subject), candidate)
    return list(kept.values())


def _note(survey: Survey) -> str:
    note = f"Suggested from {counted(survey.rows, 'row')}, on which every check passes. Read it before you rely on it."
    return note + (f" Rules on values need {ENOUGH_ROWS} rows." if survey.rows < ENOUGH_ROWS else "")
