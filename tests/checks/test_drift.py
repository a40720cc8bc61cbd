import datetime as dt
import math

import numpy as np
import polars as pl
import pytest
from scipy.spatial.distance import jensenshannon
from scipy.stats import entropy, ks_2samp

import sparkdq
from sparkdq.exceptions import InvalidCheckConfigurationError, SparkDQError
from tests.support.engines import NOW, Engine, check, results

pytestmark = pytest.mark.costly


def drift(column, method="psi", **options):
    return check("drift", column=column, method=method, reference_dataset="r", **options)


def measured(ours, theirs, method="psi", **options):
    """The verdict and the metrics for two lists of values."""
    data, reference = pl.DataFrame({"x": ours}), pl.DataFrame({"x": theirs})
    return results(Engine(), data, {"r": reference}, it=drift("x", method, **options))["it"]


def psi(p, q):
    return entropy(p, q) + entropy(q, p)


def on_deciles(ours, theirs):
    """Both sides' counts in the bins that docs/drift.md states."""
    numbers = theirs.drop_nulls().drop_nans().to_numpy()
    edges = np.sort(numbers)[[math.ceil(len(numbers) * k / 10) - 1 for k in range(1, 10)]]
    heavy = {value for value in edges if (numbers == value).sum() * 10 >= len(numbers)}

    def bin_of(x):
        if x is None or math.isnan(x):
            return str(x)
        return f"just {x + 0.0}" if x in heavy else f"bin {np.searchsorted(edges, x)}"

    sides = [[bin_of(x) for x in side] for side in (ours, theirs)]
    return [[side.count(name) for name in sorted({*sides[0], *sides[1]})] for side in sides]


def sample(seed, rows, shift):
    random = np.random.default_rng(seed)
    x = random.normal(shift, 1, rows).round(2)
    for share, special in ((0.25, 0.0), (0.03, -0.0), (0.02, math.inf), (0.01, -math.inf), (0.04, math.nan)):
        x[random.random(rows) < share] = special
    return pl.DataFrame(
        {
            "x": pl.Series(x).scatter(range(0, rows, 20 + seed), None),
            "day": pl.Series(random.normal(19_000 + 9 * shift, 30, rows)).cast(pl.Int32).cast(pl.Date),
            "kind": random.choice(
                np.array(["a", "b", "it's", None]), rows, p=[0.4 - shift / 2, 0.3 + shift / 2, 0.2, 0.1]
            ).tolist(),
            "part": [(None, "east")[row % 2] for row in range(rows)],
        }
    )


def test_distances_agree_with_scipy(engine):
    data, reference = sample(1, 900, 0.4), sample(2, 1300, 0)
    found = results(
        engine,
        engine.load(data),
        {"r": engine.load(reference)},
        psi=drift("x"),
        kind=drift("kind", "js", where="part = 'east'"),
        days=drift("day", "ks", group_by=["part"], max_value=0),
    )
    # The methods share all but a formula, so Spark runs each on one kind of column only.
    found |= results(Engine(), data, {"r": reference}, js=drift("x", "js"), ks=drift("x", "ks"))
    counts = on_deciles(data["x"], reference["x"])
    numbers = [side["x"].drop_nulls().drop_nans() for side in (data, reference)]
    east = [side.filter(part="east") for side in (data, reference)]
    kinds = [side["kind"].value_counts().sort("kind")["count"] for side in east]
    assert {name: found[name][1]["value"] for name in ("psi", "js", "ks", "kind")} == pytest.approx(
        {
            "psi": psi(*counts),
            "js": jensenshannon(*counts, base=2),
            "ks": ks_2samp(*numbers)[0],
            "kind": jensenshannon(*kinds, base=2),
        }
    )
    assert {each["bin"] for each in found["kind"][1]["moved"][:2]} == {"a", "b"}
    groups = found["days"][1]["first_failed_groups"]
    assert [each["group"]["part"] for each in groups] == ["east", None]
    for each in groups:
        is_member = pl.col("part").eq_missing(each["group"]["part"])
        days = [side.filter(is_member)["day"].to_physical() for side in (data, reference)]
        assert each["metrics"]["value"] == pytest.approx(ks_2samp(*days)[0])
        assert each["metrics"]["moved"][0]["bin"].startswith("202")


