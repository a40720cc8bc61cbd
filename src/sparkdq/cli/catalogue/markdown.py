"""The catalogue as the manual's reference page."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from sparkdq.cli.catalogue.entries import Entry, Parameter, common_parameters, entries

_INTRODUCTION = """\
<!-- Made from the check classes by: python -m sparkdq.cli.catalogue -->

# Checks

A row check judges each row, and an aggregate check judges the rows as a whole. [Rules](rules.md) says what
holds for all of them: NULLs, unreadable values, column names, time and SQL.

Keys are kebab-case in a [suite file](suite-files.md) and snake_case in Python, where the classes come from
`sparkdq.checks`. `sparkdq list` shows this catalogue in a terminal."""


def page() -> str:
    groups = entries(built_in_only=True)
    parts = [_INTRODUCTION]
    for kind, group in groups.items():
        rows = [(f"[`{entry.name}`](#{entry.name})", entry.summary) for entry in group]
        parts.append(_table([f"{kind.capitalize()} check", "Rule"], rows))
    parts += ["## Options on any check", _parameters(common_parameters())]
    for kind, group in groups.items():
        parts += [f"## {kind.capitalize()} checks", *map(_section, group)]
    return "\n\n".join(parts) + "\n"


def _section(entry: Entry) -> str:
    examples = [f"```yaml\n{entry.yaml}\n```", f"```python\n{entry.python}\n```"]
    return "\n\n".join([f"### {entry.name}", *entry.paragraphs, _parameters(entry.parameters), *examples])


def _parameters(parameters: list[Parameter]) -> str:
    words = {None: "required", "null": "none", "[]": "none"}
    rows = [(f"`{key}`", words.get(default, f"`{default}`"), text) for key, default, text in parameters]
    return _table(["Key", "Default", "Meaning"], rows)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)
