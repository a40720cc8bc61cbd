"""What a check must find. Nothing here, or in what it imports to judge by, asks sparkdq or Polars."""

import datetime as dt
from typing import NamedTuple
from zoneinfo import ZoneInfo

from tests.oracle.aggregate_checks import ASSESS
from tests.oracle.row_checks import FAILS
from tests.oracle.sql import CONDITIONS
from tests.oracle.values import grouped


class Run(NamedTuple):
    rows: list
    references: dict
    zone: ZoneInfo
    now: dt.datetime


class Finding(NamedTuple):
    passed: bool
    checked_rows: int
    ids: list
    """The rows that carry the check's error."""
    metrics: dict


def judge(check, run):
    name, seen = check["check"].removesuffix("-check"), _filtered(run.rows, check)
    if name in FAILS:
        ids = sorted(row["id"] for row in seen if FAILS[name](check, row, seen, run))
        return Finding(not ids, len(seen), ids, {})
    reference = run.references[check["reference_dataset"]] if name in ("metric-match", "reconcile") else []
    if name == "reconcile":
        reference = _filtered(reference, check)
    if "group_by" in check:
        return _judge_groups(ASSESS[name], check, seen, reference, run)
    passed, metrics = ASSESS[name](check, seen, reference, run)
    return Finding(passed, len(seen), [] if passed else sorted(row["id"] for row in seen), metrics)


def _filtered(rows, check):
    return [row for row in rows if "where" not in check or CONDITIONS[check["where"]](row)]


def _ungrouped(check):
    return {key: value for key, value in check.items() if key != "group_by"}


def _judge_groups(assess, check, seen, reference, run):
    names, ids, failures = check["group_by"], [], []
    ours, theirs = grouped(seen, names), grouped(reference, names)
    for key, members in sorted((ours | theirs).items()):
        rows = ours.get(key, [])
        passed, metrics = assess(check, rows, theirs.get(key, []), run)
        if not passed:
            ids += [row["id"] for row in rows]
            failures.append({"group": {n: members[0][n] for n in names}, "rows": len(rows), "metrics": metrics})
    metrics = {"groups": len(ours | theirs), "failed_groups": len(failures), "first_failed_groups": failures[:100]}
    passed = not failures if ours or theirs else assess(_ungrouped(check), [], [], run)[0]
    return Finding(passed, len(seen), sorted(ids), metrics)
