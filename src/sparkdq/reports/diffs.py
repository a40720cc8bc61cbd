"""The report of `sparkdq diff`, and the files that it is saved as."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from sparkdq.reports import diff_forms
from sparkdq.reports.differences import Differences
from sparkdq.reports.files import FileKind, is_html, json_text
from sparkdq.reports.json_values import to_json_value
from sparkdq.reports.loading import first_mistake, load_json, require_format

FORMAT_VERSION = 1
DIFF_FILE = FileKind("report", (".json", ".html", ".md"))


@dataclass(frozen=True, kw_only=True, repr=False)
class Diff(Differences):
    """What differs between two tables. `print` shows it as the terminal does, and a notebook shows it as HTML.

    `equal` is the verdict. `missing`, `extra` and `changed` count rows, and `columns` the changed rows by column.

    Example:
        found = sparkdq.diff("old.parquet", "new.parquet", key="id")
        found.save("diff.html")
        assert found.equal, found.columns
    """

    old: str | None
    """Its path or table. None for a frame."""
    new: str | None
    engine: str

    def to_dict(self) -> dict[str, Any]:
        """The diff as plain values that strict JSON can hold. `from_dict` reads them back."""
        about = {"old": self.old, "new": self.new, "engine": self.engine}
        return {"format_version": FORMAT_VERSION, "equal": self.equal, **about, **to_json_value(self)}

    @staticmethod
    def from_dict(stored: Mapping[str, Any]) -> Diff:
        """Rebuild a diff from what `to_dict` gave, in this version or an earlier one. Unknown keys are ignored."""
        require_format(stored, FORMAT_VERSION)
        try:
            return TypeAdapter(Diff).validate_python(stored)
        except ValidationError as error:
            refusal = first_mistake(error)
        raise refusal

    @staticmethod
    def load(path: str | os.PathLike[str]) -> Diff:
        """Open a diff that was saved as JSON. Raises `DataAccessError` if it is none, or is in a newer format."""
        return load_json(Diff.from_dict, path)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write `.json`, `.html` or `.md`. The file is replaced whole, or not at all."""
        DIFF_FILE.target(path)
        if is_html(path):
            from sparkdq.reports.html import render_diff

            DIFF_FILE.save(render_diff(self), path)
        else:
            is_json = Path(path).suffix.lower() == ".json"
            DIFF_FILE.save(json_text(self.to_dict()) if is_json else diff_forms.markdown(self), path)

    def __bool__(self) -> bool:
        raise TypeError("a diff is neither true nor false, as `if diff` could be read both ways. Test its `equal`.")

    def __repr__(self) -> str:
        counts = f"{self.missing:,} missing, {self.extra:,} extra, {self.changed:,} changed"
        return f"<Diff: {'equal' if self.equal else f'not equal, {counts}'}>"

    def _repr_html_(self) -> str:
        from sparkdq.reports.html import framed, render_diff

        return framed(render_diff(self))

    def __str__(self) -> str:
        return diff_forms.text(self)
