"""Runs the examples on the pages about suite files, the command line and reports."""

from pathlib import Path

import pytest

from tests.project.pages import ROOT, SHARING_FILES, blocks_of

BLOCKS = [block for page in SHARING_FILES for block in blocks_of(ROOT / page)]


def blocks(language):
    return [block.text for block in BLOCKS if block.language == language]


@pytest.fixture(autouse=True)
def _files_shown(folder):
    """A block whose first line is `# name` is that file. In YAML the line is a comment, and stays."""
    for language in ("yaml", "csv"):
        for text in blocks(language):
            heading, _, rows = text.partition("\n")
            Path(heading.removeprefix("# ")).write_text(text if language == "yaml" else rows)


@pytest.mark.parametrize("session", blocks("console"), ids=lambda text: text.split()[2])
def test_a_command_prints_what_the_manual_shows(sparkdq, session):
    command, _, shown = session.partition("\n")
    _, out, err = sparkdq(command.removeprefix("$ sparkdq "))
    assert out + err == shown


@pytest.mark.parametrize("code", blocks("python"), ids=lambda _: "example")
def test_a_python_example_runs(code):
    exec(code, {})
