from textwrap import dedent

import polars as pl
import pytest

import sparkdq
from sparkdq import CheckSet
from sparkdq.exceptions import InvalidCheckConfigurationError
from sparkdq.management.translation.draft import draft_of
from sparkdq.management.translation.model import OwnCodeError
from sparkdq.management.translation.reading import read_paths

REQUIRED = "models: [{name: t, columns: [{name: a, tests: [not_null]}]}]"


@pytest.fixture
def read(tmp_path):
    """Writes the files, and gives the drafts of the first one's tables."""

    def read(files, dialect=None):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(dedent(text), encoding="utf-8")
        return {table.name: draft_of(table) for table in read_paths([tmp_path / next(iter(files))], dialect)}

    return read


def on_column(test):
    return f"models: [{{name: t, columns: [{{name: a, data_tests: [{test}]}}]}}]"


def problems(draft):
    return {rule.id: str(rule.problem) for rule in draft.left_out}


def test_models_seeds_snapshots_and_sources_are_tables(read):
    tests = "columns: [{name: a, tests: [unique]}]"
    drafts = read({
        "schema.yml": f"""
            models: [{{name: m, config: {{alias: made}}, {tests}}}]
            seeds: [{{name: s, {tests}}}]
            snapshots: [{{name: n, {tests}}}]
            sources:
              - {{name: shop, schema: raw, tables: [{{name: m, identifier: M1, {tests}}}, {{name: x, {tests}}}]}}
              - {{name: crm, tables: [{{name: x, {tests}}}, {{name: y, {tests}}}]}}
        """
    })  # fmt: skip
    stored = {name: draft.table.stored_as for name, draft in drafts.items()}
    assert stored == {
        "m": "made",
        "s": None,
        "n": None,
        "shop_m": "raw.M1",
        "shop_x": "raw.x",
        "crm_x": "crm.x",
        "y": "crm.y",
    }
    assert all(draft.sections() == {"columns": {"a": "unique"}} for draft in drafts.values())


def test_a_version_inherits_tests_and_a_ref_means_the_latest(read):
    drafts = read({
        "schema.yml": """
            models:
              - name: m
                columns: [{name: a, tests: [unique]}, {name: b, tests: [unique]}]
                tests: [{not_null: {column_name: c}}]
                versions:
                  - {v: 9, columns: [{include: all, exclude: [b]}], tests: [{not_null: {column_name: d}}]}
                  - {v: 10}
              - name: t
                columns:
                  - {name: a, tests: [{relationships: {to: "ref('m')", field: a}}]}
                  - {name: b, tests: [{relationships: {to: "ref('m', v=9)", field: a}}]}
        """
    })  # fmt: skip
    assert drafts["m_v9"].sections() == {"columns": {"a": "unique", "d": "required"}}
    assert drafts["m_v10"].sections() == {"columns": {"a": "unique", "b": "unique", "c": "required"}}
    assert drafts["t"].sections() == {"columns": {"a": {"references": "m_v10.a"}, "b": {"references": "m_v9.a"}}}


def test_yaml_is_read_as_dbt_reads_it(read):
    drafts = read({
        "schema.yml": """
            shared: &listed {accepted_values: {values: [no, 'no', 010, 1.50, 12:30, 08]}}
            models: [{name: t, description: "{{ doc('t') }}", columns: [{name: an id, quote: yes, tests: [*listed]}]}]
        """
    })  # fmt: skip
    (check,) = drafts["t"].sections()["checks"]
    assert check["allowed-values"] == {"an id": ["False", "no", "8", "1.5", "750", "08"]}


REPEATED = """
    models: [{name: lost, tests: [{unique: {column_name: a}}]}]
    models:
      - name: t
        columns:
          - name: a
            tests: [unique]
            tests: [{not_null: {severity: error, severity: warn}}]
"""


@pytest.mark.parametrize("first", ["dbt_project.yml", "models/t.yml"])
def test_the_last_of_a_repeated_key_counts(read, tmp_path, first):
    files = {"dbt_project.yml": "name: o\nname: p\nprofile: p", "models/t.yml": REPEATED}
    (draft,) = read({first: files[first]} | files).values()
    assert draft.sections() == {"columns": {"a": {"required": True, "severity": "warning"}}}
    assert [note.partition("so what ")[2][:6] for note in draft.table.notes] == ["line 2", "line 7"]
    assert len(CheckSet.from_file(tmp_path / first).get_all()) == 1


