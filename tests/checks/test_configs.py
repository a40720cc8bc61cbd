import pickle

import pytest
from pydantic import ValidationError

from sparkdq import CheckSet, checks, exceptions
from sparkdq.core import BaseAggregateCheck, BaseRowCheck, Severity
from sparkdq.core.registry import REGISTRY
from tests.support.engines import check

BUILT_IN = {name: config for name, config in REGISTRY.items() if config.__module__.startswith("sparkdq.checks.")}


def build(entry):
    return CheckSet().add_checks_from_dicts([{"check-id": "c"} | entry]).get_all()[0]


@pytest.mark.parametrize("name", BUILT_IN)
def test_class_names_follow_the_checks_name(name):
    class_name = name.title().replace("-", "")
    config = getattr(checks, class_name + "Config")
    built = config(check_id="c", severity="WARNING", **config.example).to_check()
    assert type(built) is getattr(checks, class_name)
    assert isinstance(built, BaseRowCheck) != isinstance(built, BaseAggregateCheck)
    assert (built.check_id, built.severity) == ("c", Severity.WARNING)
    assert pickle.loads(pickle.dumps(built)) == built


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (check("null", columns=[]), 'check "c": "columns" must not be empty'),
        (check("null", columns=["a"], tolerance=0.5), "a count of rows"),
        (check("null", columns=["a"], tolerance="101%"), "a count of rows"),
        (check("date-min", columns=["a"], min_value="2023-02-29"), "ISO date"),
        (check("numeric-min", columns=["a"], min_value=float("nan")), "not NaN"),
        (check("numeric-between", columns=["a"], min_value=2, max_value=1), "is above"),
        (check("date-between", columns=["a"], min_value="2024-10-01", max_value="2024-9-30"), "is above"),
        (check("string-length-between", column="a", min_length=3, max_length=2), "is above"),
        (check("string-min-length", column="a", min_length=0), "above 0"),
        (check("regex-match", column="a", pattern="(a"), "never closed"),
        (check("is-contained-in", allowed_values={"a": []}), "at least one value"),
        (check("row-count-between", min_count=2, max_count=1), "is above"),
        (check("completeness-ratio", column="a", min_ratio=95), "from 0 to 1"),
        (check("schema", expected_schema={"a": "strng"}), 'Did you mean "string"'),
    ],
)
def test_an_impossible_value_is_a_configuration_error(entry, message):
    with pytest.raises(exceptions.InvalidCheckConfigurationError, match=message):
        build(entry)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (check("null"), "Field required"),
        (check("null", columns=5), "valid list"),
        (check("null", columns=["a"], nulls="pass"), 'unknown key "nulls"'),
        (check("row-count-min", min_count=1, tolerance=1), 'unknown key "tolerance"'),
        (check("numeric-min", columns=["a"], min_value=True), "not a boolean"),
        (check("numeric-min", columns=["a"], min_value=1, inclusiv=True), 'Did you mean "inclusive"'),
    ],
)
def test_a_wrong_type_or_key_is_a_validation_error(entry, message):
    with pytest.raises(ValidationError, match=message):
        build(entry)


def test_an_unknown_check_is_also_a_key_error():
    with pytest.raises(KeyError, match='Did you mean "null-check"') as raised:
        build({"check": "nul-check"})
    assert isinstance(raised.value, exceptions.CheckConfigurationError)


def test_a_missing_kind_and_an_unknown_severity_have_errors_of_their_own():
    with pytest.raises(exceptions.MissingCheckTypeError):
        build({})
    with pytest.raises(exceptions.InvalidSeverityLevelError):
        build(check("null", columns=["a"], severity="fatal"))
