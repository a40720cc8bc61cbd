import datetime as dt
import json
from decimal import Decimal

import polars as pl
import pytest
from typer.testing import CliRunner

import sparkdq
from sparkdq.backends.polars.backend import PolarsBackend
from sparkdq.cli.commands import app
from sparkdq.profiling import run

pytestmark = pytest.mark.costly

NAN, INF = float("nan"), float("inf")
DDL = (
    "id bigint, ratio double, price decimal(9,2), code string, ok boolean, day date, wall timestamp_ntz, "
    "tags array<int>, raw binary, pairs map<string,int>, point struct<x:int>, none string"
)
DAY, WALL = dt.date(2024, 2, 28), dt.datetime(2024, 3, 31, 2, 30, 0, 5)
ROWS = [
    (2**63 - 1, 0.29, Decimal("0.29"), "N123AB", True, DAY, WALL, [1, 2], b"abc", {"a": 1}, None, None),
    (-(2**63), NAN, Decimal("0.07"), "É456CD", True, DAY, None, [], b"", None, None, None),
    (2**63 - 2, -INF, Decimal("0.29"), "x y" * 11, False, dt.date(2024, 3, 1), None, None, None, None, None, None),
    (None, 0.07, None, "N123AB", None, None, None, None, None, None, None, None),
]


def test_a_small_table_is_exact_in_every_type(engine):
    found = sparkdq.profile(engine.frame(DDL, ROWS))
    id, ratio, price, code, ok, day, wall, tags, raw, pairs, point, none = found.columns

    assert (found.rows, found.sampled_rows) == (4, None)
    assert not any(column.approximate for column in found.columns)
    assert (id.nulls, id.distinct, id.min, id.quantiles[0.5], id.max) == (1, 3, -(2**63), 2**63 - 2, 2**63 - 1)
    assert [each.rows for each in id.histogram if each.rows] == [1, 2]
    assert (ratio.nans, ratio.infinities, ratio.distinct, ratio.min, ratio.max) == (1, 1, 2, 0.07, 0.29)
    assert (ratio.mean, ratio.stddev) == pytest.approx((0.18, 0.22 / 2**0.5))
    assert (ratio.histogram[0], ratio.histogram[-1]) == ((0.07, 0.08, 1), (0.28, 0.29, 1))
    assert (price.top[0], price.histogram[-1]) == ((Decimal("0.29"), 2), (Decimal("0.29"), Decimal("0.29"), 2))
    assert code.patterns == (("A999AA", 3), ("a a" * 10 + "...", 1))
    assert (code.top[0], code.lengths) == (("N123AB", 2), (6, 33, 12.75))
    assert ok.top == ((True, 2), (False, 1))
    assert [(each.low.day, each.rows) for each in day.histogram] == [(28, 2), (29, 0), (1, 1)]
    assert (wall.min, wall.quantiles[0.99], wall.top) == (WALL, WALL, ((WALL, 1),))
    assert (tags.lengths, raw.lengths, pairs.nulls, point.nulls) == ((0, 2, 1), (0, 3, 1.5), 3, 4)
    assert (none.nulls, none.distinct, none.min, none.top) == (4, 0, None, ())


def test_a_large_table_has_marked_estimates_and_keeps_its_rare_values(engine, monkeypatch):
    monkeypatch.setattr(run, "MOST_HELD", 1000)
    monkeypatch.setattr(run, "FEW_VALUES", 100)
    rows = [(n, "rare" if n == 7 else "usual", n if n < 3 else None, max(n, 2500)) for n in range(5000)]
    frame = engine.frame("id int, kind string, sparse int, skewed int", rows)
    found = sparkdq.profile(frame)
    id, kind, sparse, skewed = found.columns

    assert found.sampled_rows == pytest.approx(1000, rel=0.15)
    assert (id.approximate, id.min, id.max, id.top) == (("distinct", "top", "quantiles", "histogram"), 0, 4999, ())
    assert (id.distinct, id.quantiles[0.5], skewed.top[0].rows) == pytest.approx((5000, 2500, 2500), rel=0.1)
    assert sum(each.rows for each in id.histogram) == 5000
    assert (kind.approximate, kind.top) == (("patterns",), (("usual", 4999), ("rare", 1)))
    assert (sparse.approximate, sparse.distinct, sparse.quantiles[0.5]) == ((), 3, 1)
    for sign, text in (("~", str(found)), ("≈", found._repr_html_())):
        assert f"{sign}{id.distinct}" in text.replace(",", "")
    if found.engine == "polars":
        assert sparkdq.profile(frame)["id"].quantiles == id.quantiles


