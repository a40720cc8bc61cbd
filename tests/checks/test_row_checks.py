import datetime as dt

from tests.support.engines import check


def test_null_checks(engine):
    both = ["a", "b"]
    assert engine.failing(
        "a double, b string",
        [(1, "x"), ("NaN", None), (None, ""), (None, None)],
        filled=check("null", columns=both),
        empty=check("not-null", columns=both),
        one=check("exactly-one-not-null", columns=both),
    ) == {"filled": [1, 2, 3], "empty": [0, 1, 2], "one": [0, 3]}


def test_length_counts_code_points(engine):
    assert engine.failing(
        "s string",
        ["", "é", "é😀", "abc", None],
        least=check("string-min-length", column="s", min_length=2),
        longer=check("string-min-length", column="s", min_length=2, inclusive=False),
        most=check("string-max-length", column="s", max_length=2),
        between=check("string-length-between", column="s", min_length=1, max_length=3, inclusive=[True, False]),
    ) == {"least": [0, 1], "longer": [0, 1, 2], "most": [3], "between": [0, 3]}


def test_text_checks_read_other_types_as_spark_writes_them(engine):
    assert engine.failing(
        "n int, x double",
        [(123, 1.5), (-1234, 1e7)],
        digits=check("string-max-length", column="n", max_length=3),
        plain=check("regex-match", column="x", pattern=r"^1\.0E7$"),
    ) == {"digits": [1], "plain": [0]}


def test_a_pattern_searches_with_javas_meaning(engine):
    def matching(pattern, **options):
        return check("regex-match", column="s", pattern=pattern, **options)

    assert engine.failing(
        "s string",
        ["abc", "xABCx", "abc\n", None],
        anywhere=matching("b"),
        any_case=matching("abc", ignore_case=True),
        whole=matching("^abc$", treat_null_as_failure=True),
    ) == {"anywhere": [1], "any_case": [], "whole": [1, 3]}


def test_a_row_fails_a_set_check_if_any_column_offends(engine):
    lists = {"a": ["x", None], "b": [1, 2]}
    assert engine.failing(
        "a string, b int",
        [("x", 1), ("y", 1), ("y", 3), (None, 3), (None, None)],
        allowed=check("is-contained-in", allowed_values=lists),
        lenient=check("is-contained-in", allowed_values=lists, fail_when="all"),
        required=check("is-contained-in", allowed_values=lists, nulls="fail"),
        forbidden=check("is-not-contained-in", forbidden_values=lists),
        together=check("is-not-contained-in", forbidden_values=lists, fail_when="all"),
        no_null=check("is-not-contained-in", forbidden_values={"a": [None]}),
    ) == {
        "allowed": [1, 2, 3],
        "lenient": [2],
        "required": [1, 2, 3, 4],
        "forbidden": [0, 1, 3, 4],
        "together": [0],
        "no_null": [3, 4],
    }


def test_listed_values_meet_the_columns_type(engine):
    def allowed(name, *values):
        return check("is-contained-in", allowed_values={name: list(values)})

    assert engine.failing(
        "f float, n bigint, s string, d date",
        [(0.1, 9007199254740993, "1", "2024-01-01"), (-0.0, 9007199254740992, "A", "2024-01-02"), (0.2, 7, "B", None)],
        floats=allowed("f", 0.1, 0),
        exact=allowed("n", 9007199254740993, "7", 7.5, "n/a"),
        mixed=allowed("s", 1, "A"),
        dates=allowed("d", dt.date(2024, 1, 1), "2024-01-03"),
        unreadable=check("is-not-contained-in", forbidden_values={"s": [2]}),
    ) == {"floats": [2], "exact": [1], "mixed": [2], "dates": [1], "unreadable": [1, 2]}


def test_comparisons_fail_on_null_and_on_nan(engine):
    assert engine.failing(
        "a double, b double",
        [(2, 1), (1, 1), (1, 2), (None, 1), (1, None), ("NaN", 1), (1, "NaN"), ("NaN", "NaN")],
        greater=check("column-greater-than", column="a", limit="b"),
        at_most=check("column-less-than", column="a", limit="b", inclusive=True),
        lenient=check("column-greater-than", column="a", limit="b", inclusive=True, nulls="pass"),
    ) == {"greater": [1, 2, 3, 4, 5, 6, 7], "at_most": [0, 3, 4, 5, 6, 7], "lenient": [2, 5, 6, 7]}


def test_a_limit_may_be_any_expression(engine):
    def above(limit, column="price"):
        return check("column-greater-than", column=column, limit=limit)

    assert engine.failing(
        "price decimal(9,2), cost int, kind string, day date",
        [("12.00", 10, "a", "2024-05-30"), ("12.01", 10, "b", "2024-05-20"), ("5.00", 2147483647, "a", None)],
        margin=above("cost * 1.2"),
        cases=above("CASE WHEN kind IN ('a') THEN 0 ELSE 100 END"),
        overflow=above("-(cost + 1)"),
        constant=above(12),
        recent=above("date_add(current_date(), -7)", column="day"),
    ) == {"margin": [0, 2], "cases": [1], "overflow": [2], "constant": [0, 2], "recent": [1, 2]}


def test_where_keeps_other_rows_out_of_a_check(engine):
    assert engine.failing(
        "a int, active boolean",
        [(None, True), (None, False), (None, None), (1, True)],
        present=check("null", columns=["a"], where="active"),
    ) == {"present": [0]}
