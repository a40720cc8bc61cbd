"""Translate one expectation: find its kind, and add the options that all kinds have."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from sparkdq.management.translation.entries import Entry
from sparkdq.management.translation.gx import column_types, distributions, measures, records, tables, text, values
from sparkdq.management.translation.gx.conditions import where_of
from sparkdq.management.translation.gx.expectation import Expectation
from sparkdq.management.translation.model import OwnCodeError, UntranslatableError

TRANSLATORS = {
    kind: translator
    for family in (column_types, distributions, measures, records, tables, text, values)
    for kind, translator in family.TRANSLATORS.items()
}
_NEEDS_ORDER = 'it goes by the order in which rows are stored. Write a "monotonic-check", with "order-by"'
_NO_TEST = 'there is no such statistical test. A "drift-check" compares distributions'
_REFUSED = {
    "expect_column_values_to_be_increasing": _NEEDS_ORDER,
    "expect_column_values_to_be_decreasing": _NEEDS_ORDER,
    "expect_column_values_to_be_dateutil_parseable": 'dateutil guesses at any spelling. State one, in a "type-check"',
    "expect_column_values_to_match_json_schema": "no check applies a JSON schema",
    "expect_query_results_to_match_comparison": 'it queries another data source. Write a "reconcile-check"',
    "expect_column_bootstrapped_ks_test_p_value_to_be_greater_than": _NO_TEST,
    "expect_column_chisquare_test_p_value_to_be_greater_than": _NO_TEST,
    "expect_column_pair_cramers_phi_value_to_be_less_than": _NO_TEST,
    "expect_column_parameterized_distribution_ks_test_p_value_to_be_greater_than": _NO_TEST,
}
_KEYS = {
    *("type", "expectation_type", "kwargs", "meta", "notes", "description", "severity", "id", "ge_cloud_id"),
    *("expectation_context", "rendered_content", "success_on_last_run"),
}
# These change no verdict.
_IDLE_KWARGS = {
    *("result_format", "catch_exceptions", "include_config", "batch_id", "meta", "notes", "description", "severity"),
    *("output_strftime_format", "profiler_config"),
}
_IDLE_WHEN_OFF = {"auto", "windows", "allow_cross_type_comparisons", "parse_strings_as_datetimes"}
_SEVERITIES = {"critical": None, "warning": "warning", "info": "warning"}


def translate(kind: str, written: Mapping[str, Any], e: Expectation) -> list[Entry]:
    """`written` is the whole expectation, with the keys beside its kwargs."""
    if kind in _REFUSED:
        raise UntranslatableError(_REFUSED[kind])
    if kind not in TRANSLATORS:
        raise OwnCodeError("it is not one of the core expectations")
    if unknown := sorted(written.keys() - _KEYS):
        raise UntranslatableError(f'the key "{unknown[0]}" is not known')
    entries, where = list(TRANSLATORS[kind](e)), where_of(e)
    _refuse_unread(kind, e)
    labels = {**e.kwargs, **written}
    if (severity := str(labels.get("severity") or "critical").lower()) not in _SEVERITIES:
        raise UntranslatableError(f'"severity" must be one of {", ".join(_SEVERITIES)}')
    options = {"where": where, "severity": _SEVERITIES[severity], "description": _description(labels)}
    return [entry.with_options(**options) for entry in entries]


def _refuse_unread(kind: str, e: Expectation) -> None:
    idle = _IDLE_KWARGS | {key for key in _IDLE_WHEN_OFF if not e.kwargs.get(key)}
    if kind.endswith("_to_be_between"):
        # Text is read as a time wherever its bound is one.
        idle.add("parse_strings_as_datetimes")
    if unread := sorted(e.kwargs.keys() - e.asked - idle):
        raise UntranslatableError(f'"{unread[0]}" is not supported here')


def _description(labels: Mapping[str, Any]) -> str:
    meta = labels["meta"] if isinstance(labels.get("meta"), dict) else {}
    return _text_of(labels.get("description") or labels.get("notes") or meta.get("notes"))


def _text_of(notes: object) -> str:
    """Notes are a text, a list of texts, or either of those under `content`."""
    if isinstance(notes, dict):
        return _text_of(notes.get("content"))
    if isinstance(notes, list):
        return " ".join(filter(None, map(_text_of, notes)))
    return notes.strip() if isinstance(notes, str) else ""
