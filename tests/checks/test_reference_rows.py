import polars as pl
import pytest

import sparkdq
from sparkdq.exceptions import InvalidCheckConfigurationError, MissingColumnError, MissingReferenceDatasetError
from sparkdq.linting import lint
from sparkdq.sql.syntax.tokens import RefusedSqlError
from tests.support.engines import check, results

pytestmark = pytest.mark.costly

LAKE = "k bigint, state string, cap int", [(1, "live", 9), (1, "gone", 0), (2, "gone", 0), (None, "live", 0)]
LIVE = {"reference_dataset": "lake", "reference_where": "state = 'live'"}
NEW = check("unique", check_id="c", columns=["k"], across="lake")


def test_a_key_must_be_new_to_the_other_dataset(engine):
    assert engine.failing(
        "k int",
        [1, 2, 3, 3, 4, None],
        {"lake": engine.frame(*LAKE)},
        new=check("unique", columns=["k"], across="lake"),
        last=check("unique", columns=["k"], across="lake", keep="last", order_by="id"),
        live=check("unique", columns=["k"], across="lake", reference_where="state = 'live'", nulls="fail"),
        some=check("unique", columns=["k"], across="lake", where="k > 1"),
    ) == {"new": [0, 1, 2, 3], "last": [0, 1, 2], "live": [0, 2, 3, 5], "some": [1, 2, 3]}


def test_rows_are_matched_only_with_the_chosen_rows_of_a_reference(engine):
    assert engine.failing(
        "k int",
        [1, 2],
        {"lake": engine.frame(*LAKE)},
        known=check("reference", columns=["k"], **LIVE),
        capped=check("lookup", columns=["k"], condition="id < lake.cap", **LIVE),
        always=check("lookup", columns=["k"], condition="id < lake.cap", reference_dataset="lake"),
    ) == {"known": [1], "capped": [], "always": [0, 1]}


def test_aggregates_measure_only_the_chosen_rows_of_a_reference(engine):
    found = results(
        engine,
        engine.frame("k int, cap int", [(1, 9), (None, 0), (2, 5)]),
        {"lake": engine.frame(*LAKE)},
        known=check("foreign-key", column="k", reference_column="k", nulls="pass", **LIVE),
        size=check("metric-match", metric="count(*)", **LIVE),
        same=check("reconcile", key="k", columns=["cap"], where="cap != 5", **LIVE),
        alike=check("drift", column="cap", where="cap > 0", **LIVE),
    )
    assert found["known"][1]["missing_foreign_keys"] == 1
    assert found["size"] == (False, {"value": 3, "reference_value": 2})
    assert found["same"] == (True, {"missing": 0, "extra": 0, "changed": 0})
    assert found["alike"][1]["baseline_rows"] == 2


def test_a_reference_row_that_the_filter_cannot_read_lets_no_row_pass(engine):
    lake, where = engine.frame("k int, n string", [(1, "5"), (2, "many"), (3, "0")]), {"reference_where": "n > 0"}
    assert engine.failing(
        "k int",
        [1, 2, 3],
        {"lake": lake},
        known=check("reference", columns=["k"], reference_dataset="lake", **where),
        new=check("unique", columns=["k"], across="lake", **where),
    ) == {"known": [1, 2], "new": [0, 1]}


def test_the_filter_takes_variables(tmp_path):
    suite = tmp_path / "suite.yml"
    suite.write_text(
        "variables: {state: gone}\n"
        "checks:\n"
        "  - check: unique-check\n"
        "    check-id: c\n"
        "    columns: [k]\n"
        "    across: lake\n"
        "    reference-where: state = ${state}\n"
    )
    lake = pl.DataFrame({"k": [1, 2], "state": ["live", "gone"]})
    result = sparkdq.validate(pl.DataFrame({"k": [1, 2]}), suite, references={"lake": lake})
    assert result.fail_df()["k"].to_list() == [2]


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"reference_where": "1 = 0"}, RefusedSqlError, '"reference-where" reads no column'),
        ({"reference_where": "cap = 1 AND CAP = 2"}, RefusedSqlError, '"reference-where" is true of no row'),
        ({"reference_where": "\"state\" = 'live'"}, RefusedSqlError, "state"),
        ({"reference_where": "mine > 0"}, MissingColumnError, 'in the reference "lake".*mine'),
        ({"reference_where": "cap > 0", "across": None}, InvalidCheckConfigurationError, 'without "across"'),
        ({"across": "lakes"}, MissingReferenceDatasetError, 'Did you mean "lake"'),
    ],
)
def test_a_mistake_is_refused_before_any_row_is_read(change, error, message):
    lake = pl.DataFrame({"k": [1], "state": ["live"], "cap": [1]})
    with pytest.raises(error, match=message):
        sparkdq.validate(pl.DataFrame({"k": [1], "mine": [1]}), [NEW | change], references={"lake": lake})


def test_lint_finds_mistakes_without_data():
    suite = [NEW | {"reference_where": "cap BETWEEN 9 AND 1"}, NEW | {"check_id": "d", "across": "lakes"}]
    mistakes = lint(sparkdq.CheckSet.of(suite), references={"lake": "lake.csv"})
    assert list(map(type, mistakes)) == [RefusedSqlError, MissingReferenceDatasetError]
