import math

import numpy as np
import polars as pl
import pytest
from scipy.spatial.distance import jensenshannon
from scipy.stats import entropy, ks_2samp

import sparkdq
from sparkdq.exceptions import InvalidCheckConfigurationError
from tests.support.engines import Engine, check, results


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
        js=drift("x", "js"),
        ks=drift("x", "ks"),
        kind=drift("kind", where="part = 'east'"),
        days=drift("day", "ks", group_by=["part"], max_value=0),
    )
    counts = on_deciles(data["x"], reference["x"])
    numbers = [side["x"].drop_nulls().drop_nans() for side in (data, reference)]
    east = [side.filter(part="east") for side in (data, reference)]
    kinds = [side["kind"].value_counts().sort("kind")["count"] for side in east]
    assert {name: found[name][1]["value"] for name in ("psi", "js", "ks", "kind")} == pytest.approx(
        {"psi": psi(*counts), "js": jensenshannon(*counts, base=2), "ks": ks_2samp(*numbers)[0], "kind": psi(*kinds)}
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
