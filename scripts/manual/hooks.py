"""MkDocs hooks: add the pages that are not in `docs/`, and adapt Markdown that was written for GitHub."""

import posixpath
import re
from pathlib import Path

from mkdocs.structure.files import File

from sparkdq.cli.catalogue import markdown as catalogue
from sparkdq.cli.catalogue.entries import entries

ROOT = Path(__file__).parents[2]
# Files from outside `docs/`. Each has the same path in the site as in the repository.
BORROWED = ["CHANGELOG.md", "CONTRIBUTING.md", "examples/flights/*"]
CHECKS = entries(built_in_only=True)
CHECK_PAGES = {entry.name: f"checks/{entry.name}.md" for group in CHECKS.values() for entry in group}
LINK = re.compile(r"(?<=\]\()[\w./#-]+(?=\))")
SEE_ALSO = """\
Import the class from `sparkdq.checks`. It also takes the [options on any check](#options-on-any-check), such as
`severity` and `where`. [Rules](rules.md) says how every check treats NULLs, names and times.
"""


def on_config(config):
    """List each check's page in the navigation, after the catalogue's index."""
    (section,) = (item["Checks"] for item in config.nav if "Checks" in item)
    for kind, group in CHECKS.items():
        section.append({f"{kind.capitalize()} checks": [CHECK_PAGES[entry.name] for entry in group]})


def on_files(files, config):
    files.remove(files.get_file_from_path("checks.md"))
    for path, text in _catalogue_pages():
        files.append(File.generated(config, path, content=text))
    for pattern in BORROWED:
        for file in ROOT.glob(pattern):
            files.append(File.generated(config, file.relative_to(ROOT).as_posix(), abs_src_path=str(file)))
    for file in Path(__file__).with_name("api").glob("*.md"):
        files.append(File.generated(config, f"api/{file.name}", abs_src_path=str(file)))


def on_page_markdown(markdown, page, **_):
    path = page.file.src_uri
    if path == "index.md":
        page.meta["search"] = {"boost": 2}  # It defines the terms that every other page uses.
    return LINK.sub(lambda link: _site_link(link[0], path), markdown)


def on_page_content(html, **_):
    r"""In a table's code, GitHub reads `\|` as `|`, and Python-Markdown keeps the backslash."""
    return re.sub(r"(?s)<td>.*?</td>", lambda cell: cell[0].replace(r"\|", "|"), html)


def _catalogue_pages():
    """The catalogue, which is one page on GitHub, as an index and a page for each check."""
    index, *sections = re.split(r"(?m)^### ", re.sub(r"(?m)^## \w+ checks\n", "", catalogue.page()))
    yield "checks.md", index
    for section in sections:
        name = section.partition("\n")[0]
        text = f"# {section.strip()}\n\n{SEE_ALSO}".replace("\n| Key |", "\n## Parameters\n\n| Key |", 1)
        text = text.replace("\n```yaml", "\n## Example\n\n```yaml", 1)
        # The page is one folder below the one that its links were written for.
        text = text.replace("](#", "](checks.md#")
        yield CHECK_PAGES[name], LINK.sub(r"../\g<0>", text)


def _site_link(link, page):
    """A link that is relative to a page's place in the repository, as one relative to its place in the site."""
    is_borrowed = any(Path(page).match(pattern) for pattern in BORROWED)
    source = page if is_borrowed else f"docs/{page}"
    path, mark, anchor = link.partition("#")
    target = posixpath.normpath(posixpath.join(posixpath.dirname(source), path)) if path else source
    if target == "docs/checks.md" and anchor in CHECK_PAGES:
        target, mark, anchor = CHECK_PAGES[anchor], "", ""
    target = "index.md" if target == "README.md" else target.removeprefix("docs/")
    return posixpath.relpath(target, posixpath.dirname(page) or ".") + mark + anchor
