"""Save a report, a profile or the like in the format that its extension names, whole or not at all."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from sparkdq.exceptions import DataAccessError
from sparkdq.files import real_path, replace_file
from sparkdq.locations import is_url
from sparkdq.reports import junit, markdown

if TYPE_CHECKING:
    from sparkdq.reports.model import Report


def _html(report: Report) -> str:
    from sparkdq.reports.html import render_report

    return render_report(report)


def json_text(values: Mapping[str, Any]) -> str:
    return json.dumps(values, indent=2, ensure_ascii=False, allow_nan=False) + "\n"


_FORMATS: dict[str, Callable[[Report], str]] = {
    ".json": lambda report: json_text(report.to_dict()),
    ".html": _html,
    ".md": markdown.render,
    ".xml": junit.render,
}


def is_html(path: str | os.PathLike[str]) -> bool:
    return Path(path).suffix.lower() == ".html"


class FileKind(NamedTuple):
    name: str
    """What an error calls it."""
    suffixes: Collection[str]

    def target(self, path: str | os.PathLike[str]) -> Path:
        """The file that saving to this path would write. Raises if it could not."""
        if is_url(os.fspath(path)):  # It is not repeated, as it may hold a password or a signature.
            raise DataAccessError(f"cannot write the {self.name} to a URL. Give a path on this machine.")
        target = real_path(path)
        try:
            folder = next((each for each in target.parents if each.exists()), target)
            if Path(path).suffix.lower() not in self.suffixes:
                problem = f"its name must end in {' or '.join(self.suffixes)}"
            elif not folder.is_dir():
                problem = f"{folder.name} is a file, and not a folder"
            elif target.exists() and not target.is_file():
                problem = "it exists, and is not a regular file"
            elif not os.access(folder, os.W_OK | os.X_OK):
                problem = "its folder is not writable"
            else:
                return target
        except OSError as error:
            problem = str(error.strerror).lower()
        raise self._refusal(path, problem)

    def save(self, text: str, path: str | os.PathLike[str]) -> None:
        target = self.target(path)
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            # A lone surrogate has no UTF-8 form, and its backslash form is also JSON's.
            replace_file(target, text.encode(errors="backslashreplace"))
        except OSError as error:
            raise self._refusal(path, str(error.strerror).lower()) from None

    def _refusal(self, path: str | os.PathLike[str], problem: str) -> DataAccessError:
        return DataAccessError(f"{os.fspath(path)}: cannot write the {self.name}: {problem}.")


REPORT_FILE = FileKind("report", _FORMATS)


def save_report(report: Report, path: str | os.PathLike[str]) -> None:
    REPORT_FILE.target(path)
    REPORT_FILE.save(_FORMATS[Path(path).suffix.lower()](report), path)