@pytest.mark.parametrize(("rows", "passes"), [(50, 3), (3000, 4), (30_000, 5)])
def test_passes_do_not_grow_with_the_columns(monkeypatch, rows, passes):
    monkeypatch.setattr(run, "MOST_HELD", 100)
    scans, real = [], PolarsBackend._collect

    def counting(backend, frames):
        if frames:
            scans.append(frames)
        return real(backend, frames)

    monkeypatch.setattr(PolarsBackend, "_collect", counting)
    for copies in (1, 10):
        scans.clear()
        row = pl.int_range(rows)
        kinds = {"id": row, "code": (row % 3).cast(pl.String)}
        sparkdq.profile(pl.select(**{f"{name}{n}": value for name, value in kinds.items() for n in range(copies)}))
        assert len(scans) == passes


def test_odd_frames_show_in_every_format():
    frame = pl.DataFrame(
        {
            "*": [-1.7e308, 1.7e308],
            "tiny": [5e-324, 1e-323],
            "far": pl.Series([0, 3_000_000]).cast(pl.Date),
            "at": pl.Series([0, 2**62]).cast(pl.Datetime("us", "UTC")),
            "huge": pl.Series([0, 2**64 - 1], dtype=pl.UInt64),
            "kind": pl.Series(["a", None], dtype=pl.Categorical),
            "clock": [dt.time(1), None],
            "span": [dt.timedelta(1), None],
            "thing": pl.Series([object(), None], dtype=pl.Object),
            "void": [None, None],
        }
    )
    for each in (frame, frame.head(0), pl.DataFrame()):
        found = sparkdq.profile(each)
        assert json.loads(json.dumps(found.to_dict(), allow_nan=False))["rows"] == each.height
        assert all(name in str(found) and name in found._repr_html_() for name in each.columns)
    found = sparkdq.profile(frame, time_zone="Asia/Tokyo")
    assert (found["far"].max, str(found["at"].min)) == ("+10183-09-21", "1970-01-01 09:00:00+09:00")


def test_the_command_finds_strays_and_keeps_text_as_text(tmp_path):
    data, page, saved = tmp_path / "orders.csv", tmp_path / "p.html", tmp_path / "p.json"
    data.write_text("amount,<i>note\n" + "".join(f"{n},<b>\x1b[2J\n" for n in range(200)) + "oops,\n1,2,3\n")
    result = CliRunner().invoke(app, ["profile", str(data), "--report", str(page), "--report", str(saved)])

    assert result.exit_code == 0, result.output
    assert 'strays: 1 ("oops")' in result.output
    assert "1 broken record" in result.output
    assert not any(text in page.read_text() for text in ("<i>", "<b>", "\x1b"))
    assert "\x1b" not in result.output
    found = json.loads(saved.read_text())
    amount = found["columns"][0]
    assert (found["format_version"], amount["max"], amount["top_strays"]) == (1, 199, [{"value": "oops", "rows": 1}])


@pytest.mark.parametrize("report", ["p.md", "data.json"])
def test_the_command_refuses_a_bad_report_path(tmp_path, report):
    (data := tmp_path / "data.json").write_text('[{"a": 1}]')
    result = CliRunner().invoke(app, ["profile", str(data), "--report", str(tmp_path / report)])
    assert (result.exit_code, data.read_text()) == (2, '[{"a": 1}]')
    assert report in result.output


def test_a_profiles_repr_gives_its_size_and_no_value():
    assert repr(sparkdq.profile(pl.DataFrame({"id": [1, 2], "name": ["a", "b"]}))) == "<Profile: 2 rows, 2 columns>"
