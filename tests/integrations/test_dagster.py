"""Suites as asset checks, run by Dagster itself."""

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sparkdq.exceptions import InvalidCheckConfigurationError

dg = pytest.importorskip("dagster")

from sparkdq.integrations.dagster import asset_checks, check_name  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore:Specifying a partitions_def")

SUITE = {
    "checks": [
        {"check": "null-check", "check-id": "has-id", "columns": ["id"]},
        {"check": "regex-match-check", "check-id": "email", "column": "email", "pattern": "@", "severity": "warning"},
    ]
}
GOOD = pl.DataFrame({"id": [1, 2], "email": ["a@x", "b@x"]})
NO_ID = GOOD.with_columns(id=pl.Series([1, None]))
BAD_EMAIL = GOOD.with_columns(email=pl.Series(["a@x", "private-text"]))


class Run:
    """Materializes `orders`, its checks, and an asset downstream."""

    def __init__(self, rows, suite=SUITE, *, only=None, partitions=None, resources=None, **keywords):
        @dg.asset(partitions_def=partitions and dg.StaticPartitionsDefinition(partitions))
        def orders():
            return rows

        @dg.asset(deps=[orders], partitions_def=orders.partitions_def)
        def revenue():
            pass

        self.checks = asset_checks(orders, suite, **keywords)
        selection = dg.AssetSelection.all()
        if only:
            keys = [dg.AssetCheckKey(orders.key, name) for name in only]
            selection = selection.without_checks() | dg.AssetSelection.checks(*keys)
        done = dg.materialize(
            [orders, revenue, self.checks],
            selection=selection,
            instance=dg.DagsterInstance.ephemeral(settings={"telemetry": {"enabled": False}}),
            resources=resources,
            partition_key=partitions and partitions[-1],
            raise_on_error=False,
        )
        self.results = {each.check_name: each for each in done.get_asset_check_evaluations()}
        self.failed = {name: each.severity.value for name, each in self.results.items() if not each.passed}
        self.went_on = revenue.key in {each.asset_key for each in done.get_asset_materialization_events()}

    def metadata(self, name):
        return {key: value.value for key, value in self.results[name].metadata.items()}


def test_good_data_passes_every_check_in_one_run(tmp_path):
    run = Run(GOOD, {"name": "orders", **SUITE}, history=tmp_path)
    assert (set(run.results), run.failed, run.went_on) == ({"has_id", "email", "gate"}, {}, True)
    assert run.metadata("gate") == {"status": "open", "rows": 2, "passed_rows": 2, "failed_rows": 0, "warned_rows": 0}
    assert {spec.name for spec in run.checks.check_specs if spec.blocking} == {"has_id", "gate"}
    assert len(list(tmp_path.rglob("*.parquet"))) == 1


@pytest.mark.parametrize(
    ("rows", "options", "failed", "went_on"),
    [
        (NO_ID, {}, {"has_id": "ERROR", "gate": "ERROR"}, False),
        (NO_ID, {"blocking": False}, {"has_id": "ERROR", "gate": "ERROR"}, True),
        (BAD_EMAIL, {}, {"email": "WARN"}, True),
        (BAD_EMAIL, {"fail_levels": ["critical", "warning"]}, {"email": "ERROR", "gate": "ERROR"}, False),
        (GOOD.clear(), {}, {"gate": "ERROR"}, False),
        (GOOD.clear(), {"allow_empty": True}, {}, True),
    ],
)
def test_only_a_closed_gate_stops_downstream_assets(rows, options, failed, went_on):
    run = Run(rows, **options)
    assert (run.failed, run.went_on) == (failed, went_on)


def test_a_tolerated_failure_passes():
    run = Run(NO_ID, [SUITE["checks"][0] | {"tolerance": 1}])
    assert run.went_on
    assert run.metadata("has_id") == {"status": "tolerated", "checked_rows": 2, "failed_rows": 1}


def test_a_missing_column_stops_downstream_assets_even_for_a_warning():
    run = Run(GOOD.drop("email"))
    assert (run.failed["email"], run.failed["gate"], run.went_on) == ("ERROR", "ERROR", False)
    assert 'missing column "email"' in run.results["email"].description
    assert run.metadata("email") == {"status": "error"}


def test_a_missing_file_fails_every_check(tmp_path):
    run = Run(None, data=tmp_path / "gone.csv")
    assert (run.failed, run.went_on) == (dict.fromkeys(["has_id", "email", "gate"], "ERROR"), False)
    assert "gone.csv" in run.results["gate"].description


def test_a_function_that_raises_stops_downstream_assets():
    assert not Run(None, data=lambda context: 1 / 0).went_on


def test_a_broken_record_closes_the_gate(tmp_path):
    (tmp_path / "orders.csv").write_text("id,email\n1,a@x\n2,b@x,surplus\n3,c@x\n4,d@x\n")
    run = Run(None, data=tmp_path / "orders.csv")
    assert (run.failed["gate"], run.went_on) == ("ERROR", False)
    assert "readable-record: 1 of 4 rows" in run.results["gate"].description


def test_a_wildcard_is_one_check_that_fails_with_any_of_its_columns():
    rows = pl.DataFrame({"a1": [1, 2], "a2": [1, None], "b": [1, 2]})
    run = Run(rows, {"columns": {"a*": "required", "*1": "required", "a1": "required", "b*": "required"}})
    assert (set(run.failed), run.went_on) == ({check_name("a*.required"), "gate"}, False)
    parts = run.metadata(check_name("a*.required"))["checks"]
    assert {id: part["failed_rows"] for id, part in parts.items()} == {"a1.required (a*)": 0, "a2.required": 1}
    assert run.metadata(check_name("*1.required")) == {"status": "passed", "checked_rows": 2, "failed_rows": 0}


