"""Write a report in the format that its file's extension names, whole or not at all."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sparkdq.exceptions import DataAccessError
from sparkdq.files import real_path, replace_file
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


def report_target(path: str | os.PathLike[str], suffixes: Collection[str] = ()) -> Path:
    """The file that saving to this path would write. Raises if it could not."""
    target = real_path(path)
    try:
        if Path(path).suffix.lower() not in (suffixes := suffixes or _FORMATS):
            problem = f"its name must end in {' or '.join(suffixes)}"
        elif not target.parent.is_dir():
            problem = "its folder does not exist"
        elif target.exists() and not target.is_file():
            problem = "it exists, and is not a regular file"
        elif not os.access(target.parent, os.W_OK | os.X_OK):
            problem = "its folder is not writable"
        else:
            return target
    except OSError as error:
        problem = str(error.strerror).lower()
    raise _refusal(path, problem)


def save_report(report: Report, path: str | os.PathLike[str]) -> None:
    report_target(path)
    save_text(_FORMATS[Path(path).suffix.lower()](report), path)


def save_text(text: str, path: str | os.PathLike[str], suffixes: Collection[str] = ()) -> None:
    target = report_target(path, suffixes)
    try:
        # A lone surrogate has no UTF-8 form, and its backslash form is also JSON's.
        replace_file(target, text.encode(errors="backslashreplace"))
    except OSError as error:
        raise _refusal(path, str(error.strerror).lower()) from None


def _refusal(path: str | os.PathLike[str], problem: str) -> DataAccessError:
    return DataAccessError(f"{os.fspath(path)}: cannot write the report: {problem}.")
