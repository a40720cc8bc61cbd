"""The suggested checks as a suite, and as the text of its file."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any

from sparkdq.management import CheckSet
from sparkdq.management.loading import load_data
from sparkdq.reports.files import FileKind
from sparkdq.reports.wording import printable
from sparkdq.suggestions.candidates import Candidate
from sparkdq.suggestions.columns import words_of

_PLAIN = re.compile(r"(?!(true|false|null|yes|no|on|off|y|n)\Z)[a-z_][a-z0-9_-]*", re.IGNORECASE | re.ASCII)


class SuggestedSuite(CheckSet):
    """Checks that `validate` takes. It prints as the YAML that was suggested, with each check's evidence."""

    _text = ""

    @classmethod
    def written(cls, notes: Sequence[str], settings: Mapping[str, Any], kept: Sequence[Candidate]) -> SuggestedSuite:
        checks = list(entries(kept))
        suite = cls._from_suite(load_data({**settings, "checks": checks}))
        lines = [*(f"# {printable(note)}" for note in notes), *_pairs(settings), "checks:"]
        for candidate, entry in zip(kept, checks, strict=True):
            first, *rest = _pairs(entry)
            lines += [f"  # {printable(candidate.evidence)}", f"  - {first}", *(f"    {line}" for line in rest), ""]
        suite._text = "\n".join(lines).rstrip()
        return suite

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the suggested YAML to a file, which is replaced whole or not at all.

        Raises:
            DataAccessError: If the path does not end in `.yml` or `.yaml`, or cannot be written.
        """
        FileKind("suite", (".yml", ".yaml")).save(f"{self}\n", path)

    def __repr__(self) -> str:
        return self._text or super().__repr__()


def entries(candidates: Sequence[Candidate]) -> Iterator[dict[str, Any]]:
    """Each candidate as an entry of a suite file, with a unique id."""
    uses = Counter[str]()
    for each in candidates:
        name = "-".join([*(word for column in each.subject for word in words_of(column[:40])), each.topic])
        uses[name] += 1
        check_id = name if uses[name] == 1 else f"{name}-{uses[name]}"
        yield {"check": each.check, "check-id": check_id, **each.parameters}


def _pairs(mapping: Mapping[str, Any]) -> list[str]:
    return [f"{_flow(key)}: {_flow(value)}" for key, value in mapping.items()]


def _flow(value: Any) -> str:
    """The value as one line of YAML. A YAML library would leave control characters unescaped."""
    match value:
        case bool():
            return str(value).lower()
        case int() | Decimal():
            return f"{Decimal(value):f}"
        case Mapping():
            return f"{{{', '.join(_pairs(value))}}}"
        case list():
            return f"[{', '.join(map(_flow, value))}]"
        case str() if _PLAIN.fullmatch(value):
            return value
        case str() if value.isprintable():
            return "'" + value.replace("'", "''") + "'"
    return '"' + printable(value.replace("\\", "\\\\").replace('"', '\\"')) + '"'
