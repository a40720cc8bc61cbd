import datetime as dt
import json
import logging
from decimal import Decimal
from pathlib import Path

import duckdb
import polars as pl
import pytest

import sparkdq
from sparkdq.exceptions import DataAccessError, SparkDQError
from sparkdq.reports import Report
from sparkdq.reports.differences import Difference, Retyped
from sparkdq.reports.diffs import Diff
from tests.support.engines import check

STORED = Path(__file__).parent / "stored"
SAME = check("reconcile", reference_dataset="old", key="id")


def migrated(rows=600):
    """Amounts in yen were multiplied, the last rows were lost, and one was loaded twice."""
    old = pl.select(id=pl.int_range(rows)).with_columns(
        currency=(pl.col("id") % 5).replace_strict(range(5), ["EUR", "USD", "JPY", "GBP", "CHF"]),
        amount=pl.col("id") + 1,
        ssn=pl.format("secret-{}", "id"),
    )
    new = old.with_columns(amount=pl.when(currency="JPY").then(pl.col("amount") * 100).otherwise("amount"))
    return old, pl.concat([new.head(rows - 50), new.head(1)])


def every_form(found, folder):
    for suffix in (".json", ".md", ".html"):
        found.save(folder / f"report{suffix}")
    return [str(found), *((folder / f"report{suffix}").read_text() for suffix in (".json", ".md", ".html"))]


@pytest.mark.costly
def test_it_names_the_column_and_the_segment(engine):
    found = sparkdq.diff(*map(engine.load, migrated()), key="id", samples=1)
    assert (found.missing, found.extra, found.changed, found.columns) == (50, 1, 110, {"amount": 110})
    assert found.examples == [
        Difference({"id": 550}, "missing"),
        Difference({"id": 0}, "extra"),
        Difference({"id": 2}, "changed", "amount", 3, 300),
    ]
    assert [(each.change, each.column, each.where, each.rows, each.failed_rows) for each in found.causes] == [
        ("missing", None, "id >= 550", 50, 50),
        ("changed", "amount", "currency = 'JPY'", 110, 110),
    ]


def test_held_rows_give_the_same_diff_with_one_join_of_the_tables(caplog):
    with caplog.at_level(logging.INFO, "sparkdq"):
        found = sparkdq.diff(*migrated(), "id")
    assert "hold-differences" in caplog.text
    assert caplog.text.count("join (scan") == 1
    assert found == sparkdq.diff(*migrated(), "id", optimize=False)


def test_an_ignored_column_that_cannot_be_read_costs_only_the_segments(caplog, tmp_path):
    old, new = migrated()
    database = duckdb.connect()
    relations = [database.from_arrow(each.to_arrow()).select("*, ssn::int AS code") for each in (old, new)]
    for n, sides in enumerate([[old, new.lazy().with_columns(code=pl.col("ssn").cast(pl.Int8))], relations]):
        caplog.clear()
        found = sparkdq.diff(*sides, "id", ignore="code", output=(output := tmp_path / f"{n}.csv"))
        assert (found.changed, len(found.examples), len(pl.read_csv(output))) == (110, 7, 161)
        assert "changed" not in [each.change for each in found.causes]
        assert {each.startswith("No causes are named") for each in caplog.messages} == {True}
        assert "secret" not in caplog.text


def test_columns_that_came_went_or_were_retyped():
    old = pl.DataFrame(
        {"id": [1], "gone": [1], "size": [1], "on": [[1]], "none": [None]}, schema_overrides={"none": pl.Date}
    )
    new = pl.DataFrame(
        {"id": [1], "size": ["1"], "on": [True], "none": [None], "fresh": [1]}, schema_overrides={"none": pl.Int8}
    )
    found = sparkdq.diff(old, new, "id")
    assert (found.added_columns, found.dropped_columns, found.columns) == (["fresh"], ["gone"], {"on": 1})
    assert found.retyped_columns["size"] == Retyped("bigint", "string")
    assert not sparkdq.diff(old, new, "id", ignore="on").equal
    assert sparkdq.diff(old, new, "id", ignore=["on", "gone", "fresh"]).equal


