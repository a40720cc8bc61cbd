"""Runs the docs' examples. A page's blocks share a namespace, and a folder that holds `examples/`."""

import doctest
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from importlib import import_module
from types import ModuleType
from unittest.mock import patch

import pytest

from sparkdq.core.registry import REGISTRY
from tests.project.pages import PAGES, ROOT, SHARING_FILES, blocks_of


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def uses_spark(page):
    programs = [block.text for block in blocks_of(page) if block.is_program]
    return any(re.search(r"\bpyspark\b|\bspark\.\w", program) for program in programs)


# What a page's prose tells the reader to import.
IMPORTS = {"docs/checks.md": "from sparkdq.checks import *"}

PYTHON_PAGES = [
    page for page in PAGES if name_of(page) not in SHARING_FILES and any(block.is_program for block in blocks_of(page))
]
COMMAND_PAGES = [page for page in PAGES if any(block.commands for block in blocks_of(page))]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    return tmp_path


@pytest.fixture
def namespace(monkeypatch):
    # Pydantic looks a class's annotations up in its module.
    monkeypatch.setitem(sys.modules, "page", ModuleType("page"))
    # A page's custom checks are forgotten afterwards. The built-in ones must be registered first, to stay.
    import_module("sparkdq.checks")
    with patch.dict(REGISTRY):
        yield vars(sys.modules["page"])


def saving_files(page, folder):
    for block in blocks_of(page):
        if block.file:
            (folder / block.file).parent.mkdir(parents=True, exist_ok=True)
            (folder / block.file).write_text(block.text, encoding="utf-8")
        yield block


def run_python(page, folder, namespace):
    exec(IMPORTS.get(name_of(page), ""), namespace)
    for block in saving_files(page, folder):
        if block.is_program:
            # The padding makes a traceback point at the page's own line.
            exec(compile("\n" * block.line + block.text, page, "exec"), namespace)


@pytest.mark.parametrize("page", [page for page in PYTHON_PAGES if not uses_spark(page)], ids=name_of)
def test_python_examples_run(page, folder, namespace):
    run_python(page, folder, namespace)


@pytest.mark.parametrize("page", [page for page in PYTHON_PAGES if uses_spark(page)], ids=name_of)
def test_spark_examples_run(page, folder, namespace, spark):
    namespace["spark"] = spark
    run_python(page, folder, namespace)


@pytest.mark.parametrize("page", COMMAND_PAGES, ids=name_of)
def test_commands_run_and_print_what_is_shown(page, folder):
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    variables = os.environ | {"PATH": path, "PYTHONUTF8": "1"}
    matches = doctest.OutputChecker().check_output
    for block in saving_files(page, folder):
        for command, shown in block.commands:
            done = subprocess.run(command, shell=True, env=variables, capture_output=True, encoding="utf-8")
            printed = done.stdout + done.stderr
            story = f"{name_of(page)}:{block.line}: {command}\n{printed}"
            if shown.strip():
                flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
                assert matches(shown, printed, flags), story
            else:
                assert done.returncode == (1 if "The gate is closed" in printed else 0), story
