"""Save a project's run as a static site: `index.html`, and a page for each table in `tables/`."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from sparkdq.exceptions import DataAccessError
from sparkdq.reports.files import FileKind
from sparkdq.reports.html import render_report
from sparkdq.reports.html.overview import PAGES_FOLDER, page_of, render_overview

if TYPE_CHECKING:
    from sparkdq.reports.project import ProjectReport

_INDEX = "index.html"
_PAGE = FileKind("site", [".html"])


def require_site_folder(folder: str | os.PathLike[str], tables: Iterable[str] = ()) -> None:
    """Raise if a site could not be saved in this folder. Nothing is written.

    Args:
        folder: A local folder, which need not exist.
        tables: The names of the tables that will get a page.

    Raises:
        DataAccessError: If it cannot be written, or if a page would replace a file that is not the site's own.

    Example:
        require_site_folder("site", ["orders", "customers"])
    """
    root = Path(folder)
    for page in (_INDEX, *map(page_of, tables)):
        _PAGE.target(root / page)
        file = root.expanduser() / page
        if os.path.lexists(file) and not _is_own(file):
            raise DataAccessError(
                f"{root / page}: cannot write the site: this file is not a page of a sparkdq site. "
                "Move it, or choose another folder."
            )
    # Any name shows whether the pages' folder can be written.
    _PAGE.target(root / page_of(""))


def save_site(report: ProjectReport, folder: str | os.PathLike[str]) -> None:
    """Write the overview and a page for each table that ran. Each file is replaced whole or not at all.

    The site's earlier pages of other tables are deleted, so that none passes for this run's. Other files are left.

    Args:
        report: A project's run.
        folder: A local folder. It is made if it is missing.

    Raises:
        DataAccessError: If it cannot be written, or if a page would replace a file that is not the site's own.

    Example:
        save_site(sparkdq.run("sparkdq.yml"), "site")
    """
    root = Path(folder)
    require_site_folder(root, [table.name for table in report.tables])
    for table in report.tables:
        page = render_report(table.report, back=f"../{_INDEX}", owner=table.owner)
        _save_page(page, root / page_of(table.name))
    _delete_other_pages(root, {page_of(table.name) for table in report.tables})
    _save_page(render_overview(report, links=True), root / _INDEX)


def _save_page(html: str, file: Path) -> None:
    _PAGE.save(_signature(file) + html, file)


def _delete_other_pages(root: Path, current: set[str]) -> None:
    for file in (root.expanduser() / PAGES_FOLDER).glob("*.html"):
        if f"{PAGES_FOLDER}/{file.name}" not in current and _is_own(file):
            try:
                file.unlink(missing_ok=True)
            except OSError as error:
                raise DataAccessError(f"{file}: cannot delete this earlier page: {error.strerror}.") from None


def _signature(file: Path) -> str:
    """How a page starts. It names the file, so that a copy which someone keeps under another name is theirs."""
    return f"<!-- sparkdq site 1: {file.name} -->"


def _is_own(file: Path) -> bool:
    signature = os.fsencode(_signature(file))
    try:
        if file.is_symlink() or not file.is_file():
            return False
        with file.open("rb") as stream:
            return stream.read(len(signature)) == signature
    except OSError:
        return False