def test_another_tools_file_may_not_repeat_a_key(tmp_path):
    (file := tmp_path / "checks.yml").write_text("checks for t: [row_count > 0]\nchecks for t: [row_count > 1]")
    with pytest.raises(InvalidCheckConfigurationError, match="already given"):
        CheckSet.from_file(file)


def test_a_name_tags_and_a_description_are_kept(read):
    test = "{unique: {name: one_each, description: One row each., config: {tags: daily, store_failures: true}}}"
    (check,) = read({"schema.yml": on_column(test)})["t"].sections()["checks"]
    assert (check["check-id"], check["tags"], check["description"]) == ("one_each", ["daily"], "One row each.")


@pytest.mark.parametrize(("old", "rule"), [("unique_where", "unique"), ("not_null_where", "required")])
def test_the_old_filtered_tests_of_dbt_utils(read, old, rule):
    draft = read({"schema.yml": on_column(f"{{dbt_utils.{old}: {{where: b > 1}}}}")})["t"]
    assert draft.sections() == {"columns": {"a": {rule: True, "where": "b > 1"}}}


@pytest.mark.parametrize(
    ("test", "reason"),
    [
        ("{unique: {nonsense: 1}}", 'argument "nonsense"'),
        ("{unique: {config: {sevrity: warn}}}", 'config "sevrity"'),
        ("{unique: {config: {severity: fatal}}}", "warn or error"),
        ("{unique: {config: {fail_calc: sum(n_records)}}}", "fail_calc"),
        ("{unique: {error_if: '= 3'}}", "upper limit"),
        ("{unique: {error_if: '> 3', limit: 3}}", '"limit"'),
        ("{unique: {enabled: \"{{ target.name == 'prod' }}\"}}", "Jinja"),
        ("{unique: {severity: \"{{ env_var('LEVEL', 'warn') }}\"}}", "env_var"),
        ("{unique: {where: \"a > {{ var('least') }}\"}}", "no value"),
        ("{unique: {where: '{% if x %}a{% endif %}'}}", "reads x"),
        ("{unique: {where: '{% for x in [1] %}a{% endfor %}'}}", "{% for %}"),
        ("{unique: {where: '{{ 1 > [] }}'}}", "a comparison"),
        ("{unique: {where: '{{ a'}}", "cannot be parsed"),
        ("{unique: {config: warn}}", "must be a mapping"),
        ("{unique: null, severity: warn}", "indented"),
        ("[unique]", "indented"),
        ("accepted_values", 'needs "values"'),
        ("{accepted_values: {values: x}}", "must be a list"),
        ("{relationships: {to: u, field: a}}", "ref()"),
        ("{relationships: {to: 'ref(1, 2, 3)', field: a}}", "does not take"),
        ("{dbt_utils.not_constant: {group_by_columns: [b], error_if: '> 1'}}", "threshold"),
        ("dbt_utils.accepted_range", "never fail"),
        ("dbt_utils.nonsense", "no translation"),
        ("elementary.column_anomalies", '"elementary"'),
    ],
)
def test_what_has_no_same_meaning_is_refused(read, test, reason):
    draft = read({"schema.yml": on_column(test)})["t"]
    (rule,) = draft.left_out
    assert reason in str(rule.problem)
    assert rule.place.endswith("schema.yml:1")
    assert not draft.entries
    assert not isinstance(rule.problem, OwnCodeError)


def test_a_projects_own_macros_are_not_taken_for_dbts(read):
    draft = read({
        "models/schema.yml": on_column("not_null, unique, is_even, {accepted_values: {values: '{{ kinds() }}'}}"),
        "dbt_project.yml": "name: p",
        "tests/generic/own.sql": "{% test not_null(model) %}{% endtest %} {# {% test unique(model) %} #}",
        "macros/kinds.sql": "{%- macro kinds() %}{% endmacro %}",
    })["t"]  # fmt: skip
    assert [rule.id for rule in draft.left_out] == ["a.not_null", "a.is_even", "a.accepted_values"]
    assert all(isinstance(rule.problem, OwnCodeError) for rule in draft.left_out)
    assert draft.sections() == {"columns": {"a": "unique"}}


