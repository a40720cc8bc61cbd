import datetime as dt

import polars as pl
import pytest

import sparkdq
from sparkdq.checks import ColumnsCheck
from sparkdq.exceptions import InvalidCheckConfigurationError
from tests.support.engines import NOW, check, results

pytestmark = pytest.mark.costly

AS_BEFORE = {"name": "orders", "checks": [check("columns", check_id="c", same_as="history")]}


def test_it_names_what_was_added_dropped_retyped_moved_or_forbidden(engine):
    assert results(
        engine,
        engine.frame("id int, Name string, tmp_a int, home struct<zip:int>", []),
        {"old": engine.frame("id bigint, name string, age int, home struct<zip:int>", [])},
        same=check("columns", exactly=["name", "id", "tmp_a", "home"]),
        moved=check("columns", exactly=["name", "id", "tmp_a", "home"], ordered=True),
        other=check("columns", exactly=["id", "age", "name", "home"], ordered=True),
        clean=check("columns", forbidden=["ssn", "tmp"]),
        dirty=check("columns", forbidden=["NAME", "tmp_*", "home.zip"]),
        old=check("columns", same_as="old"),
        placed=check("columns", positions={"id": 0, "name": 1, "home": 2, "age": 4}),
    ) == {
        "same": (True, {}),
        "moved": (False, {"out_of_order": ["id", "Name"]}),
        "other": (False, {"added": ["tmp_a"], "dropped": ["age"]}),
        "clean": (True, {}),
        "dirty": (False, {"forbidden": ["Name", "tmp_a", "home.zip"]}),
        "placed": (False, {"misplaced": ["home", "age"]}),
        "old": (
            False,
            {"added": ["tmp_a"], "dropped": ["age"], "retyped": {"id": {"expected": "bigint", "actual": "int"}}},
        ),
    }


def test_the_number_of_columns_may_have_bounds(engine):
    assert results(
        engine,
        engine.frame("a int, b int", []),
        two=check("columns", min_count=2, max_count=2),
        more=check("columns", min_count=3),
        fewer=check("columns", max_count=1),
    ) == {"two": (True, {}), "more": (False, {"count": 2}), "fewer": (False, {"count": 2})}


def test_a_change_fails_every_run_until_it_is_undone(engine, tmp_path):
    def run(day, ddl):
        now = NOW + dt.timedelta(days=day)
        (found,) = engine.validate(engine.frame(ddl, [(1, 2)]), AS_BEFORE, history=tmp_path, now=now).report().checks
        return found.status, found.metrics

    assert run(0, "a int, b int") == ("passed", {"note": "not compared yet: there is no earlier run"})
    assert run(1, "a int, c int") == run(2, "a int, c int") == ("failed", {"added": ["c"], "dropped": ["b"]})
    assert run(3, "b int, a int") == ("passed", {})


def test_a_text_file_is_retyped_only_by_another_kind_of_value(tmp_path):
    def passes(day, value):
        (path := tmp_path / f"{day}.csv").write_text(f"id,price\n1,{value}\n")
        return sparkdq.validate(path, AS_BEFORE, history=tmp_path / "runs", now=NOW + dt.timedelta(days=day)).passed

    assert [passes(*each) for each in enumerate(["", "3", "2.5", "", "free"])] == [True, True, True, True, False]


def test_the_fields_of_a_sensitive_column_stay_out_of_the_history(tmp_path):
    frame = pl.DataFrame({"ssn": ["1"], "owed": [{"ann": 1}]})
    assert sparkdq.validate(frame, AS_BEFORE | {"sensitive": "ssn"}, history=tmp_path).passed
    with pytest.raises(InvalidCheckConfigurationError, match="sensitive column"):
        sparkdq.validate(frame, AS_BEFORE | {"sensitive": "owed"}, history=tmp_path)


def test_same_as_history_is_not_judged_without_one():
    assert not sparkdq.validate(pl.DataFrame({"a": [1]}), AS_BEFORE).report().checks[0].judged


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({}, "could never fail"),
        ({"ordered": True, "forbidden": []}, "could never fail"),
        ({"min_count": 3, "max_count": 2}, "could never pass"),
        ({"exactly": []}, "not be empty"),
        ({"exactly": ["a", "a"]}, "each column once"),
        ({"exactly": ["a"], "same_as": "old"}, "not both"),
        ({"forbidden": "a", "ordered": True}, "no effect"),
        ({"exactly": ["ab"], "forbidden": "A*"}, "cannot be forbidden"),
        ({"same_as": "history", "group_by": "a"}, "no effect"),
    ],
)
def test_a_config_that_cannot_fail_or_cannot_pass_is_refused(parameters, message):
    with pytest.raises(InvalidCheckConfigurationError, match=message):
        ColumnsCheck(check_id="c", **parameters)
