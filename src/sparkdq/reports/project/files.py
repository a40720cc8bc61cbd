"""Save a project's report as one file, in the format that its extension names, or as a site."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from sparkdq.exceptions import DataAccessError
from sparkdq.reports import junit
from sparkdq.reports.files import FileKind, is_html, json_text
from sparkdq.reports.project import markdown, wording

if TYPE_CHECKING:
    from sparkdq.reports.project.model import ProjectReport

_FORMATS: dict[str, Callable[[ProjectReport], str]] = {
    ".json": lambda project: json_text(project.to_dict()),
    ".md": markdown.render,
    ".xml": lambda project: junit.document(
        wording.heading(project) if project.tags else project.name,
        [junit.suite_element(t.report, t.name) for t in project],
    ),
}
_FILE = FileKind("report", _FORMATS)


def is_site(path: str | os.PathLike[str]) -> bool:
    return Path(path).suffix.lower() not in _FORMATS or os.fspath(path).endswith(("/", os.sep))


def require_writable(path: str | os.PathLike[str], tables: Iterable[str] = ()) -> None:
    if "://" in os.fspath(path):  # It is not repeated, as it may hold a password.
        raise DataAccessError("a report is saved on this machine, and not at a URL.")
    if not is_site(path):
        _FILE.target(path)
    elif is_html(path) and not Path(path).is_dir():
        raise DataAccessError(f"{os.fspath(path)}: a project's HTML is a site. Give a folder, such as site.")
    else:
        from sparkdq.reports.site import require_site_folder

        require_site_folder(path, tables)


def save_project(project: ProjectReport, path: str | os.PathLike[str]) -> None:
    require_writable(path)
    if is_site(path):
        from sparkdq.reports.site import save_site

        save_site(project, path)
    else:
        _FILE.save(_FORMATS[Path(path).suffix.lower()](project), path)
