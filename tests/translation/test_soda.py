import re
from textwrap import dedent

import polars as pl
import pytest

import sparkdq
from sparkdq import CheckSet
from sparkdq.exceptions import InvalidCheckConfigurationError
from sparkdq.management.translation.draft import draft_of
from sparkdq.management.translation.printing import as_suite
from sparkdq.management.translation.reading import open_document, read_paths, tool_of
from sparkdq.management.translation.soda.formats import FORMATS
from tests.translation.pages import PAGES


@pytest.fixture
def write(tmp_path):
    def write(text, name="checks.yml"):
        (tmp_path / name).write_text(dedent(text), encoding="utf-8")
        return tmp_path / name

    return write


def drafts(*paths, dialect=None):
    return {table.name: draft_of(table) for table in read_paths(paths, dialect)}


def test_the_manual_shows_what_is_printed(write):
    soda, ours = re.findall(r"(?s)```yaml\n(.*?)```", PAGES["soda"].read_text(encoding="utf-8"))
    tables = read_paths([write(soda)])
    assert as_suite(draft_of(tables[0]), tables) == ours.strip()


@pytest.mark.parametrize(
    ("check", "reason"),
    [
        ("change avg last 7 for row_count < 50", "anomaly-check"),
        ("anomaly detection for row_count", "anomaly-check"),
        ("distribution_difference(a) < 0.1: {distribution reference file: a.yml}", "drift-check"),
        ("group evolution: {query: SELECT 1}", "values-present-check"),
        ("schema: {fail: {when schema changes: [column add]}}", "same-as: history"),
        ("schema: {fail: {when wrong column type: {a: timestamp}}}", "--dialect"),
        ("schema: {fail: {when wrong column type: {a: geography}}}", "no equal"),
        ("schema: {fail: {when forbidden column present: [a.b]}}", "regular expression"),
        ("schema: {fail: [a]}", "must be a mapping"),
        ("schema", "never fail"),
        ("row_count", "no threshold"),
        ("row_count >= 0", "never fail"),
        ("row_count > many", "not a threshold"),
        ("row_count > 1e999", "20 digits"),
        ("row_count: {warn: [1]}", "one condition"),
        ("row_count > 0: {filtr: a > 1}", '"filtr"'),
        ("row_count > 0: {filter: [a]}", "not SQL"),
        ("{row_count > 0: , name: x}", "indentation"),
        ("missing_cuont(a) = 0", '"missing_count"'),
        ("missing_count(a, b) = 0", "one column"),
        ("missing_count(${column}) = 0", "needs a default"),
        ("row_count > ${n + 1}", "Jinja"),
        ("invalid_count(a) = 0", "never fail"),
        ("invalid_count(a) = 0: {valid values: [1, x]}", "list of texts"),
        ("invalid_count(a) = 0: {valid values: [[1]]}", "list of texts"),
        ("invalid_count(a) = 0: {valid format: emial}", '"email"'),
        ("invalid_count(a) = 0: {valid min: low}", "must be a number"),
        ("freshness(a) < 30s", "never fails"),
        ("freshness(a) > 1d", "never fails"),
        ("freshness(a, THEN) < 1d", "--now"),
        ("failed rows: {name: x}", "either"),
        ("failed rows: {fail condition: a > 1, filter: b > 1}", '"filter"'),
        ("failed rows: {fail query: DELETE FROM t}", "SELECT"),
        ("values in (a, b) must exist in u (a)", "equally long"),
        ("[row_count]", "not a check"),
    ],
)
def test_a_check_without_a_sure_translation_is_kept_with_its_reason(write, check, reason):
    path = write(f"checks for t:\n  - row_count > 5\n  - {check}")
    draft = drafts(path)["t"]
    (rule,) = draft.left_out
    assert reason in str(rule.problem)
    assert rule.place == f"{path}:3"
    assert draft.sections() == {"rows": {"min": 6}}


def test_a_section_of_the_wrong_shape_is_an_error_with_its_line(write):
    with pytest.raises(InvalidCheckConfigurationError, match=r'checks.yml:2: in "checks for t", a list is needed'):
        read_paths([write("\nchecks for t: {row_count > 0: }")])


def test_other_sections_are_notes_or_refusals_and_no_password_is_printed(write, tmp_path):
    source = "data_source shop: {type: postgres, password: hunter2}\nsoda_cloud: {api_key_secret: hunter2}\n"
    others = "profile columns: {columns: [t.%]}\nreconciliation both: {checks: []}\nchecks four u: [hunter2]\n"
    assert tool_of(open_document(write(source, "configuration.yml"))) is None
    write(f"checks for t: [row_count > 0]\n{source}{others}")
    tables = read_paths([tmp_path])
    printed = as_suite(draft := draft_of(tables[0]), tables)
    assert [rule.id for rule in draft.left_out] == ["reconciliation_both", "checks_four_u"]
    assert '"profile columns" holds no rules' in printed
    assert "hunter2" not in printed


def test_a_suite_of_ours_is_not_claimed(write):
    ours = "variables: {n: 1}\nchecks: [a > 1, {query: SELECT 1}, {check: null-check, columns: [a]}]"
    assert tool_of(open_document(write(ours))) is None


def test_tables_get_plain_distinct_names(write):
    path = write("""
        checks for "Sales"."Order Lines": [row_count > 0]
        checks for raw.orders: [row_count same as orders in replica]
        checks for clean.orders: ['values in (id) must exist in RAW.ORDERS (id)']
        checks for ${schema}.data: [row_count > 0]
    """)
    assert [(table.name, table.stored_as) for table in read_paths([path])] == [
        ("Order Lines", "Sales.Order Lines"),
        ("orders", "raw.orders"),
        ("clean_orders", "clean.orders"),
        ("schema_data", None),
        ("orders_in_replica", None),
    ]


