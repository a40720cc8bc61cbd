import pytest
from pydantic import ValidationError

from sparkdq.checks import NullCheckConfig, RowCountMinCheckConfig
from sparkdq.core import BaseRowCheck, BaseRowCheckConfig
from sparkdq.exceptions import InvalidCheckConfigurationError, MissingCheckTypeError
from sparkdq.management import CheckSet


class PositiveCheck(BaseRowCheck):
    def __init__(self, check_id, severity, column="a"):
        super().__init__(check_id, severity)
        self.column = column


class PositiveCheckConfig(BaseRowCheckConfig):
    check_class = PositiveCheck
    column: str


def entry(check_id, **more):
    return {"check": "null-check", "check-id": check_id, "columns": ["a"], **more}


def ids(checks):
    return [check.check_id for check in checks]


def test_configs_and_ready_checks_come_back_as_checks_in_order_and_by_kind():
    checks = (
        CheckSet()
        .add_check(RowCountMinCheckConfig(check_id="rows", min_count=1))
        .add_check(PositiveCheckConfig(check_id="configured", column="b"))
        .add_check(PositiveCheck("ready", "warning"))
    )
    assert ids(checks.get_all()) == ["rows", "configured", "ready"]
    assert [type(check) for check in checks.get_row_checks()] == [PositiveCheck, PositiveCheck]
    assert ids(checks.get_aggregate_checks()) == ["rows"]
    checks.clear()
    assert checks.get_all() == []


@pytest.mark.parametrize(
    ("wrong", "error"),
    [
        (entry("b", check="nul-check"), KeyError),
        ({"check-id": "b"}, MissingCheckTypeError),
        (entry("b", colums=[]), ValidationError),
        (entry("b", columns=[]), InvalidCheckConfigurationError),
    ],
)
def test_one_wrong_dict_raises_its_own_error_and_nothing_is_added(wrong, error):
    checks = CheckSet()
    with pytest.raises(error):
        checks.add_checks_from_dicts([entry("a"), wrong])
    assert checks.get_all() == []


def test_a_repeated_id_is_named():
    checks = CheckSet().add_checks_from_dicts([entry("a"), entry("b"), entry("a")])
    with pytest.raises(InvalidCheckConfigurationError, match='2 checks have the id "a"'):
        checks.require_unique_ids()


def test_of_takes_a_set_a_path_a_list_or_a_mapping(load):
    loaded = load("- {check: null-check, check-id: a, columns: [a]}")
    assert CheckSet.of(loaded) is loaded
    assert ids(CheckSet.of("checks.yml")) == ["a"]
    assert ids(CheckSet.of([entry("a"), NullCheckConfig(check_id="b", columns=["b"])])) == ["a", "b"]
    assert CheckSet.of({"allow_empty": True, "checks": [entry("a")]}).settings.allow_empty


def test_a_list_in_python_has_all_its_mistakes_told_too():
    with pytest.raises(InvalidCheckConfigurationError) as raised:
        CheckSet.of([entry("a", columns=[]), entry("a"), 5])
    assert str(raised.value).splitlines() == [
        'check "a": "columns" must not be empty.',
        'check "a": another check has the same id.',
        'check number 3: a check is a line of SQL, or a mapping with the key "check".',
    ]


def test_tags_select_and_ids_skip():
    checks = CheckSet.of([entry("a", tags="fast"), entry("b", tags=["fast", "x"]), entry("c")])
    assert ids(checks.select(tags=["fast"])) == ["a", "b"]
    assert ids(checks.select(tags=["fast"], skip=["a"])) == ["b"]
    assert ids(checks) == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"tags": ["fats"]}, 'no check has the tag "fats". Did you mean "fast"'),
        ({"skip": ["z"]}, 'no check has the id "z"'),
        ({"skip": ["a"]}, "nothing to run"),
    ],
)
def test_a_selection_that_misses_is_an_error_rather_than_an_open_gate(choice, message):
    with pytest.raises(InvalidCheckConfigurationError, match=message):
        CheckSet.of([entry("a", tags="fast")]).select(**choice)