@pytest.mark.parametrize("key", ["id", "number"])
def test_a_renamed_column_goes_by_either_name(key):
    old = pl.DataFrame({"number": [1], "a": [1], "b": [2], "at": [1]})
    new = pl.DataFrame({"id": [1], "b": [1], "a": [3], "loaded": [2]})
    found = sparkdq.diff(old, new, key, rename={"number": "id", "a": "b", "b": "a", "at": "loaded"}, ignore="at")
    assert (found.key, found.examples) == (["id"], [Difference({"id": 1}, "changed", "a", 2, 3)])
    assert [*found.added_columns, *found.dropped_columns] == []


def test_a_name_that_has_passed_to_another_column_is_not_paired():
    old, new = pl.DataFrame({"id": [1], "a": [1], "b": [2]}), pl.DataFrame({"id": [1], "a": [5], "b": [1]})
    found = sparkdq.diff(old, new, "id", rename={"a": "b"})
    assert (found.added_columns, found.dropped_columns, found.changed) == (["a"], ["b"], 0)


@pytest.mark.costly
def test_a_value_that_its_new_type_has_spoilt_has_changed(engine):
    old = engine.frame(
        "id int, wide decimal(38,0), big bigint, zip string", [(1, 10**35, 2**53 + 1, "01234"), (2, 1, 2**53, "0")]
    )
    new = engine.frame("id int, wide decimal(38,10), big double, zip int", [(1, None, 2**53, 1234), (2, 1, 2**53, 0)])
    found = sparkdq.diff(old, new, "id", samples=0)
    assert (found.changed, found.columns) == (1, {"wide": 1, "big": 1, "zip": 1})


@pytest.mark.costly
def test_no_rounding_hides_a_change_at_the_edge_of_a_type(engine):
    old = engine.frame(
        "id int, top bigint, tiny string, cents string",
        [(1, 2**63 - 1, "1.0000000000000000001", "1.005"), (2, -(2**63), "1e0", "1.010")],
    )
    new = engine.frame(
        "id int, top double, tiny bigint, cents decimal(38,2)",
        [(1, 2.0**63, 1, Decimal("1.01")), (2, -(2.0**63), 1, Decimal("1.01"))],
    )
    found = sparkdq.diff(old, new, "id", samples=0)
    assert (found.changed, found.columns) == (1, {"top": 1, "tiny": 1, "cents": 1})


@pytest.mark.costly
def test_a_nested_key_that_its_new_type_has_spoilt_has_no_partner(engine):
    old = engine.frame("codes array<string>, n int", [(["01"], 1), (["2"], 2)])
    new = engine.frame("codes array<int>, n int", [([1], 1), ([2], 2)])
    found = sparkdq.diff(old, new, "codes")
    assert (found.missing, found.extra, found.changed) == (1, 1, 0)


@pytest.mark.costly
def test_a_type_hides_no_change_in_text_or_in_an_array(engine):
    day, big = dt.date(2024, 1, 1), 2**53
    old = engine.frame(
        "id int, day string, size string, codes array<string>, ids array<bigint>",
        [(1, "2024-01-01 05:00", str(big + 1), ["01"], [big + 1]), (2, "2024-01-01 00:00", "0.50", ["1"], [big])],
    )
    new = engine.frame(
        "id int, day date, size double, codes array<int>, ids array<double>",
        [(1, day, float(big), [1], [float(big)]), (2, day, 0.5, [1], [float(big)])],
    )
    found = sparkdq.diff(old, new, "id", samples=0)
    assert (found.changed, found.columns) == (1, {"day": 1, "size": 1, "codes": 1, "ids": 1})


