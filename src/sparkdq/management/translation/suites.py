"""Load one table of another tool's files as a suite."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from sparkdq.exceptions import did_you_mean
from sparkdq.management.nodes import Mistakes, Node
from sparkdq.management.suite import Suite, load_suite
from sparkdq.management.translation.draft import Draft, draft_of
from sparkdq.management.translation.model import Rule, Table


def settings_of(draft: Draft, tables: Sequence[Table]) -> dict[str, Any]:
    """The keys of a draft's suite besides its checks. Its references are tables of the data's own database."""
    stored = {table.name: table.stored_as for table in tables}
    references = {name: f"table:{stored.get(name) or name}" for name in draft.references(stored)}
    # The other tools leave it to each rule to judge an empty table.
    settings = {"allow-empty": True, "variables": draft.variables, "references": references}
    return {key: value for key, value in settings.items() if value}


def reason_for(rule: Rule) -> str:
    return "; ".join(line.rstrip(".") for line in str(rule.problem).splitlines())


def load_translated(
    tables: Sequence[Table], file: Path, variables: Mapping[str, object], model: str | None, skip: Collection[str]
) -> Suite:
    """Raises for any rule that is not translated, unless it is skipped."""
    mistakes = Mistakes(str(file))
    draft = draft_of(choose_table(tables, model, str(file)))
    if refused := [rule for rule in draft.left_out if rule.id not in skip]:
        for rule in refused:
            Mistakes(rule.place, f'rule "{rule.id}"', mistakes.found).add(None, f"not translated: {reason_for(rule)}.")
        mistakes.found.append((0, "To run without a rule, name it: --skip ID, or skip=[ID] in Python."))
        raise mistakes.error()
    if not draft.entries:
        mistakes.stop(None, "every check is skipped, so there is nothing to run.")
    # A variable may be another table's, or a skipped rule's.
    known = {name for table in tables for name in table.variables} - draft.variables.keys()
    given = {name: value for name, value in variables.items() if name not in known}
    root = Node.of({"name": draft.table.name, **settings_of(draft, tables), **draft.sections()})
    suite = load_suite(root, file, given, mistakes)
    read = suite.settings.read.with_default_table(draft.table.stored_as or draft.table.name)
    settings = suite.settings.model_copy(update={"read": read})
    return Suite(suite.checks, settings, draft.origins(), tuple(rule.id for rule in draft.left_out))


def choose_table(known: Sequence[Table], model: str | None, file: str) -> Table:
    tables, mistakes = [table for table in known if table.rules], Mistakes(file)
    names = [table.name for table in tables]
    listed = ", ".join(names[:20]) + (", ..." if names[20:] else "")
    if not tables:
        mistakes.stop(None, "it has no rules, so there is nothing to check.")
    if model is None and len(tables) > 1:
        mistakes.stop(None, f"it has rules for several tables. Pick one with --model, or model= in Python: {listed}.")
    if model is not None and model not in names:
        mistakes.stop(None, f'it has no rules for "{model}".{did_you_mean(model, names) or f" It has: {listed}."}')
    return tables[names.index(model) if model else 0]
