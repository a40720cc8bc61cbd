import json

import polars as pl
import pytest

import sparkdq
from sparkdq.backends.polars.backend import PolarsBackend
from sparkdq.profiling import run
from sparkdq.reports.profile_text import render
from sparkdq.reports.profiles import NullSegment

ROW = pl.int_range(3000)
METHOD = pl.when(ROW % 10 == 0).then(pl.lit("cash")).when(ROW % 10 < 5).then(pl.lit("card")).otherwise(pl.lit("bank"))
BY_CHANCE = ROW * ROW * 7919 % 1009 % 7 == 0


def null_where(condition):
    return pl.when(~condition).then(ROW % 7)


@pytest.mark.costly
def test_columns_that_are_null_together_do_not_hide_the_reason(engine):
    def row(n):
        method = "cash" if n % 5 == 0 else "card"
        card = (None, None) if n % 10 == 0 else ("Visa", n % 7)
        return (method, *card)

    found = sparkdq.profile(engine.frame("method string, issuer string, digits int", list(map(row, range(400)))))
    assert [each.null_segment for each in found.columns] == [None, *[NullSegment("method = 'cash'", 80, 40)] * 2]


def test_nothing_is_said_of_nulls_that_are_spread_or_only_go_together():
    partly = null_where((METHOD == "cash") | (ROW % 97 == 1) | (ROW % 89 == 1))
    frame = pl.select(method=METHOD, street=null_where(BY_CHANCE), city=null_where(BY_CHANCE), partly=partly, none=None)
    assert [each.null_segment for each in sparkdq.profile(frame).columns] == [None] * 5


def test_a_column_with_nulls_of_its_own_can_be_the_reason():
    frame = pl.select(method=pl.when(ROW % 10 != 9).then(METHOD), issuer=null_where(METHOD == "cash"))
    assert sparkdq.profile(frame)["issuer"].null_segment == ("method = 'cash'", 300, 300)


@pytest.mark.parametrize(
    ("is_null", "words"),
    [
        (ROW % 10 == 0, "NULL exactly where"),
        (ROW % 20 == 0, "NULL only where"),
        ((ROW % 10 == 0) | (ROW == 1), "99.7% of the NULLs are where"),
    ],
)
def test_every_form_says_it_and_keeps_the_value_as_text(tmp_path, is_null, words):
    found = sparkdq.profile(pl.select(method=METHOD.replace("cash", "<i>\x1b"), issuer=null_where(is_null)))
    found.save(page := tmp_path / "p.html")
    found.save(saved := tmp_path / "p.json")

    segment = found["issuer"].null_segment
    assert f"    {words} method = '<i>" in str(found)
    assert "(10% of the rows)" in render(found, width=40)
    assert f'{words} <code class="segment">method = &#39;&lt;i&gt;' in page.read_text("utf-8")
    assert "\x1b" not in str(found) + page.read_text("utf-8")
    assert [each["null_segment"] for each in json.loads(saved.read_bytes())["columns"]] == [
        None,
        {"where": segment.where, "rows": 300, "nulls": min(300, found["issuer"].nulls)},
    ]


def test_a_text_file_has_its_segment_in_sql_that_a_check_takes(tmp_path):
    frame = pl.select(**{"paid by": METHOD}, issuer=null_where(METHOD == "cash"), digits=null_where(METHOD == "cash"))
    frame.write_csv(path := tmp_path / "payments.csv")
    where, rows, nulls = sparkdq.profile(path)["issuer"].null_segment
    suite = {"checks": [{"check": "null-check", "check-id": "c", "columns": ["issuer"], "where": where}]}
    (check,) = sparkdq.validate(path, suite).report(samples=0).checks
    assert (check.checked_rows, check.failed_rows) == (rows, nulls) == (300, 300)


@pytest.mark.parametrize(("copies", "passes"), [(0, 3), (1, 5), (2, 5), (12, 5)])
def test_passes_do_not_grow_with_the_columns_that_have_nulls(monkeypatch, copies, passes):
    scans, real = [], PolarsBackend._collect

    def counting(backend, frames):
        scans.extend(frames[:1])
        return real(backend, frames)

    monkeypatch.setattr(PolarsBackend, "_collect", counting)
    sparkdq.profile(pl.select(id=ROW, method=METHOD, **{f"c{n}": null_where(METHOD == "cash") for n in range(copies)}))
    assert len(scans) == passes


def test_suggest_does_not_search(monkeypatch):
    searches = []
    monkeypatch.setattr(run, "null_segments", lambda *arguments: searches.append(arguments) or {})
    frame = pl.select(method=METHOD, issuer=null_where(METHOD == "cash"))
    sparkdq.suggest(frame)
    assert not searches
    sparkdq.profile(frame)
    assert searches


def test_nested_columns_have_segments_too():
    has_card = METHOD != "cash"
    card, tags = pl.when(has_card).then(pl.struct(digits=ROW % 7)), pl.when(has_card).then(pl.concat_list(ROW))
    found = sparkdq.profile(pl.select(method=METHOD, card=card, tags=tags))
    assert found["card"].null_segment == found["tags"].null_segment == ("method = 'cash'", 300, 300)
