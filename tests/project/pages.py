"""The code blocks of the Markdown pages.

The line above a block may be `<!-- no-run -->`, to leave it out, or `<!-- file: name -->`, to save it.
"""

import re
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("examples/*/README.md"))]
# These pages share one set of files, so tests/cli/test_manual.py runs them together.
SHARING_FILES = ["docs/suite-files.md", "docs/command-line.md", "docs/reports.md"]


class Block(NamedTuple):
    language: str
    text: str
    line: int
    file: str | None

    @property
    def is_program(self):
        return self.language == "python" and not self.file

    @property
    def commands(self):
        """Each `sparkdq` command on the examples, with the output that a console block shows for it."""
        text = self.text.replace("\\\n", " ")
        if self.language == "console":
            entries = [entry.partition("\n")[::2] for entry in re.split(r"(?m)^\$ ", text)[1:]]
        else:
            entries = [(line, "") for line in text.splitlines() if self.language in ("sh", "bash")]
        return [entry for entry in entries if re.match(r"sparkdq .*examples/", entry[0])]


def blocks_of(page):
    text = page.read_text(encoding="utf-8")
    lines = text.split("\n")
    for token in MarkdownIt().parse(text):
        if token.type != "fence":
            continue
        above = "\n".join(lines[: token.map[0]]).rstrip().rpartition("\n")[2].strip()
        if above != "<!-- no-run -->":
            file = re.fullmatch(r"<!-- file: (\S+) -->", above)
            yield Block(token.info.strip(), token.content, token.map[0] + 1, file and file[1])