@pytest.mark.parametrize("method", ["psi", "js", "ks"])
def test_constants_and_empty_sides(method):
    assert measured([5] * 9, [5] * 4, method) == (True, {"value": 0, "baseline_rows": 4, "moved": []})
    for other in (4, 6):
        passed, metrics = measured([other] * 9, [5] * 4, method)
        assert not passed
        assert metrics["value"] == pytest.approx(2 * 0.9999 * math.log(1e4) if method == "psi" else 1)
        assert {"bin": str(other), "share": 1, "baseline_share": 0} in metrics["moved"]
    none = pl.Series([], dtype=pl.Int64)
    for ours, theirs in ((none, [1]), ([1], none), (none, none)):
        assert measured(ours, theirs, method) == (False, {"value": None, "baseline_rows": len(theirs), "moved": []})


def test_the_limit_is_inclusive_and_a_float_equals_its_double():
    assert measured([1, 1, 1, 2], [1, 1, 2, 2], "ks", max_value=0.25)[0]
    assert not measured([1, 1, 1, 2], [1, 1, 2, 2], "ks", max_value=0.24)[0]
    assert measured(pl.Series([0.1, 0.7], dtype=pl.Float32), [0.1, 0.7], "ks")[1]["value"] == 0
    assert {each["bin"] for each in measured([-0.0], [1.0])[1]["moved"]} == {"0.0", "1.0"}


def test_small_categories_are_pooled_by_whether_the_reference_has_them():
    known, new = ([f"{name}{n}" for n in range(200)] for name in ("known", "new"))
    assert measured(["a"] * 200 + known[:100] * 2, ["a"] * 200 + known)[1]["value"] == 0
    passed, metrics = measured(["a"] * 200 + new[:120] + ["z"] * 80, ["a"] * 200 + known)
    assert not passed
    assert [tuple(each.values()) for each in metrics["moved"]] == [
        ("(rare)", 0, 0.5),
        ("(unseen)", 0.3, 0),
        ("z", 0.2, 0),
    ]


def test_a_group_that_either_side_lacks_fails():
    data, reference = (pl.DataFrame({"g": groups, "x": [1, 1]}) for groups in (["both", "new"], ["both", "old"]))
    _, metrics = results(Engine(), data, {"r": reference}, it=drift("x", group_by=["g"]))["it"]
    assert [each["group"]["g"] for each in metrics["first_failed_groups"]] == ["new", "old"]


def test_text_among_numbers_is_a_finding(tmp_path):
    path = tmp_path / "data.csv"
    path.write_text("x\n" + "1\n2\n" * 100 + "oops\n")
    (result,) = sparkdq.validate(
        path, [drift("x", check_id="d")], references={"r": pl.DataFrame({"x": [1, 2]})}
    ).aggregate_results
    assert (result.passed, result.metrics["unreadable_values"]) == (False, 1)
    assert result.metrics["moved"][0]["bin"] == "(not a number)"
    assert measured(["1", "2.0"], [1, 2])[1]["value"] == 0


@pytest.mark.parametrize(
    ("values", "method", "message"), [(["a"], "ks", '"ks" needs numbers or times'), ([[1]], "psi", "is array<bigint>")]
)
def test_a_column_that_the_method_cannot_measure_is_refused(values, method, message):
    with pytest.raises(InvalidCheckConfigurationError, match=message):
        measured(values, values, method)


def replay(engine, history, frames, **options):
    """Each day's verdict and metrics."""
    suite = {"name": "daily", "checks": [check("drift", check_id="d", column="x", **options)]}
    days = (
        engine.validate(engine.load(frame), suite, history=history, now=NOW + dt.timedelta(days=day)).report()
        for day, frame in enumerate(frames)
    )
    return [(report.checks[0].status == "passed", report.checks[0].metrics) for report in days]


