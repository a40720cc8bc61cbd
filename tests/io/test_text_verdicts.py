"""What checks make of a text file's columns, where text and working type could disagree."""

import pytest

import sparkdq
from tests.support.engines import Engine, check


@pytest.fixture
def save(tmp_path):
    """Save columns, after an `id` that counts the rows."""

    def save(name="data", **columns):
        rows = [("id", *columns), *((id, *row) for id, row in enumerate(zip(*columns.values(), strict=True)))]
        path = tmp_path / f"{name}.csv"
        path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
        return path

    return save


def expect(engine, path, *cases, **options):
    """Each case is a check, and the ids of the rows that fail it or, for an aggregate, whether it passes."""
    result = engine.open(path, [entry | {"check-id": str(n)} for n, (entry, _) in enumerate(cases)], **options)
    found = {str(n): [] for n in range(len(cases))}
    for row in engine.rows(result.df.select("id", "_dq_errors")):
        for error in row["_dq_errors"]:
            found[error["check-id"]].append(int(row["id"]))
    found = {id: sorted(rows) for id, rows in found.items()} | {e.check_id: e.passed for e in result.aggregate_results}
    assert [(entry, found[str(n)]) for n, (entry, _) in enumerate(cases)] == list(cases)
    return result


def holds(condition):
    return check("sql", condition=condition)


@pytest.mark.parametrize(("read", "failed"), [({}, [0]), ({"first-year": 1900}, [])])
def test_two_digit_years_have_one_century_on_every_engine(engine, save, read, failed):
    path = save(born=["6/17/47", "6/17/70"])
    expect(engine, path, (holds("year(born) IN (1947, 1970)"), failed), read=read | {"date-format": "M/d/yy"})


def test_many_strays_leave_the_other_values_their_type(save):
    days = ["31 Jan 2024", "1 Feb 2024", "2 Feb 2024", "soon", "late"]
    expect(
        Engine(),
        save(a=[9, 10, 100, "x", "y"], b=[10, 9, 20, "?", "?"], d=days, e=["30 Jan 2024"] * 3 + ["?"] * 2),
        (holds("a > b"), [0, 3, 4]),
        (check("column-greater-than", column="d", limit="e"), [3, 4]),
        (holds("length(a) = 1"), [1, 2]),
    )


@pytest.mark.parametrize("rows", [0, 2])
def test_an_empty_column_is_null_of_any_type(engine, save, rows):
    every = list(range(rows))
    path = save(v=[""] * rows, w=["NA"] * rows, n=[1] * rows)
    result = expect(
        engine,
        path,
        (holds("v + w > 0 OR greatest(v, n) > 1 OR v > current_date() OR upper(v) = 'A'"), every),
        (holds("coalesce(v, 1.5) = 1.5 AND coalesce(v, 9) < coalesce(w, 10) AND coalesce(v, 'x') = 'x'"), []),
        (check("numeric-min", columns=["v"], min_value=0), []),
        (check("max-age", columns=["v"], age="1 day"), []),
        (check("regex-match", column="v", pattern="a"), []),
        (check("is-contained-in", allowed_values={"v": [True], "w": [1, "a"]}), []),
        (check("unique", columns=["v"]), []),
        (check("monotonic", column="v", order_by="w"), []),
        (check("null", columns=["v"]), every),
        (check("reference", columns=["n"], reference_dataset="r", reference_columns=["v"]), every),
        (check("reconcile", reference_dataset="r", key="id"), True),
        (check("metric", metric="coalesce(sum(v), avg(w), max(v), 0)", max_value=0), True),
        (check("row-count-max", max_count=2, group_by="v"), True),
        (check("schema", expected_schema={"v": "date", "w": "string"}, strict=False), True),
        references={"r": path},
    )
    assert len(engine.rows(result.pass_df())) == 0
    assert result.report().summary.total_records == rows


@pytest.mark.parametrize("others", [["2.0", 3, 4], ["B", "C", "D"]])
def test_a_stray_key_finds_its_match(save, others):
    keys = {"columns": ["k"], "reference_dataset": "r"}
    is_numeric = others[1] == 3
    expect(
        Engine(),
        save(k=[1, "A1", 2, 2, "A2"], n=[5] * 5),
        (check("reference", **keys), [4] if is_numeric else [2, 3, 4]),
        (check("lookup", **keys, condition="n = r.n"), [0]),
        (check("foreign-key", column="k", reference_dataset="r", reference_column="k", where="id < 2"), True),
        (check("reconcile", reference_dataset="r", key="k", columns=["id"], where="id < 2"), True),
        references={"r": save("r", k=[1, "A1", *others], n=[6, 5, 5, 5, 5])},
    )


