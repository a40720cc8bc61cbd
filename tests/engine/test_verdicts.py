"""Kinds of fault that users of data-quality tools have reported."""

from pathlib import Path

import pytest
import yaml

from sparkdq import CheckSet, exceptions

CASES = yaml.safe_load((Path(__file__).parents[1] / "cases" / "verdicts.yml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_verdict(engine, case):
    frame = engine.frame(case["schema"], case["rows"])
    references = {name: engine.frame(each["schema"], each["rows"]) for name, each in case.get("references", {}).items()}
    if "raises" in case:
        with pytest.raises(getattr(exceptions, case["raises"])):
            engine.validate(frame, CheckSet().add_checks_from_dicts(case["checks"]))
        return
    checks = CheckSet().add_checks_from_dicts(case["checks"])
    with engine.in_zone(case.get("time-zone", "UTC")):
        assert engine.errors(frame, checks, references=references) == case.get("errors", {})
        result = engine.validate(frame, checks, references=references)
        split = engine.rows(result.pass_df()) + engine.rows(
            result.fail_df().drop("_dq_errors", "_dq_passed", "_dq_validation_ts")
        )
        assert sorted(map(repr, split)) == sorted(map(repr, engine.rows(frame)))
        found = {each.check_id: {"passed": each.passed, **each.metrics} for each in result.aggregate_results}
    for check_id, expected in case.get("aggregates", {}).items():
        assert {key: found[check_id][key] for key in expected} == expected
