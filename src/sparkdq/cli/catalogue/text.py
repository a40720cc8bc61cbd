"""The catalogue for a terminal."""

from __future__ import annotations

import textwrap

from sparkdq.cli.catalogue.entries import Entry, Parameter, common_parameters, entries


def overview(width: int) -> str:
    sections = [
        f"{kind.capitalize()} checks\n{_columns([(entry.name, entry.summary) for entry in group], width)}"
        for kind, group in entries().items()
    ]
    sections.append(f"Options on any check\n{_parameters(common_parameters(), width)}")
    return "\n\n".join([*sections, "`sparkdq list CHECK` shows a check's parameters and an example."])


def details(name: str, width: int) -> str:
    entry = Entry.named(name)
    return "\n\n".join(
        [
            f"{entry.name} ({entry.kind} check)",
            *(textwrap.fill(paragraph, width) for paragraph in entry.paragraphs),
            f"Parameters\n{_parameters(entry.parameters, width)}",
            f"In YAML\n{textwrap.indent(entry.yaml, '  ')}",
            f"In Python\n{textwrap.indent(entry.python, '  ')}",
            "`sparkdq list` ends with the options that any check takes.",
        ]
    )


def _parameters(parameters: list[Parameter], width: int) -> str:
    notes = {None: "Required.", "null": "", "[]": ""}
    rows = [(key, f"{text} {notes.get(default, f'Default: {default}.')}") for key, default, text in parameters]
    return _columns(rows, width)


def _columns(rows: list[tuple[str, str]], width: int) -> str:
    left = max((len(name) for name, _ in rows), default=0) + 4
    return "\n".join(
        textwrap.fill(f"  {name}".ljust(left) + text, width, subsequent_indent=" " * left) for name, text in rows
    )
