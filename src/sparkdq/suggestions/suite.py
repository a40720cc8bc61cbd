"""The suggested checks as a suite, and as the text of its file."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sparkdq.management import CheckSet
from sparkdq.management.loading import load_data
from sparkdq.management.short_form import SECTIONS
from sparkdq.management.writing import as_key, as_yaml, shortest
from sparkdq.reports.files import FileKind
from sparkdq.reports.wording import printable
from sparkdq.suggestions.candidates import Candidate


class SuggestedSuite(CheckSet):
    """Checks that `validate` takes. It prints as the YAML that was suggested, with each check's evidence."""

    _text = ""

    @classmethod
    def written(cls, note: str, settings: Mapping[str, Any], kept: Sequence[Candidate]) -> SuggestedSuite:
        suite = cls._from_suite(load_data({**settings, **sections_of(kept)}))
        suite._text = "\n".join([*_pairs(settings), *_lines(note, kept)])
        return suite

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the suggested YAML to a file, which is replaced whole or not at all.

        Raises:
            DataAccessError: If the path does not end in `.yml` or `.yaml`, or cannot be written.
        """
        FileKind("suite", (".yml", ".yaml")).save(f"{self}\n", path)

    def __repr__(self) -> str:
        return self._text or super().__repr__()


def sections_of(candidates: Sequence[Candidate]) -> dict[str, Any]:
    """The candidates as the sections of a short suite."""
    sections: dict[str, Any] = {}
    for section in SECTIONS:
        own = [each for each in candidates if each.section == section and each.entry]
        if own and section == "columns":
            sections[section] = {
                name: shortest([each.entry for each in group]) for name, group in _by_column(own).items()
            }
        elif own:
            sections[section] = own[0].entry if section == "rows" else [each.entry for each in own]
    return sections


def _by_column(candidates: Sequence[Candidate]) -> dict[str, list[Candidate]]:
    groups: dict[str, list[Candidate]] = {}
    for each in candidates:
        groups.setdefault(each.subject[0], []).append(each)
    return groups


def _lines(note: str, kept: Sequence[Candidate]) -> Iterator[str]:
    sections = sections_of(kept)
    yield f"columns:  # {printable(note)}" if "columns" in sections else f"# {printable(note)}"
    for name, group in _by_column([each for each in kept if each.section == "columns"]).items():
        rules = sections.get("columns", {}).get(name)
        yield _commented(f"  {as_key(name, '  ')}: {as_yaml(rules)}" if rules else f"  # {as_yaml(name)}:", group)
    for section in ("rows", "unique", "checks"):
        own = [each for each in kept if each.section == section]
        if len(own) == 1:
            yield _commented(f"{section}: {as_yaml(sections[section])}", own)
        elif own:
            yield f"{section}:"
            yield from (_commented(f"  - {as_yaml(each.entry)}", [each]) for each in own)


def _commented(line: str, candidates: Sequence[Candidate]) -> str:
    evidence = " ".join(each.evidence for each in candidates if each.evidence)
    return f"{line}  # {printable(evidence)}" if evidence else line


def _pairs(mapping: Mapping[str, Any]) -> list[str]:
    return [f"{as_yaml(key)}: {as_yaml(value)}" for key, value in mapping.items()]
