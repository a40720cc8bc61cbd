"""Nested JSON values are written as they were read, while checks see their working types."""

import datetime as dt
import json

import polars as pl
import pytest

import sparkdq
from sparkdq.exceptions import DataAccessError
from tests.support.engines import check

ID = {"check-id": "c"}
NESTED = [
    '{"ver":"10.11.12","p":1.10,"at":"2024-01-01T10:00:00+02:00","on":"2024-01-31","all":[{"day":"03/04/2024","n":1}]}',
    '{"p":2e3,"at":"2024-01-01T09:00:00Z","all":[{"day":"05/06/2024","n":"2"}]}',
]
LINES = [f'{{"id":{n},"n":{text}}}' for n, text in enumerate(NESTED)]
EARLY = [ID | check("sql", condition="n.at < '2024-01-01T08:30:00Z'")]


@pytest.fixture
def path(tmp_path):
    (tmp_path / "in.jsonl").write_text("\n".join(LINES))
    return tmp_path / "in.jsonl"


def test_text_outputs_keep_the_json_text(engine, path, tmp_path):
    engine.open(path, EARLY).write(tmp_path / "passed.jsonl", tmp_path / "failed.csv")
    assert (tmp_path / "passed.jsonl").read_text().splitlines() == LINES[:1]
    assert pl.read_csv(tmp_path / "failed.csv")["n"].to_list() == NESTED[1:]


def test_an_indented_record_is_written_on_one_line(tmp_path):
    rows = [{"id": 1, "n": {"text": "a\n b", "all": [1, 2]}}, {"id": 2, "n": None}]
    (tmp_path / "in.json").write_text(json.dumps(rows, indent=2))
    sparkdq.validate(tmp_path / "in.json", [ID | check("sql", condition="id > 5")]).write(failed=tmp_path / "f.jsonl")
    assert [json.loads(line)["n"] for line in (tmp_path / "f.jsonl").read_text().splitlines()] == [rows[0]["n"], None]


def test_a_quoted_value_gets_a_type_only_if_that_spells_it_the_same(path):
    (row,) = sparkdq.validate(path, EARLY).pass_df().lazy().collect()["n"]
    assert row == json.loads(NESTED[0]) | {"on": dt.date(2024, 1, 31), "all": [{"day": "03/04/2024", "n": "1"}]}


@pytest.mark.parametrize(
    "rule",
    [
        check("sql", condition="n.ver = '10.11.12'"),
        check("null", columns=["n.ver"]),
        check("regex-match", column="n.all[*].day", pattern="^03/"),
        check("numeric-min", columns=["n.all[*].n"], min_value=2, inclusive=True),
    ],
)
def test_ambiguous_text_does_not_stop_a_check_that_holds_either_way(path, rule):
    assert sparkdq.validate(path, [ID | rule]).summary().failed_records == 1


@pytest.mark.parametrize(
    "rule",
    [
        check("sql", condition="n.ver < '2027-01-01'"),
        check("date-min", columns=["n.all[*].day"], min_value="2024-04-01"),
    ],
)
def test_a_check_that_reads_ambiguous_text_as_a_date_is_refused(path, rule):
    with pytest.raises(DataAccessError, match=r'"n\..*" is ambiguous.*--date-format'):
        sparkdq.validate(path, [ID | rule])


DAYS = {"items": [{"day": "03/04/2024", "sku": "b"}], "days": ["03/04/2024"], "grid": [[{"day": "03/04/2024"}]]}
LATE = [
    "items[0].day > '2024-04-01'",
    "items[0]['DAY'] > '2024-04-01'",
    "items.day[0] > '2024-04-01'",
    "element_at(days, -1) > '2024-04-01'",
    "get(slice(days, 1, 1), 0) > '2024-04-01'",
    "coalesce(items, items)[0].day > '2024-04-01'",
    "named_struct('a', array(days)).a[0][0] > '2024-04-01'",
    "forall(items, x -> x.day > '2024-04-01')",
    "exists(days, x -> month(x) = 4)",
    "exists(grid, x -> exists(x, x -> x.day > '2024-04-01'))",
    "filter(items, (x, n) -> n = 0)[0].day > '2024-04-01'",
    "transform(grid, x -> x[0])[0].day > '2024-04-01'",
    "flatten(grid)[0].day > '2024-04-01'",
    "aggregate(items, 0, (total, x) -> total + month(x.day)) = 4",
    "array_max(items.day) > '2024-04-01'",
    "sort_array(days)[0] > '2024-04-01'",
    "CAST(days AS array<date>)[0] > '2024-04-01'",
]


@pytest.fixture
def days(tmp_path):
    (tmp_path / "days.jsonl").write_text(json.dumps(DAYS))
    return tmp_path / "days.jsonl"


@pytest.mark.parametrize("condition", LATE)
def test_an_ambiguous_date_is_refused_or_settled_however_sql_reaches_it(days, condition):
    checks = [ID | check("sql", condition=condition)]
    with pytest.raises(DataAccessError, match=r"is ambiguous.*--date-format"):
        sparkdq.validate(days, checks)
    for pattern, is_late in (("dd/MM/yyyy", True), ("MM/dd/yyyy", False)):
        assert sparkdq.validate(days, {"read": {"date-format": pattern}, "checks": checks}).report().passed is is_late


def test_an_ambiguous_date_is_not_sought_in_another_spelling(days):
    with pytest.raises(DataAccessError, match="is ambiguous"):
        sparkdq.validate(days, [ID | check("sql", condition="NOT array_contains(days, '2024-04-03')")])


@pytest.mark.parametrize(
    "condition",
    [
        "items[0].sku > 'a' AND array_max(items.sku) = 'b' AND size(days) = 1",
        "items[0].day = '03/04/2024' AND array_contains(days, '03/04/2024')",
        "forall(items, x -> x.day IS NOT NULL AND length(x.day) = 10)",
        "CAST(days[0] AS string) < '1'",
    ],
)
def test_sql_that_holds_either_way_may_reach_an_ambiguous_date(engine, days, condition):
    assert engine.open(days, [ID | check("sql", condition=condition)]).report().passed


def test_a_deeper_array_among_numbers_breaks_only_its_own_record(read):
    rows = read('{"c":[[1,2]]}\n{"c":[[3,4]]}\n{"c":[[[5,6]]]}', "d.jsonl").frame.collect()
    assert rows["c"].to_list()[:2] == [[[1, 2]], [[3, 4]]]
    assert rows["_dq_record"].is_not_null().to_list() == [False, False, True]


def test_a_record_that_mixes_depths_is_not_broken_if_that_is_usual(read):
    source = read('{"arcs":[[1,2],[3,4],[[5,6]]]}', "d.json")
    assert not source.has_broken_records
    assert source.frame.collect()["arcs"].to_list() == [[["1", "2"], ["3", "4"], ["[5,6]"]]]