@pytest.mark.parametrize(("column", "method"), [("x", "psi"), ("kind", "js"), ("day", "ks")])
def test_a_history_of_sketches_gives_nearly_the_distance_of_its_rows(tmp_path, column, method):
    days = [sample(seed, 3000, shift).select(x=column) for seed, shift in enumerate([0, 0, 0.5])]
    first, _, (_, last) = replay(Engine(), tmp_path, days, method=method)
    assert first[0]
    assert first[1]["value"] is None
    assert "no earlier run" in first[1]["note"]
    assert (last["baseline_runs"], last["baseline_rows"]) == (2, 6000)
    assert last["value"] == pytest.approx(
        measured(days[2]["x"], pl.concat(days[:2])["x"], method)[1]["value"], abs=0.02
    )


def test_spark_reads_and_keeps_the_same_sketches(spark_engines, tmp_path):
    days = [sample(seed, 500, seed / 2) for seed in range(2)]
    spark, polars = (
        replay(each, tmp_path / each.name, days, group_by=["part"], max_value=0)
        for each in (spark_engines("ansi"), Engine())
    )
    assert spark == polars
    assert spark[1][1]["failed_groups"] == 2


def test_drifted_runs_stay_out_of_the_baseline_until_they_are_the_new_normal(tmp_path):
    old, new = (pl.DataFrame({"x": range(start, start + 50)}) for start in (0, 40))
    days = replay(Engine(), tmp_path, [old.clear(), old, new, old.clear(), old, *[new] * 8, old])
    assert [passed for passed, _ in days] == [True, True, False, False, True, *[False] * 7, True, False]
    assert days[2][1]["value"] == days[11][1]["value"]


def test_each_group_has_a_baseline_of_its_own(tmp_path):
    def day(**values):
        return pl.DataFrame({"g": [*values], "x": [*values.values()]})

    frames = [day(a="u", b="u"), day(a="u", b="v", c="w"), day(a="u", b="v", c="u"), *[day(b="u", c="w")] * 8]
    days = replay(Engine(), tmp_path, frames, group_by=["g"])
    failed = [[each["group"]["g"] for each in metrics["first_failed_groups"]] for _, metrics in days]
    assert failed == [[], ["b"], ["b", "c"], *[["a"]] * 7, []]


def test_a_sketch_keeps_no_rare_category_and_a_change_of_type_is_drift(tmp_path):
    names = pl.DataFrame({"x": [f"person{n}" for n in range(500)] + ["nobody"] * 500})
    days = replay(Engine(), tmp_path, [names, names, pl.DataFrame({"x": [1] * 9})])
    assert [(passed, metrics["value"] == 0) for passed, metrics in days[1:]] == [(True, True), (False, False)]
    stored = str(pl.read_parquet(tmp_path / "**/*.parquet").rows())
    assert "nobody" in stored
    assert "person" not in stored


def test_a_sensitive_column_shows_its_distance_and_no_value():
    data, reference = pl.DataFrame({"x": ["SECRET1"]}), pl.DataFrame({"x": ["SECRET2"]})
    suite = {"sensitive": ["x"], "checks": [drift("x", "js", check_id="d")]}
    (found,) = sparkdq.validate(data, suite, references={"r": reference}).report().checks
    assert found.metrics == {"value": 1, "baseline_rows": 1}


def test_it_is_not_judged_without_a_reference_or_a_history():
    report = sparkdq.validate(pl.DataFrame({"x": [1]}), [check("drift", check_id="d", column="x")]).report()
    assert not report.checks[0].judged


@pytest.mark.parametrize("method", ["ks", "js"])
def test_a_limit_that_no_distance_can_pass_is_refused(method):
    with pytest.raises(SparkDQError, match="at most 1"):
        measured([1], [2], method, max_value=1)