@pytest.mark.parametrize("last_key", [3, 2])
def test_a_references_strays_are_strays_too(engine, save, last_key):
    def lookup(condition):
        return check("lookup", columns=["k"], reference_dataset="r", condition=condition)

    expect(
        engine,
        save(k=[0, 1, 2], v=["1.0", "abc", "2.0"]),
        (lookup("r.v IN (2, 'abc')"), [0]),
        (lookup("coalesce(r.v, 1) > 0 AND coalesce(r.none, 1) = 1"), [1]),
        (check("reconcile", reference_dataset="r", key="id", columns=["v"], within=0.1, where="id < 3"), True),
        (check("reconcile", reference_dataset="r", key="id", columns=["v"], within=0.001, where="id < 3"), False),
        references={"r": save("r", k=[0, 1, 2, last_key], v=["1.01", "abc", 2, 2], none=[""] * 4)},
    )


def test_quoted_text_is_compared_with_the_text(save):
    flags, days = ["true", "FALSE", "true", "X", "yes"], ["31 Jan 2024", "2024-01-31", "2024-02-01", "X", "0000-00-00"]
    expect(
        Engine(),
        save(v=[1, 2, 3, "X", "Y"], b=flags, d=days, s=["1", "a", "b", "X", "c"]),
        (holds("v IN ('1', 'X')"), [1, 2, 4]),
        (holds("v = '1' OR 'X' = v"), [1, 2, 4]),
        (holds("v NOT IN (1, 'X')"), [0, 3]),
        (holds("v NOT IN (1, 2)"), [0, 1, 3, 4]),
        (holds("v > '1'"), [0, 3, 4]),
        (holds("v = s"), [1, 2, 4]),
        (holds("d IN ('2024-1-31', 'X')"), [2, 4]),
        (holds("d != '0000-00-00'"), [4]),
        (holds("d != '2024-02-01'"), [2, 3, 4]),
        (holds("b IN ('false', 'yes')"), [0, 2, 3]),
        (check("is-contained-in", allowed_values={"v": ["1", 2, "X"]}), [2, 4]),
        (check("is-contained-in", allowed_values={"b": [True, "X"]}), [1, 4]),
        (check("is-contained-in", allowed_values={"b": ["false", "yes"]}), [0, 2, 3]),
        (check("is-contained-in", allowed_values={"b": [True, False]}), [3, 4]),
        (check("is-not-contained-in", forbidden_values={"d": ["0000-00-00"]}), [4]),
    )


def test_times_and_keys_of_mixed_spelling(engine, save):
    path = save(
        t=["2024-06-01T10:00:00Z", "2024-06-01 12:00", "1 Jun 2024 15:30 +05:30", "2024-06-01 10:00", "never"],
        d=[20240531, 20240131, 20241332, 20240601130000, 1717200000],
        v=["1.1", "1.10", "2", "2.0", "X"],
    )
    with engine.in_zone("Europe/Berlin"):
        expect(
            engine,
            path,
            (holds("t = TIMESTAMP '2024-06-01 10:00:00Z'"), [3, 4]),
            (check("unique", columns=["t"]), [0, 1, 2]),
            (check("max-age", columns=["d"], age="2 days"), [1, 2]),
            (check("date-max", columns=["d"], max_value="2024-06-01", where="id < 4"), [2, 3]),
            (check("timestamp-max", columns=["d"], max_value="2024-06-01 12:59:00"), [2, 3]),
            (holds("to_date(d) = '2024-01-31' AND CAST(d AS TIMESTAMP) = '2024-01-31'"), [0, 2, 3, 4]),
            (check("freshness", column="d", interval=2, period="day", where="id < 2"), True),
            (check("metric", metric="min(d)", min_value="2024-01-01"), True),
            (check("unique", columns=["v"]), [2, 3]),
            (check("reference", columns=["v"], reference_dataset="r"), [0, 1]),
            references={"r": save("r", v=[2, 3, "X"])},
        )


def test_strays_do_not_merge_or_split_other_keys(save):
    path = save(t=["2024-10-27T00:30Z", "2024-10-27T01:30Z", "x"], z=["0.0", "-0.0", "x"])
    cases = (check("unique", columns=["t"]), []), (check("unique", columns=["z"]), [0, 1])
    expect(Engine(), path, *cases, time_zone="Europe/Berlin")


def test_version_numbers_differ_unless_declared_numbers(save):
    path = save(v=["1.1", "1.10", "1.2"])
    expect(
        Engine(),
        path,
        (check("unique", columns=["v"]), []),
        (check("unique-rows", subset_columns=["v"]), True),
        (check("is-contained-in", allowed_values={"v": ["1.1"]}), [1, 2]),
        (check("is-contained-in", allowed_values={"v": [1.1]}), [2]),
        (holds("v IN ('1.10')"), [0, 2]),
    )
    suite = {"read": {"types": {"v": "double"}}, "checks": [check("unique", check_id="u", columns=["v"])]}
    assert sparkdq.validate(path, suite).summary().failed_records == 2


def test_a_column_with_strays_is_text_to_the_schema_and_in_passed_rows(save):
    cases = [
        (check("schema", expected_schema={"id": "bigint", "v": type}, severity="warning"), type == "string")
        for type in ("bigint", "string")
    ]
    assert expect(Engine(), save(v=[1, 2, "x"]), *cases).pass_df().collect().rows() == [(0, "1"), (1, "2"), (2, "x")]
