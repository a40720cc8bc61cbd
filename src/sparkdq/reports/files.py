"""Write a report in the format that its file's extension names."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Collection
from pathlib import Path
from typing import TYPE_CHECKING

from sparkdq.exceptions import DataAccessError
from sparkdq.reports import junit, markdown

if TYPE_CHECKING:
    from sparkdq.reports.model import Report


def _html(report: Report) -> str:
    from sparkdq.reports.html import render_report

    return render_report(report)


def _json(report: Report) -> str:
    return json.dumps(report.to_dict(), indent=2, ensure_ascii=False, allow_nan=False) + "\n"


_FORMATS: dict[str, Callable[[Report], str]] = {
    ".json": _json,
    ".html": _html,
    ".md": markdown.render,
    ".xml": junit.render,
}


def is_html(path: str) -> bool:
    return Path(path).suffix.lower() == ".html"


def report_target(path: str | os.PathLike[str], suffixes: Collection[str] = ()) -> Path:
    """The file that saving to this path would write. Raises if it could not."""
    target = Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111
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
    draft = target.with_name(f".sparkdq-{os.urandom(8).hex()}.tmp")
    try:
        # A lone surrogate has no UTF-8 form, and its backslash form is also JSON's.
        draft.write_text(text, encoding="utf-8", errors="backslashreplace")
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except OSError as error:
        raise _refusal(path, str(error.strerror).lower()) from None
    finally:
        draft.unlink(missing_ok=True)


def _refusal(path: str | os.PathLike[str], problem: str) -> DataAccessError:
    return DataAccessError(f"{os.fspath(path)}: cannot write the report: {problem}.")