@pytest.mark.parametrize(
    ("texts", "values", "changed"),
    [
        (["0.1", "0.10000000149011612", "16777217"], pl.Series([0.1, 0.1, 16777216], dtype=pl.Float32), [2]),
        (["25/06/2024", "26/06/2024"], ["25/06/2024", "27/06/2024"], [1]),
        (["1,5", "2,25"], ["1,5", "2,26"], [1]),
        (["01:02:10.000", "01:02:03.50", "01:02:03"], [dt.time(1, 2, 10), *[dt.time(1, 2, 3, 500000)] * 2], [2]),
        (["a", "b"], [b"a", b"\xff"], [1]),
        (["2024-01-31", "2024-01-31", "x"], [dt.datetime(2024, 1, 31), dt.datetime(2024, 1, 31, 1), None], [1, 2]),
        (["2024-10-27T00:30Z", "2024-10-27T01:30Z", "x"], ["2024-10-27T00:30Z", "2024-10-27T00:30Z", "x"], [1]),
        (["2024-01-31 00:00:00.000000001"] * 2, ["2024-01-31T00:00:00.000000001", "2024-01-31 00:00:00"], [1]),
    ],
)
def test_a_text_file_beside_another_type(tmp_path, texts, values, changed):
    pl.DataFrame({"value": texts}).with_row_index("id").write_csv(path := tmp_path / "old.csv")
    found = sparkdq.diff(path, pl.DataFrame({"value": values}).with_row_index("id"), "id", time_zone="Europe/Berlin")
    assert [each.key["id"] for each in found.examples] == changed


@pytest.mark.costly
def test_a_fraction_of_a_second_counts_in_a_time_of_day(engine, tmp_path):
    for n in range(2):
        pl.DataFrame({"id": [1], "at": [dt.time(1, 2, 3, n * 500000)]}).write_parquet(tmp_path / f"{n}.parquet")
    spark = engine.session if engine.name == "spark" else None
    assert not sparkdq.diff(tmp_path / "0.parquet", tmp_path / "1.parquet", "id", samples=0, spark=spark).equal


def test_each_column_has_one_partner():
    one = pl.DataFrame({"id": [1], "a": [1], "": [1]})
    two = one.with_columns(A=1)
    assert sparkdq.diff(two, two, "id").equal
    assert sparkdq.diff(two, one, "id").dropped_columns == sparkdq.diff(one, two, "id").added_columns == ["A"]


def test_fields_are_compared_by_name():
    old = pl.DataFrame({"id": [1, 2, 3, 4], "at": [[{"x": 1, "y": 2}]] * 3 + [[None]]})
    points = [{"y": 2, "x": 1, "z": 3}, {"y": 1, "x": 2, "z": None}, {"y": 2, "x": 1, "z": None}, None]
    new = old.with_columns(at=pl.Series([[each] for each in points]))
    assert [each.key for each in sparkdq.diff(old, new, "id").examples] == [{"id": 1}, {"id": 2}]


@pytest.mark.costly
def test_bytes_are_saved_in_hexadecimal(engine, tmp_path):
    old, new = (engine.frame("id int, one binary, many array<binary>", [(1, each, [each])]) for each in (b"\xff", b"a"))
    sparkdq.diff(old, new, "id", samples=0, output=tmp_path / "rows.csv")
    assert sorted(pl.read_csv(tmp_path / "rows.csv").select("old", "new").rows()) == [("[ff]", "[61]"), ("ff", "61")]


def test_a_small_change_stays_in_sight():
    old = pl.DataFrame({"id": [1], "text": ["x" * 200 + "old"], "at": pl.Series([10**18], dtype=pl.Datetime("ns"))})
    new = old.with_columns(text=pl.lit("x" * 200 + "new"), at=pl.Series([10**18 + 7], dtype=pl.Datetime("ns")))
    text = str(sparkdq.diff(old, new, "id"))
    assert '...xxxxxxxxxxxxold" -> ...xxxxxxxxxxxxnew"' in text
    assert '"2001-09-09 01:46:40" -> "2001-09-09 01:46:40 +7 ns"' in text