def test_a_query_fails_with_a_key_that_matches_no_row():
    run = Run(GOOD, [{"check": "query-check", "check-id": "q", "query": "SELECT id + 9 AS id FROM data", "key": "id"}])
    assert run.failed == {"q": "ERROR", "gate": "ERROR"}
    assert run.metadata("q")["checks"]["q.unmatched"]["status"] == "failed"


@pytest.mark.parametrize(("only", "went_on"), [("email", True), ("has_id", False), ("gate", False)])
def test_a_subset_reports_and_blocks_on_its_own_checks(only, went_on):
    run = Run(NO_ID, only=[only])
    assert (set(run.results), run.went_on) == ({only}, went_on)


def test_values_show_only_as_samples():
    assert "private-text" not in repr(Run(BAD_EMAIL).results)
    assert Run(BAD_EMAIL, samples=1).metadata("email")["samples"] == [{"email": "private-text"}]


def test_causes_show_only_with_samples():
    rows = pl.DataFrame({"id": [None, 1, 2, 3] * 50, "email": "a@x", "city": ["Quito", "Lima", "Lima", "Oslo"] * 50})
    assert "Quito" not in repr(Run(rows).results)
    causes = Run(rows, samples=1).metadata("has_id")["causes"]
    assert causes == [{"where": "city = 'Quito'", "rows": 50, "failed_rows": 50}]


def test_the_io_manager_loads_the_partition_as_the_type_asked_for():
    class Frames(dg.IOManager):
        def handle_output(self, context, obj):
            pass

        def load_input(self, context):
            asked.append((context.asset_partition_keys, context.dagster_type.typing_type))
            return NO_ID.lazy()

    asked = []
    run = Run(None, partitions=["mon", "tue"], resources={"io_manager": Frames()}, load_as=pl.LazyFrame)
    assert asked == [(["tue"], pl.LazyFrame)]
    assert (run.results["gate"].partition, run.went_on) == ("tue", False)


def test_a_partition_chooses_the_data_and_the_variables(tmp_path):
    pl.DataFrame({"day": ["tue", "tue", "mon"]}).write_csv(tmp_path / "tue.csv")
    run = Run(
        None,
        {
            "variables": {"day": "mon"},
            "checks": [{"check": "sql-check", "check-id": "day", "condition": "day = ${day}"}],
        },
        partitions=["mon", "tue"],
        data=lambda context: tmp_path / f"{context.partition_key}.csv",
        per_run=lambda context: {"variables": {"day": context.partition_key}},
    )
    assert run.metadata("day")["failed_rows"] == 1


def test_any_id_runs_under_a_name_of_its_own_and_stays_text():
    ids = ["a-b", "a_b", "a.b", "a b", "a__b", "gate", "名前", "class", "x" * 300, "![a](b)\n# c"]
    run = Run(GOOD, [{"check": "null-check", "check-id": id, "columns": ["id"]} for id in ids])
    assert (len(run.results), run.went_on) == (len(ids) + 1, True)
    assert run.results[check_name(ids[-1])].description == r"    ![a](b)\n# c: passed"


def test_names_never_change():
    ids = ["has-email", "order_id.max-length", "end > start"]
    assert list(map(check_name, ids)) == ["has_email", "order_id__max_length", "end_start___86f16f6d4b"]


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.sets(st.text("ab_-.é\n", min_size=1, max_size=4), min_size=10))
def test_names_are_valid_and_distinct(ids):
    names = set(map(check_name, ids))
    assert len(names) == len(ids)
    assert all(name.isascii() and name.isidentifier() for name in names)


def test_two_suites_share_an_asset():
    orders = dg.AssetSpec(["shop", "orders"])
    both = [asset_checks(orders, SUITE, "a.csv"), asset_checks(orders.key, {"columns": {"id": "unique"}}, gate="keys")]
    dg.Definitions.validate_loadable(dg.Definitions(assets=[orders], asset_checks=both))
    assert {key.name for key in both[1].check_keys} == {"id__unique", "keys"}


def test_mistakes_are_refused_when_the_definitions_load():
    with pytest.raises(InvalidCheckConfigurationError, match="Give `gate` another"):
        asset_checks("orders", SUITE, gate="email")
    with pytest.raises(InvalidCheckConfigurationError, match="the same id"):
        asset_checks("orders", SUITE["checks"] * 2)
    with pytest.raises(TypeError, match="histry"):
        asset_checks("orders", SUITE, histry="runs")


@pytest.mark.parametrize("variables", [{}, {"least": 1}])
def test_assets_that_share_a_suite_and_a_history_keep_their_own_runs(tmp_path, variables):
    usual = {"check": "anomaly-check", "check-id": "usual", "min-runs": "${least}"}
    suite = {"name": "shared", "variables": {"least": 1}, "checks": [usual]}

    def passes(day, name, size):
        rows, options = pl.DataFrame({"id": range(size)}), {"now": f"2024-06-0{day}", "variables": variables}
        asset = dg.asset(name=name)(lambda: rows)
        checks = asset_checks(asset, suite, history=tmp_path, per_run=lambda _: options)
        instance = dg.DagsterInstance.ephemeral(settings={"telemetry": {"enabled": False}})
        return dg.materialize([asset, checks], instance=instance, raise_on_error=False).success

    assert [passes(1, "large", 1000), passes(1, "small", 100)] == [True, True]
    assert [passes(2, "large", 100), passes(2, "small", 100)] == [False, True]