@pytest.mark.parametrize("first", ["dbt_project.yml", "sql/staging/t.yml"])
def test_the_projects_configs_and_variables_apply_even_to_one_file(read, first):
    files = {
        "dbt_project.yml": """
            name: p
            model-paths: [sql]
            vars: {least: 1, p: {kinds: [x, z]}}
            data_tests:
              +severity: error
              p:
                staging: {+severity: warn, unique_t_a: {+enabled: false}}
                marts: {+where: b > 5}
              other_package: {+enabled: false}
        """,
        "sql/staging/t.yml": on_column(
            "unique, {not_null: {severity: error, where: \"b > {{ var('least') }}\"}}, "
            "{accepted_values: {values: \"{{ var('kinds') }}\"}}"
        ),
        "sql/staging/t.sql": "{{ config(alias='tt', pre_hook=anything()) }} select 1",
    }
    draft = read({first: files[first]} | files)["t"]
    rules = [{"required": True, "where": "b > 1"}, {"in": ["x", "z"], "severity": "warning"}]
    assert draft.sections() == {"columns": {"a": rules}}
    assert draft.table.stored_as == "tt"
    assert "disabled" in draft.table.notes[0]


def test_a_project_has_its_singular_tests_and_no_others(read):
    drafts = read({
        "dbt_project.yml": "{name: p, models: {p: {old: {+enabled: false}}}, tests: {p: {soft: {+severity: warn}}}}",
        "models/old/t.sql": "select 1",
        "models/old/t.yml": REQUIRED,
        "models/sources.yml": "sources: [{name: s, tables: [{name: u}]}]",
        "tests/soft/low.sql": "-- {{ ref('t') }}\nselect * from {{ source('s', 'u') }} where a < 0;",
        "tests/about.yml": "data_tests: [{name: low, config: {tags: [x]}}]",
        "tests/off.sql": "{{ config(enabled=false) }} {% if x %}select * from {{ source('s', 'u') }}{% endif %}",
        "tests/loop.sql": "{% for x in y %}select * from {{ source('s', 'u') }}{% endfor %}",
        "tests/hidden.sql": "with v as (select * from {{ source('s', 'u') }}) select * from {{ ref('v') }}",
        "tests/generic/own.sql": "{% test own(model) %}{% endtest %}",
        "dbt_packages/x/models/schema.yml": REQUIRED.replace("name: t", "name: theirs"),
    })  # fmt: skip
    assert [name for name, draft in drafts.items() if draft.table.rules] == ["u"]
    (check,) = drafts["u"].sections()["checks"]
    assert (check["check-id"], check["severity"], check["tags"]) == ("low", "warning", ["x"])
    assert list(problems(drafts["u"])) == ["hidden", "loop"]
    assert "would hide the table v" in problems(drafts["u"])["hidden"]


@pytest.mark.parametrize(("condition", "count"), [("true", 0), ("false", 1), ("target.name == 'dev'", 1)])
def test_a_config_counts_only_in_a_branch_that_is_taken(read, condition, count):
    query = f"{{% if {condition} %}}{{{{ config(enabled=false) }}}}{{% endif %}} select * from {{{{ ref('t') }}}}"
    assert len(read({"q.sql": query})["t"].table.rules) == count


def test_a_table_whose_name_is_a_word_of_sql_is_quoted(read):
    draft = read({"q.sql": "select * from {{ ref('t') }} join {{ source('s', 'order') }} using (a)"})["t"]
    assert 'data join "order" using' in draft.sections()["checks"][0]["query"].lower()
    assert draft.references(["t", "order"]) == ["order"]


def test_freshness_is_inherited_key_by_key(read):
    drafts = read({
        "sources.yml": """
            sources:
              - name: s
                loaded_at_field: at
                config: {freshness: {warn_after: {count: 1, period: hour}, error_after: {count: 2, period: day}}}
                tables:
                  - {name: later, freshness: {warn_after: {count: 5, period: hour}}, loaded_at_field: other}
                  - {name: half, freshness: {warn_after: {count: 5}, error_after: null}}
                  - {name: softer, config: {freshness: {error_after: null}}}
                  - {name: never, freshness: null}
                  - {name: unknown, loaded_at_field: null}
        """
    })  # fmt: skip
    warning = {"severity": "warning"}
    assert drafts["later"].sections() == {"columns": {"other": [{"fresh": "2 days"}, {"fresh": "5 hours", **warning}]}}
    assert drafts["softer"].sections() == {"columns": {"at": {"fresh": "1 hour", **warning}}}
    assert drafts["half"].sections() == drafts["softer"].sections()
    assert drafts["never"].table.rules == []
    assert "loaded_at_field" in problems(drafts["unknown"])["freshness"]


def test_constraints_and_unit_tests_are_notes(read):
    text = "{models: [{name: t, constraints: [{type: primary_key}]}], unit_tests: [{name: sums, model: t}]}"
    table = read({"schema.yml": text})["t"].table
    assert table.rules == []
    assert ["constraints" in table.notes[0], "sums" in table.notes[1]] == [True, True]


