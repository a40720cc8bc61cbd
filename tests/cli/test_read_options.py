"""The `read` options, as flags and as `read=` in Python."""

import re
from pathlib import Path

import pytest
import xlsxwriter

from sparkdq import CheckSet, profile, suggest, validate
from sparkdq.core.fields import kebab
from sparkdq.core.read_options import ReadOptions
from sparkdq.exceptions import InvalidCheckConfigurationError
from sparkdq.linting import lint

SPECIAL_FLAGS = {"types": "--type", "null_values": "--null-value", "tolerance": "--read-tolerance"}
EXPORT = "Export\nid|größe|day|zip\n1|1,500|03/04/2024|10\n2|-|05/06/2024|20\n".encode("cp1252")
FLAGS = (
    "--encoding cp1252 --delimiter | --header 2 --decimal-mark , --date-format dd/MM/yyyy --type zip=string "
    "--null-value - --read-tolerance 1"
)
READ = {
    "encoding": "cp1252",
    "delimiter": "|",
    "header": 2,
    "decimal-mark": ",",
    "date-format": "dd/MM/yyyy",
    "types": {"zip": "string"},
    "null-values": ["-"],
    "tolerance": 1,
}
SMALL = "{check: numeric-max-check, check-id: small, columns: [größe], max-value: 2}"
CONTRACT = "{apiVersion: v3.1.0, kind: DataContract, schema: [{name: t, properties: [{name: größe, required: true}]}]}"
KNOWN = """
- {check: metric-match-check, check-id: c, metric: max(id), reference-dataset: lands, reference-metric: max(code)}
"""


@pytest.fixture
def export(folder):
    Path("export.csv").write_bytes(EXPORT)
    Path("small.yml").write_text(f"read: {{encoding: utf-16, types: {{id: int}}}}\nchecks: [{SMALL}]", encoding="utf-8")
    Path("contract.yml").write_text(CONTRACT, encoding="utf-8")


@pytest.mark.parametrize("command", ["check", "lint", "explain", "profile", "suggest"])
def test_every_read_option_has_its_flag(sparkdq, command):
    flags = {SPECIAL_FLAGS.get(key, f"--{kebab(key)}") for key in ReadOptions.model_fields}
    assert flags <= set(re.findall("--[a-z-]+", sparkdq(f"{command} --help").out))


@pytest.mark.parametrize(
    ("command", "status", "shown"),
    [
        ("check small.yml", 0, "2 passed"),
        ("check contract.yml", 1, "1 failed"),
        ("lint small.yml", 0, "no mistakes"),
        ("explain small.yml", 0, "größe"),
        ("profile", 0, "2024-04-03"),
    ],
)
def test_the_flags_say_how_to_read(sparkdq, export, command, status, shown):
    outcome = sparkdq(f"{command} export.csv {FLAGS}")
    assert (outcome.status, outcome.err) == (status, "")
    assert shown in outcome.out


def test_python_takes_the_same_options(export):
    checks = CheckSet.from_file("small.yml")
    assert validate("export.csv", checks, read=READ).summary().passed_records == 2
    assert validate("export.csv", "contract.yml", read=READ).summary().failed_records == 1
    assert lint(checks, "export.csv", read=READ) == []
    assert profile("export.csv", read=READ).rows == 2
    assert checks.settings.read.encoding == "utf-16"


def test_a_suggested_suite_says_how_its_data_was_read(sparkdq, export):
    Path("new.yml").write_text(sparkdq(f"suggest export.csv {FLAGS}").out, encoding="utf-8")
    assert CheckSet.from_file("new.yml").settings.read == ReadOptions(**READ)
    assert suggest("export.csv", read=READ).settings.read == ReadOptions(**READ)
    assert sparkdq("check new.yml export.csv").status == 0


def test_no_suite_is_suggested_that_its_own_types_would_fail(sparkdq):
    assert '"land" is not readable as int' in sparkdq("suggest orders.csv --type land=int").err
    Path("ragged.csv").write_text("id,v\n1,a\n2,b\n3\n4,d\n")
    assert "--read-tolerance" in sparkdq("suggest ragged.csv").err
    Path("new.yml").write_text(sparkdq("suggest ragged.csv --read-tolerance 1").out)
    assert sparkdq("check new.yml ragged.csv").status == 0


def test_options_override_the_suites_key_by_key():
    suite = {"read": {"delimiter": ";", "table": "t", "types": {"a": "int", "b": "int"}}, "checks": []}
    settings = CheckSet.of(suite).run_settings({"types": {"B": "string"}, "query": "SELECT 1", "header": False})
    assert settings.read.model_dump(exclude_defaults=True) == {
        "delimiter": ";",
        "query": "SELECT 1",
        "types": {"a": "int", "B": "string"},
        "header": False,
    }
    assert settings.reference_options("any").model_dump(exclude_defaults=True) == {"delimiter": ";"}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--encoding klingon", '--encoding: unknown encoding "klingon"'),
        ("--type id=text", '--type: unknown type "text"'),
        ("--type id", "--type takes NAME=TYPE."),
        ("--header 0", "--header: a header is true, false or"),
        ("--decimal-mark ;", "--decimal-mark must be"),
        ("--read-tolerance 100%", "--read-tolerance must be a count"),
    ],
)
@pytest.mark.parametrize("command", ["lint checks.yml", "profile orders.csv"])
def test_a_wrong_flag_is_named(sparkdq, command, flags, message):
    outcome = sparkdq(f"{command} {flags}")
    assert (outcome.status, outcome.err[: len(message)]) == (2, message)


@pytest.mark.parametrize(
    ("read", "message"), [({"encodng": "utf-16"}, 'Did you mean "encoding"'), ("utf-16", '"read" must be a mapping')]
)
def test_a_wrong_option_in_python_is_named(folder, read, message):
    with pytest.raises(InvalidCheckConfigurationError, match=message):
        profile("orders.csv", read=read)


@pytest.mark.parametrize(
    ("file", "content", "key"),
    [
        ("lands.csv", "code\nÖ\n".encode("cp1252"), "encoding"),
        ("lands.csv", b"code\n03/04/2024\n", "date-format"),
        ("lands.csv", b'code\n"1,234"\n"5,678"\n', "decimal-mark"),
        ("lands.csv", b"DE,1.5\nFR,2.5\nIT,3.5\n", "header"),
        ("lands.db", b"SQLite format 3\0", "query"),
        ("lands.xlsx", None, "sheet"),
    ],
)
@pytest.mark.parametrize("is_declared", [True, False], ids=["declared", "given"])
def test_advice_for_a_reference_is_its_own_read_and_no_flag(sparkdq, file, content, key, is_declared):
    if content:
        Path(file).write_bytes(content)
    else:
        with xlsxwriter.Workbook(file) as book:
            for name in "AB":
                book.add_worksheet(name).write_column(0, 0, ["code", "DE"])
    declared, given = (f"references: {{lands: {file}}}\n", "") if is_declared else ("", f"--reference lands={file}")
    Path("known.yml").write_text(f"{declared}checks: {KNOWN}")
    error = sparkdq(f"check known.yml orders.csv {given}").err
    assert file in error
    assert "references: {lands: " in error
    assert f"`{key}` under the reference's own `read`" in error
    assert " --" not in error
