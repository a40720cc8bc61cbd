import json
import sys
from pathlib import Path
from unittest.mock import patch

import pytest
from jsonschema import Draft7Validator

import sparkdq.checks as built_in
from sparkdq.core.registry import REGISTRY
from sparkdq.management import CheckSet

PLUGIN = '''\
from sparkdq.core import ConditionCheck, sql


class MultipleOfCheck(ConditionCheck, name="multiple-of-check"):
    """A column must be a multiple of a factor."""

    column: str
    step_size: int

    def holds(self, table):
        return sql(":value % :step = 0", value=table.column(self.column), step=self.step_size)
'''
SUITE = [{"check": "multiple-of-check", "check-id": "even", "column": "id", "step-size": 2}]


@pytest.fixture(autouse=True)
def _plugins_forgotten(folder, monkeypatch):
    monkeypatch.setattr(sys, "path", [place for place in sys.path if place])
    Path("even.json").write_text(json.dumps(SUITE))
    with patch.dict(REGISTRY):
        yield
    for name in [name for name in sys.modules if name.startswith(("acme", "sparkdq_plugin_"))]:
        del sys.modules[name]


@pytest.fixture
def install(folder, monkeypatch):
    def install(package, code):
        site = folder / f"site-{package}"
        (info := site / f"{package}-1.0.dist-info").mkdir(parents=True)
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[sparkdq.checks]\n{package} = {package}_checks\n")
        (site / f"{package}_checks.py").write_text(code)
        monkeypatch.syspath_prepend(site)

    return install


@pytest.mark.parametrize("plugin", ["acme.email", "acme/email.py"])
@pytest.mark.parametrize(
    ("command", "status", "shown"),
    [
        ("check even.json orders.csv", 1, "2 of 3 rows"),
        ("lint even.json orders.csv", 0, "no mistakes"),
        ("explain even.json orders.csv", 0, "even"),
        ("list", 0, "multiple-of-check"),
        ("list multiple-of", 0, "step-size"),
        ("schema", 0, "step-size"),
    ],
)
def test_each_command_takes_a_module_or_a_file(sparkdq, plugin, command, status, shown):
    Path("acme").mkdir()
    Path("acme/email.py").write_text(PLUGIN)
    outcome = sparkdq(f"{command} --plugin {plugin}")
    assert (outcome.status, outcome.err) == (status, "")
    assert shown in outcome.out


def test_plugins_add_up_and_a_file_imports_its_neighbours(sparkdq):
    Path("rules").mkdir()
    Path("rules/acme_shared.py").write_text(PLUGIN)
    Path("rules/all.py").write_text("import acme_shared")
    Path("acme.py").write_text(PLUGIN.replace("multiple-of", "other"))
    out = sparkdq("list --plugin rules/all.py --plugin acme").out
    assert "multiple-of-check" in out
    assert "other-check" in out


@pytest.mark.parametrize(
    ("plugin", "code", "cause"),
    [
        ("acme", "\nraise ValueError('no\\nlicence')", "acme.py:2: ValueError: no licence."),
        ("acme.py", "import acme_absent", "acme.py:1: ModuleNotFoundError: No module named 'acme_absent'."),
        ("acme.py", "def (", "(acme.py, line 1)."),
        ("acme", "raise SystemExit(0)", "acme.py:1: SystemExit: 0."),
        ("acme_absent", "", "No module named 'acme_absent'."),
        ("absent.py", "", "there is no such file."),
        ("rules/acme", "", "nor the path of a .py file."),
    ],
)
def test_a_plugin_that_fails_gives_one_message(sparkdq, plugin, code, cause):
    Path("acme.py").write_text(code)
    status, out, err = sparkdq(f"check checks.yml orders.csv --plugin {plugin}")
    (message,) = err.splitlines()
    assert (status, out) == (2, "")
    assert message.startswith(f'the plugin "{plugin}" ')
    assert message.endswith(cause)


def test_an_installed_check_runs_on_every_engine(install, engine):
    install("acme", PLUGIN)
    assert engine.errors(engine.frame("id int", [(1,), (2,), (3,)]), SUITE) == {1: ["even"], 3: ["even"]}


def test_dicts_may_name_an_installed_check(install):
    install("acme", PLUGIN)
    (check,) = CheckSet().add_checks_from_dicts(iter(SUITE))
    assert check.step_size == 2


def test_an_installed_package_is_imported_only_when_needed(sparkdq, install):
    install("acme", PLUGIN)
    assert sparkdq("check checks.yml orders.csv").status == 1
    assert "acme_checks" not in sys.modules
    assert "multiple-of-check" in sparkdq("list").out


def test_the_schema_has_installed_checks_whatever_they_print_or_take(sparkdq, install):
    odd = PLUGIN.replace("    column: str\n", "    column: str\n    hook: Callable = print\n")
    install("acme", f"from collections.abc import Callable\nprint('hello')\n{odd}")
    validator = Draft7Validator(json.loads(sparkdq("schema").out))
    assert validator.is_valid(SUITE)
    assert not validator.is_valid([SUITE[0] | {"step-size": "two"}])


def test_an_installed_package_cannot_take_a_name_that_is_in_use(sparkdq, install):
    install("acme", PLUGIN.replace("multiple-of", "null"))
    assert sparkdq("list").status == 0
    assert "acme_checks" in sys.modules
    assert REGISTRY["null-check"] is built_in.NullCheck


def test_a_broken_package_stops_only_what_may_need_it(sparkdq, install):
    install("acme_broken", PLUGIN + "1 / 0")
    for command in ("lint even.json", "list", "schema"):
        status, _, err = sparkdq(command)
        (message,) = err.splitlines()
        assert status == 2
        assert message.startswith('the plugin "acme_broken_checks" of the package acme_broken cannot be loaded: ')
    assert sparkdq("lint checks.yml").status == 0
    install("acme_sound", PLUGIN)
    assert sparkdq("lint even.json").status == 0


@pytest.mark.parametrize("name", ["acme", "acme.py", "acme.MultipleOfCheck", "acme:MultipleOfCheck"])
def test_a_suite_cannot_have_a_module_imported(sparkdq, folder, monkeypatch, name):
    Path("acme.py").write_text(PLUGIN)
    monkeypatch.syspath_prepend(folder)
    Path("even.json").write_text(json.dumps({"plugins": [name], "checks": [SUITE[0] | {"check": name}]}))
    status, _, err = sparkdq("lint even.json")
    assert status == 2
    assert f'unknown check "{name}"' in err
    assert "multiple-of-check" not in REGISTRY