def test_a_text_file_equals_the_table_that_it_was_written_from(tmp_path):
    table = pl.DataFrame({"id": [1, 2], "price": [1.5, None], "day": [dt.date(2024, 1, 31)] * 2, "zip": ["007", "1"]})
    table.cast({"id": pl.Int16}).write_parquet(tmp_path / "a.parquet")
    table.write_csv(tmp_path / "b.csv")
    found = sparkdq.diff(tmp_path / "a.parquet", tmp_path / "b.csv", "id")
    assert (found.equal, found.retyped_columns) == (True, {})


@pytest.mark.parametrize(
    ("new_name", "options"),
    [("ssn", {}), ("tax_id", {"rename": {"ssn": "tax_id"}}), ("tax_id", {}), ("ssn", {"key": "ssn"})],
)
def test_a_sensitive_value_appears_nowhere(tmp_path, new_name, options):
    old, new = migrated()
    ssn = pl.when(currency="JPY").then(pl.lit("secret-yen")).otherwise("ssn")
    old, new = old.drop("currency"), new.with_columns(ssn=ssn).drop("currency").rename({"ssn": new_name})
    found = sparkdq.diff(old, new, **{"key": "id"} | options, sensitive="ssn", output=tmp_path / "rows.csv")
    assert found.examples or found.withheld
    assert not any("secret" in text for text in [*every_form(found, tmp_path), (tmp_path / "rows.csv").read_text()])


def test_without_samples_there_are_counts_and_one_join(tmp_path, caplog):
    with caplog.at_level(logging.INFO, "sparkdq"):
        found = sparkdq.diff(*migrated(), "id", samples=0)
    assert (found.columns, found.repeated_keys) == ({"amount": 110}, {"old": 0, "new": 1})
    assert caplog.text.count("join (") == 1
    assert not any("JPY" in text or "id=" in text for text in every_form(found, tmp_path))
    assert sparkdq.diff(*migrated(), "id").with_samples_cut_to(0).to_dict() == found.to_dict()


def test_equal_tables_cost_no_evidence(caplog):
    old, _ = migrated()
    with caplog.at_level(logging.INFO, "sparkdq"):
        assert sparkdq.diff(old, old.reverse(), "id").equal
    assert caplog.text.count("join (") == 1


def test_users_text_stays_text(tmp_path):
    name = "<b>`|\x1b"
    old = pl.DataFrame({"change": ["=1+1"], name: ["<script>"]})
    found = sparkdq.diff(old, old.with_columns(pl.lit("@x\x1b").alias(name)), "change", output=tmp_path / "rows.csv")
    terminal, _, markdown, page = every_form(found, tmp_path)
    assert "\x1b" not in terminal + markdown + page
    assert "<b>`" not in page
    assert page.count("<script>") == 1
    assert "``<b>`|\\x1b`` **changed" in markdown
    assert pl.read_csv(tmp_path / "rows.csv").to_dicts() == [
        {"key_change": "'=1+1", "change": "changed", "column": name, "old": "<script>", "new": "'@x\x1b"}
    ]


def test_an_output_is_whole_or_absent(tmp_path):
    def shrinking(rows):
        return rows.head(len(rows) - 1) if any(tmp_path.iterdir()) else rows

    old, new = migrated()
    with pytest.raises(DataAccessError, match="161 differences were counted, but 160 written"):
        sparkdq.diff(
            old, new.lazy().map_batches(shrinking), "id", samples=0, output=tmp_path / "rows.csv", optimize=False
        )
    assert not any(tmp_path.iterdir())


def test_an_output_never_replaces_an_input(tmp_path):
    old, new = migrated()
    old.write_parquet(path := tmp_path / "old.parquet")
    for side in (path, pl.scan_parquet(path)):
        with pytest.raises(DataAccessError, match="would change an input"):
            sparkdq.diff(side, new, "id", output=path, overwrite=True)
    assert pl.read_parquet(path).equals(old)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"key": "idd"}, 'missing column "idd". Did you mean "id"'),
        ({"key": []}, '"key"'),
        ({"within": -1}, '"within"'),
        ({"ignore": "id"}, "cannot be ignored"),
        ({"rename": {"nothing": "amount"}}, 'the old rows: missing column "nothing"'),
        ({"rename": {"ssn": "amount", "currency": "amount"}}, "two columns the same name"),
        ({"sensitive": "sn"}, '"sensitive": missing column "sn"'),
    ],
)
def test_a_mistake_is_named(options, message):
    with pytest.raises(SparkDQError, match=message):
        sparkdq.diff(*migrated(), **{"key": "id"} | options)