def test_a_wildcard_takes_the_tables_of_the_files_and_refuses_the_rest(write):
    each = write("for each dataset T:\n  datasets: [dim_%, exclude dim_old]\n  checks: [row_count < 9]", "each.yml")
    named = write("checks for dim_a:\nchecks for dim_old:\nchecks for fact:")
    found = drafts(each, named)
    assert {name: draft.sections() for name, draft in found.items() if draft.entries} == {"dim_a": {"rows": {"max": 8}}}
    assert "may match tables" in str(found["dim_*"].left_out[0].problem)


def test_names_attributes_and_identities_are_kept(write):
    path = write("""
        checks for t:
          - attributes: {owner: sales}
          - missing_count(a) = 0: {name: A is filled, identity: a-filled, attributes: {area: [x, y]}}
    """)
    (check,) = CheckSet.from_file(path)
    assert (check.check_id, check.description) == ("a-filled", "A is filled")
    assert check.tags == ["owner:sales", "area:x", "area:y"]


def test_a_variable_can_be_given_unless_it_also_stands_for_a_name(write):
    path = write("""
        variables: {column: a}
        checks for t:
          - row_count >= ${least}: {filter: "b = '${kind}' or b = '${column}'"}
          - missing_count(${column}) = 0
    """)
    frame = pl.DataFrame({"a": [1, 2], "b": ["x", "a"]})
    suites = (CheckSet.from_file(path, variables={"least": "2", "kind": kind}) for kind in "xy")
    assert [sparkdq.validate(frame, suite).passed for suite in suites] == [True, False]
    with pytest.raises(InvalidCheckConfigurationError, match='unknown variable "column"'):
        CheckSet.from_file(path, variables={"least": 2, "kind": "x", "column": "b"})


@pytest.mark.parametrize(("size", "passes"), [(20_000, False), (20_001, True)])
def test_a_percentage_is_rounded_as_in_soda(write, size, passes):
    frame = pl.DataFrame({"a": [None, *range(size - 1)]})
    assert sparkdq.validate(frame, write("checks for t: [missing_percent(a) = 0]")).passed == passes


@pytest.mark.parametrize(
    ("types", "dialect", "expected"),
    [
        ("a: integer, b: timestamp", "postgres", ["int", "timestamp_ntz"]),
        ("a: integer, b: timestamp", "bigquery", ["bigint", "timestamp"]),
        ("a: integer, b: FLOAT64", None, ["bigint", "double"]),
    ],
)
def test_a_type_means_what_it_does_in_its_warehouse(write, types, dialect, expected):
    path = write(f"checks for t:\n  - schema: {{fail: {{when wrong column type: {{{types}}}}}}}")
    (check,) = drafts(path, dialect=dialect)["t"].sections()["checks"]
    assert list(check["expected-schema"].values()) == expected


def test_a_changed_schema_is_found_through_the_history(write, tmp_path):
    path = write("checks for t:\n  - schema: {fail: {when schema changes: any}}")
    frames = (pl.DataFrame(dict.fromkeys(names, (1,))) for names in ("ab", "ab", "ba"))
    assert [sparkdq.validate(frame, path, history=tmp_path / "runs").passed for frame in frames] == [True, True, False]


def test_every_format_has_a_case():
    cases = (PAGES["soda"].parents[1] / "tests/translation/cases/soda/values_by_format.yml").read_text(encoding="utf-8")
    assert set(re.findall(r"valid format: ([\w ]+)", cases)) == set(FORMATS)


def test_a_check_under_no_table_belongs_to_the_first_that_its_query_reads(write):
    found = drafts(write("checks:\n  - failed rows: {fail query: SELECT * FROM shop.a JOIN b USING (id)}"))
    assert found["a"].sections() == {"checks": [{"query": "SELECT * FROM data JOIN b USING (id)"}]}
    assert found["a"].references(found) == ["b"]


@pytest.mark.parametrize(("missing", "size", "passes"), [(999, 20_000, False), (3_946, 78_999, True)])
def test_a_percentage_is_exact_beside_its_bound(write, missing, size, passes):
    """The first share is 4.995%, and the second is 4.99499994%."""
    frame = pl.DataFrame({"a": [None] * missing + [1] * (size - missing)}, schema={"a": pl.Int64})
    path = write("checks for t: [missing_percent(a) < 5%]")
    assert sparkdq.validate(frame, path).passed == passes
    assert 'is "< 5%", as Soda rounds' in read_paths([path])[0].notes[0]


def test_a_query_that_counts_bad_rows_becomes_those_rows(write):
    path = write("checks for t:\n  - late <= 3: {late query: SELECT COUNT(*) FROM t WHERE a > 1}")
    assert drafts(path)["t"].sections() == {"checks": [{"query": "SELECT * FROM data WHERE a > 1", "tolerance": 3}]}


def test_the_checks_of_a_data_contract_are_refused_by_name(write, tmp_path):
    write("checks for orders: [row_count > 0]")
    columns = "columns: [{name: id, checks: [{missing: }, {type: no_duplicate_values}]}, {name: note}]"
    write(f"dataset: shop/public/orders\nchecks: [row_count: ]\n{columns}", "orders.yml")
    write("dataset: items\ncolumns: [{name: id}]", "items.yml")
    found = drafts(tmp_path)
    assert found["orders"].sections() == {"rows": {"min": 1}}
    assert [rule.id for rule in found["orders"].left_out] == ["row_count", "id.missing", "id.no_duplicate_values"]
    assert "Soda 4" in str(found["items"].left_out[0].problem)