def test_a_file_that_cannot_be_read_is_a_rule_of_the_tables_that_it_names(read):
    drafts = read({
        "dbt_project.yml": "name: p",
        "models/t.sql": "select 1",
        "models/good.yml": "models: [{name: u, description: x, description: z, tests: [{unique: {column_name: a}}]}]",
        "models/bad.yml": "models:\n  - name: t\n   columns: [",
        "models/worse.yml": "- 1",
        "models/empty.yml": "",
    })  # fmt: skip
    assert {name: list(problems(draft)) for name, draft in drafts.items()} == {
        "u": [],
        "t": ["bad.yml"],
        "worse.yml": ["worse.yml"],
    }
    assert "bad.yml:3" in problems(drafts["t"])["bad.yml"]


@pytest.mark.parametrize(
    ("entry", "reason"),
    [
        ("columns: [{name: a, test: [unique]}]", 'does not read "test"'),
        ("columns: [{name: a, tests: unique}]", "must be a list"),
        ("columns: [{tests: [unique]}]", 'needs "name"'),
        ("columns: {a: {tests: [unique]}}", "must be a list"),
        ("versions: [3]", "must be a mapping"),
    ],
)
def test_a_shape_that_could_hide_a_test_is_reported_with_its_table(read, entry, reason):
    assert reason in problems(read({"schema.yml": f"models: [{{name: t, {entry}}}]"})["t"])["unread"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"schema.yml": "version: 2\nmodels: {t: {}}"}, 'schema.yml:2: "models" must be a list'),
        ({"schema.yml": "models:\n- tests: [unique]"}, 'schema.yml:2: a model needs "name"'),
        ({"dbt_project.yml": "name: p\nmodel-paths: models"}, 'dbt_project.yml:2: "model-paths" must be a list'),
        ({"models/t.sql": "select 1", "dbt_project.yml": "name: p"}, "not among its dbt project's singular tests"),
    ],
)
def test_a_malformed_file_is_an_error(read, files, message):
    with pytest.raises(InvalidCheckConfigurationError, match=message):
        read(files)


def test_a_source_keeps_its_identifier_if_its_schema_is_not_known(read):
    tables = "[{name: t, identifier: t_raw, columns: [{name: a, tests: [unique]}]}]"
    (draft,) = read({"s.yml": f"sources: [{{name: s, schema: '{{{{ target.schema }}}}', tables: {tables}}}]"}).values()
    assert draft.table.stored_as == "t_raw"
    assert "is not known" in draft.table.notes[0]


EXPECT = "dbt_expectations.expect_column_"


@pytest.mark.parametrize(
    ("test", "values", "in_csv", "as_text"),
    [
        ("accepted_values: {values: [1, 2.5]}", "1.0 2.50", True, False),
        ("accepted_values: {values: [1, 2.5]}", "1.0 2.51", False, False),
        ("accepted_values: {values: ['1.1', '2']}", "1.10 2", False, False),
        ("accepted_values: {values: [1], config: {error_if: '>1', warn_if: '>1'}}", "1.0 2.0", True, False),
        ("accepted_values: {values: [1], config: {error_if: '>1', warn_if: '>1'}}", "1 1 1 1 1 1 2 x", False, False),
        ("dbt_utils.not_accepted_values: {values: [0]}", "0.0 2.5", False, True),
        ("dbt_utils.not_accepted_values: {values: [0]}", "1 2 3 4 5 6 7 8 9 x", True, True),
        (EXPECT + "values_to_not_be_in_set: {value_set: [0]}", "0.0 2.5", False, True),
        (EXPECT + "distinct_values_to_equal_set: {value_set: [1, 2]}", "1.0 2.0", True, False),
        (EXPECT + "values_to_be_of_type: {column_type: integer}", "1 2", True, False),
        (EXPECT + "values_to_be_of_type: {column_type: integer}", "1 2.5", False, False),
        (EXPECT + "values_to_be_of_type: {column_type: numeric}", "1 2.5", True, False),
    ],
)
def test_numbers_in_a_csv_file_are_numbers_as_in_a_seed(read, tmp_path, test, values, in_csv, as_text):
    suite = read({"schema.yml": on_column(f"{{{test}}}")})["t"].sections()
    frame = pl.DataFrame({"a": values.split()})
    frame.write_csv(tmp_path / "t.csv")
    assert [sparkdq.validate(data, suite).passed for data in (tmp_path / "t.csv", frame)] == [in_csv, as_text]