def test_a_diff_has_no_truth_value():
    with pytest.raises(TypeError, match="equal"):
        bool(sparkdq.diff(*migrated(), "id", samples=0))


def test_format_1_opens_and_is_what_is_written():
    old, new = migrated()
    new = new.rename({"ssn": "tax_id"}).cast({"amount": pl.Int32})
    stored = json.loads((STORED / "format-1.json").read_text())
    assert sparkdq.diff(old, new, "id", samples=1).to_dict() == stored
    assert Diff.load(STORED / "format-1.json").to_dict() == stored
    with pytest.raises(DataAccessError, match="Upgrade sparkdq"):
        Diff.from_dict(stored | {"format_version": 2})


def test_the_check_shows_what_the_diff_does(tmp_path):
    old, new = migrated()
    report = sparkdq.validate(new, [SAME], references={"old": old}).report(samples=3)
    (found,), diff = report.checks, sparkdq.diff(old, new, "id")
    assert vars(found.differences).items() <= vars(diff).items()
    assert found.samples[2] == {"id": 2, "change": "changed", "column": "amount", "old": 3, "new": 300}
    assert Report.from_dict(report.to_dict()).to_dict() == report.to_dict()
    terminal, _, markdown, page = every_form(report, tmp_path)
    for text in (terminal, markdown):
        assert "where currency = 'JPY'" in text
        assert "e.g. id=2: 3 -> 300" in text
    assert "changed in 110 rows" in page
    assert "<code>300</code>" in page
    bare = every_form(report.without_samples(), tmp_path)
    assert "amount changed in 110 rows" in bare[0]
    assert '"marks: differing" would mark 111' in bare[0]
    assert not any("JPY" in text or "id=2" in text for text in bare)


def test_the_check_withholds_a_sensitive_column():
    old, new = migrated()
    suite = {"sensitive": ["ssn", "currency"], "checks": [SAME]}
    report = sparkdq.validate(new.with_columns(ssn=pl.lit("secret")), suite, references={"old": old}).report()
    assert report.checks[0].differences.withheld == ["ssn"]
    assert not any(value in json.dumps(report.to_dict()) for value in ("secret", "JPY"))


def test_a_check_with_a_filter_and_groups_shows_its_own_rows():
    old, new = migrated()
    same = SAME | {"where": "id < 100", "group-by": "currency"}
    found = sparkdq.validate(new, [same], references={"old": old}).report(samples=1).checks[0].differences
    assert (found.old_rows, found.missing, found.columns) == (100, 0, {"amount": 20})
    assert found.examples[-1] == Difference({"id": 2, "currency": "JPY"}, "changed", "amount", 3, 300)


@pytest.mark.parametrize(
    ("alter", "options", "failed"),
    [
        (lambda new: new, {}, 551),
        (lambda new: new, {"marks": "differing"}, 111),
        (lambda new: new, {"marks": "differing", "where": "id < 100"}, 21),
        (lambda new: new.drop("ssn"), {"marks": "differing"}, 551),
        (lambda new: new.unique().filter(currency="EUR"), {"marks": "differing"}, 0),
    ],
    ids=["by default all", "the changed and the extra", "with a filter", "a dropped column", "only missing rows"],
)
def test_which_rows_a_failure_marks(alter, options, failed):
    old, new = migrated()
    result = sparkdq.validate(alter(new), [SAME | options], references={"old": old})
    assert (result.passed, result.summary().failed_records, result.fail_df().height) == (False, failed, failed)
