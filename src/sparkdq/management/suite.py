"""From a suite's tree to its checks and settings, with every mistake told at once."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from sparkdq.checks.queries import FILL, QueryCheck
from sparkdq.checks.row_counts import RowCountMinCheck
from sparkdq.core import BaseCheck, BaseCheckConfig
from sparkdq.core.fields import kebab, sql_fields
from sparkdq.core.registry import config_class
from sparkdq.exceptions import UnknownCheckError, did_you_mean
from sparkdq.management.building import build
from sparkdq.management.fitting import SHORT_COLUMN
from sparkdq.management.naming import name_checks
from sparkdq.management.nodes import Mistakes, Node
from sparkdq.management.settings import Settings
from sparkdq.management.short_form import SECTIONS, Expander
from sparkdq.management.source_variables import fill_query
from sparkdq.management.sql_variables import VARIABLE
from sparkdq.management.variables import Variables
from sparkdq.plugin.loading import load_installed

MAX_CHECKS = 5_000
KEYS = (*SECTIONS, "variables", *map(kebab, Settings.model_fields))


class Suite(NamedTuple):
    checks: list[BaseCheck]
    settings: Settings
    origins: dict[str, str]
    """Each check's `file:line`, by its id."""
    skipped: tuple[str, ...] = ()


def load_suite(root: Node, file: Path | None, given: Mapping[str, object], mistakes: Mistakes) -> Suite:
    """The suite in a parsed document. `given` holds the caller's values for its variables."""
    sections = _sections(root, mistakes)
    variables = Variables(sections.pop("variables", None), given, mistakes)
    variables.limit_growth(sections.values(), mistakes)
    expander = Expander(variables, mistakes)
    listed = {name: sections.pop(name) for name in list(sections) if name in SECTIONS}
    entries = [entry for name, node in listed.items() for entry in expander.entries(name, node)]
    if beyond := entries[MAX_CHECKS:]:
        mistakes.stop(beyond[0].node.line, f"the suite has more than the limit of {MAX_CHECKS:,} checks.")
    if (file or listed.keys() - {"checks"}) and not entries and not mistakes.found:
        mistakes.add(next((node.line for node in listed.values()), None), "the suite has no checks.")
    name_checks(entries)
    usable = {key: node for key, node in sections.items() if not variables.lacks_value(node)}
    settings = build(Settings.model_validate, variables.fill_settings(Node(usable, root.line), mistakes), mistakes)

    mappings = (entry.node.value for entry in entries if isinstance(entry.node.value, dict))
    load_installed(variables.fill(mapping["check"]).plain() for mapping in mappings if "check" in mapping)

    checks, first_lines = [], dict[str, int | None]()
    for number, (entry, column, spellings, _) in enumerate(entries, 1):
        if variables.lacks_value(entry):
            continue
        check_id = _id_of(variables.fill(entry))
        own = mistakes.about(f'check "{check_id}"' if check_id else f"check number {number}", spellings)
        if check_id in first_lines:
            other = f"the check on line {first_lines[check_id]}" if file else "another check"
            own.add(entry.line, f"{other} has the same id.")
        elif check_id:
            first_lines[check_id] = entry.line
        if (check := _check(entry, variables, own)) is not None:
            checks.append(check)
            if column is not None:
                vars(check)[SHORT_COLUMN] = column
    if mistakes.found or settings is None:
        raise mistakes.error()
    origins = {check_id: place for check_id, line in first_lines.items() if (place := mistakes.place(line))}
    return Suite(checks, settings.located(file, variables.values), origins)


def _sections(root: Node, mistakes: Mistakes) -> dict[str, Node]:
    if isinstance(root.value, list | None):
        return {"checks": root} if root.value is not None else {}
    if not isinstance(root.value, dict):
        mistakes.stop(root.line, 'a suite is a list of checks, or a mapping with the key "columns" or "checks".')
    if "check" in root.value and not isinstance(root.value["check"].value, list):
        mistakes.stop(root.line, 'a suite is a list of checks, even if it has only one. Start it with "- ".')
    sections = {}
    for key, node in root.value.items():
        if kebab(str(key)) not in KEYS:
            mistakes.add(node.line, f'unknown key "{key}".{did_you_mean(str(key), KEYS)}')
        elif node.value is not None:  # A section whose lines are all commented out is null.
            sections[key] = node
    if root.value.keys().isdisjoint(SECTIONS) and not mistakes.found:
        mistakes.add(root.line, 'the key "columns" or "checks" is missing.')
    return sections


def _id_of(entry: Node) -> str | None:
    if isinstance(entry.value, BaseCheck | BaseCheckConfig):
        return entry.value.check_id
    node = entry.value.get("check-id", entry.value.get("check_id")) if isinstance(entry.value, dict) else None
    return None if node is None else node.value if isinstance(node.value, str) else node.spelling


def _check(entry: Node, variables: Variables, mistakes: Mistakes) -> BaseCheck | None:
    if isinstance(entry.value, BaseCheck | BaseCheckConfig):
        return as_check(entry.value)
    if not isinstance(entry.value, dict):
        mistakes.add(entry.line, 'a check is a line of SQL, or a mapping with the key "check".')
        return None
    if "check" not in entry.value:
        mistakes.add(entry.line, 'the key "check", which names the kind of check, is missing.')
        return None
    kind = variables.fill(entry.value["check"])
    try:
        config = config_class(kind.plain())
    except UnknownCheckError as error:
        mistakes.add(kind.line, str(error))
        return None
    own = Node({str(key): node for key, node in entry.value.items() if key != "check"}, entry.line)
    texts = {kebab(key): node.value for key, node in own.value.items() if isinstance(node.value, str)}
    variable = {key.replace("-", "_") for key, text in texts.items() if VARIABLE.fullmatch(text)}
    check = build(partial(_make_check, config, variable), variables.fill_check(own, config, mistakes), mistakes)
    templates = {name: texts[kebab(name)] for name in sql_fields(config) if "${" in texts.get(kebab(name), "")}
    if isinstance(check, QueryCheck) and "${" in texts.get("query", ""):
        templates["query"] = texts["query"]
        vars(check)[FILL] = partial(fill_query, texts["query"], variables.values)
    if check is not None and templates:
        # A filter on `${day}` is the same filter every day, and a history has to see that.
        vars(check)["_dq_templates"] = templates
    return check


def _make_check(config: type[BaseCheckConfig], variable: set[str], keywords: dict[str, Any]) -> BaseCheck:
    """Build a check. `variable` names the parameters that variables fill: such a `min-count` may be 0."""
    floor = next((key for key in keywords if kebab(key) == "min-count"), "")
    if config is RowCountMinCheck and "min_count" in variable and str(keywords.get(floor)) == "0":
        return RowCountMinCheck(**keywords | {floor: 1}).model_copy(update={"min_count": 0})
    check = config(**keywords).to_check()
    if variable:
        vars(check)["_dq_variable_parameters"] = variable
    return check


def as_check(check: BaseCheckConfig | BaseCheck) -> BaseCheck:
    if isinstance(check, BaseCheckConfig):
        return check.to_check()
    if not isinstance(check, BaseCheck):
        raise TypeError(f"expected a check or its config, not {type(check).__name__}.")
    return check
