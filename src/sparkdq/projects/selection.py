"""Choose the tables and the checks of a run."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import replace

from sparkdq.core import BaseCheck
from sparkdq.exceptions import InvalidCheckConfigurationError, did_you_mean
from sparkdq.management.fitting import stands_for
from sparkdq.projects.tables import Table, Tables


def select(
    tables: Tables, names: Collection[str], tags: Collection[str], skip_tags: Collection[str], skip: Collection[str]
) -> list[Table]:
    """The tables that have a check left, in the project's order. One that has a mistake stays, to be reported."""
    known = tables.project.checked
    _require_known("the project checks no table", names, known)
    chosen = [tables[name] for name in known if not names or name in names]
    if all(table.error is None for table in chosen):
        checks = [check for table in chosen for check in table.checks]
        _require_known("no check has the tag", [*tags, *skip_tags], {tag for each in checks for tag in _tags(each)})
        unused = [each for each in skip if not any(_skipped_ids(table, [each]) for table in chosen)]
        _require_known("no check has the id", unused, {check.check_id for check in checks})
    selected = [each for table in chosen if (each := _narrowed(table, set(tags), set(skip_tags), skip))]
    if not selected:
        raise InvalidCheckConfigurationError("every check is skipped, so there is nothing to run.")
    return selected


def _narrowed(table: Table, tags: set[str], skip_tags: set[str], skip: Collection[str]) -> Table | None:
    checks = table.checks
    by_tag = [each for each in checks if skip_tags & _tags(each)]
    skipped = [*_skipped_ids(table, skip), *(each.check_id for each in by_tag)]
    left = [each for each in checks if each.check_id not in skipped and (not tags or tags & _tags(each))]
    if checks.get_all() and not left:
        return None
    chosen = checks.select(tags=tags & {tag for each in left for tag in _tags(each)}, skip=skipped if left else ())
    # A history keeps a part of a suite apart, by these. A suite that could not be loaded may have any tag.
    without = skip_tags & {tag for each in by_tag for tag in _tags(each)} if left else skip_tags
    chosen.tags = (*(chosen.tags if left else sorted(tags)), *(f"not {tag}" for tag in sorted(without)))
    return replace(table, checks=chosen)


def _skipped_ids(table: Table, skip: Iterable[str]) -> list[str]:
    """An id stands for that check in every table, and `TABLE:ID` for one table's."""
    ids = (each.removeprefix(f"{table.name}:") for each in skip)
    return [id for id in ids if any(id == check.check_id or stands_for(check, id) for check in table.checks)]


def _tags(check: BaseCheck) -> set[str]:
    return set(check._dq_options().tags)


def _require_known(problem: str, names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            raise InvalidCheckConfigurationError(f'{problem} "{name}".{did_you_mean(name, known)}')
