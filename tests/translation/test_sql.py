"""A warehouse's SQL gives the same values once it is translated, or is refused."""

import datetime as dt
import subprocess
import sys
from decimal import Decimal

import duckdb
import pytest

from sparkdq.management.translation.model import UntranslatableError
from sparkdq.management.translation.sql import (
    HasSubqueryError,
    column_name,
    expression,
    query,
    tables_in,
    with_tables_renamed,
)
from tests.differential import evaluation
from tests.sql.test_windows_and_aggregates import measured
from tests.support.engines import Engine, polars_frame

ROWS = polars_frame(
    "id int, a bigint, b bigint, x double, p decimal(9,2), s string, `T t` string, d date, e date, "
    "t timestamp_ntz, u timestamp_ntz, f boolean",
    [
        (0, 7, 2, 2.6, "2.50", "abc", "a%", "2024-01-31", "2024-03-01", "2023-12-31 23:59:59.5", "2024-01-01", True),
        (1, -7, 2, -1.4, "-0.50", " A\\b\t", "", "2024-02-29", "2023-02-28", "2024-06-02 10:30", "2024-06-01", False),
        (2, 0, -3, 100.0, "3.49", "12\n", "it's", "2024-06-02", "2024-06-03", "2024-03-31", "2024-04-30 12:00", True),
        (3, 5, None, None, None, None, "é\xa0", "2021-01-03", None, None, "2024-01-01", None),
        (4, None, 1, 0.25, "1.50", "", None, None, "2024-01-01", "1969-12-31 23:00", None, False),
    ],
)
# These need no dialect.
ALIKE = r"""
a > b and not f or s is null -- why
"T t" = 'it''s' /* a comment */ or rows.a in (5, 7, null)
"T t" || '-' || a
f is not true
a > b is true
a is null = (b is null)
a is distinct from b
b isnull or a notnull
a not between -7 and 0
a % b
a * 1.0 / b
a::float8 / nullif(b, 0)
cast(a as double precision) / 2
p::numeric(5, 1)
floor(x)::int + round(p)::integer
a::text like '-%'
s ilike 'a%' or s ~~ '_2%' or s !~~* '%B%'
"T t" like 'a!%' escape '!'
s ~ '^\d+$'
s !~ '^[[:alpha:]]+$'
length(s) + position('b' in s) + strpos(s, 'c')
substr(s, 2, 1) || substring(s from 1 for 2) || left(s, 1) || right(s, 2) || lpad(s, 4, '0') || split_part(s, 'b', 2)
trim(s) || trim(leading 'a' from s) || rtrim(s, 'cb') || upper(s)
case when f then a else -1 end + coalesce(b, 0)
d - 7 < e
d + interval '1 month' = date '2024-02-29'
t - interval '1 day 2 hours' < u
t + interval '30 mins' > timestamp '2024-06-02 10:59:00'
t + a * interval '1' day > u
u - t > interval '1 hour'
(e::date - d::date) > 1
date '2024-03-01' - d <= 1
date_trunc('month', t) = date_trunc('MONTH', u)
date_trunc('week', d) = '2024-05-27'
extract(year from d) + extract(quarter from t) + date_part('doy', e) + extract(hour from t)
extract(isodow from d)
extract(epoch from u - t)
extract(epoch from t)
t::date = d
a = any(array[5, 7])
row_number() over (partition by f order by a nulls last)
"""
DIFFERING = r"""
concat(s, '-', "T t")
concat_ws('-', s, "T t")
greatest(a, b) - least(a, 1)
x::int + cast(p as bigint) + f::int
(id + 0.5)::int
(id::float8 + 0.5)::int
round(id::float8 + 0.5)
p::numeric * 2
length(s) / 2
x::float8 / b
log(abs(a) + 1)
log(2, abs(a) + 1)
a ^ 2
s::varchar(2)
s like '%\b%'
s like '%\\b%'
s like "T t"
s = e' A\\b\t'
s ~ '^.*$'
s similar to '(a|b)_c'
s similar to 'a.c'
regexp_replace(s, '[a-b]', '', 'g')
regexp_replace(s, '^a', '_')
extract(dow from d)
extract(week from d)
extract(second from t)
e::date - d::date
trim("T t")
rank() over (order by a) * 10 + rank() over (order by b desc)
"""
OWN = {
    "duckdb": r"""
a / (b - 2)
len(s) + instr(s, 'b')
if(f, a, b)
datediff('day', t, u) + date_diff('hour', t, u)
datediff('month', d, e) * 100 + datediff('year', t, u)
datediff('quarter', t, u) + datediff('second', t, u)
date_add(d, interval 2 day) > e
d + interval (a) day > e
t + interval 1 quarter > u
dayofweek(d) + isodow(d) + week(d) + year(d) + second(t)
regexp_matches(s, 'A', 'i')
regexp_full_match(s, 'a|abc')
regexp_extract(s, 'b.')
try_cast(s as double)
x::float
last_day(d) = d
""",
    "postgresql": r"""
s ~ 'b'
s ~* '^a'
s ~ '\yabc\y'
regexp_like(s, 'B', 'i')
regexp_count(s, '[a-c]')
regexp_substr(s, 'b.')
s similar to '%b%'
btrim(s, 'ac')
t + '1 day'::interval > u
""",
}
AGGREGATES = """
count(*) - count(distinct b)
sum(a) filter (where f)
sum(case when f then 1 else 0 end) / count(*)
100.0 * count(a) / count(*)
avg(a)::int + avg(x) + stddev(x) + variance(a)
percentile_cont(0.25) within group (order by x)
bool_and(f)
"""


def lines(text):
    return text.strip().splitlines()


def plain(value):
    if isinstance(value, Decimal | float):
        return "NaN" if value != value else round(float(value), 6)
    return value


def in_database(database, table, text, rest="ORDER BY id"):
    cursor = database.connection.cursor()
    cursor.execute(f"SELECT {text}\nFROM {table} AS rows {rest}")
    rows, (column,) = cursor.fetchall(), cursor.description
    cursor.close()
    # PostgreSQL's driver gives a numeric as text.
    is_numeric = "numeric" in str(column[1])
    return [plain(Decimal(value) if is_numeric and value else value) for (value,) in rows]


def embedded(texts):
    answers = evaluation.ours(Engine(), ROWS, texts, only_ours=False)
    return [each if isinstance(each, evaluation.Failure) else list(map(plain, each[1])) for each in answers]


def dialect_of(database):
    return database.name.removesuffix("ql")


def test_a_translation_has_the_databases_own_values(database):
    table, texts = database.create(ROWS), lines(ALIKE) + lines(DIFFERING) + lines(OWN[database.name])
    ours = embedded([expression(text, dialect_of(database), table="rows") for text in texts])
    assert dict(zip(texts, ours, strict=True)) == {text: in_database(database, table, text) for text in texts}


def test_what_warehouses_read_alike_needs_no_dialect(database):
    table, texts = database.create(ROWS), lines(ALIKE)
    ours = embedded([expression(text, None, table="rows") for text in texts])
    assert dict(zip(texts, ours, strict=True)) == {text: in_database(database, table, text) for text in texts}


@pytest.mark.parametrize("where", ["true", "id > 9"])
def test_a_translated_aggregate_has_the_databases_own_value(database, where):
    texts = [text for text in lines(AGGREGATES) if where == "true" or "/" not in text]
    texts += ["count_if(f)", "countif(a > 99)", "median(a)"] if database.name == "duckdb" else []
    table = database.create(ROWS)
    ours = measured(Engine(), ROWS, [expression(text, dialect_of(database)) for text in texts], where)
    assert list(map(plain, ours)) == [in_database(database, table, text, f"WHERE {where}")[0] for text in texts]


@pytest.mark.parametrize(
    "text",
    [
        *("a / b", "count(a) / count(*)", "concat(s, t)", "greatest(a, b)", "x::int", "log(x)", "x::numeric"),
        *("extract(dow from d)", "datediff(hour, t, u)", "regexp_like(s, 'a')", "s ~ 'a'", r"s = 'a\nb'", "a ^ 2"),
        *('status = "open"', "date_diff('day', t, u)", "rank() over (order by a)"),
    ],
)
def test_where_warehouses_differ_the_refusal_names_the_option(text):
    with pytest.raises(UntranslatableError, match="sparkdq import --dialect"):
        expression(text, None)


@pytest.mark.parametrize(
    ("dialect", "text", "translated"),
    [
        (None, "iff(f, a, b) > safe_divide(a, b)", "if(f, a, b) > try_divide(a, b)"),
        (None, "COUNTIF(a > 1)", "count_if(a > 1)"),
        (None, "d > date_sub(current_date(), interval 1 day)", "d > (current_date() - interval 1 day)"),
        (None, "dateadd('day', -3, getdate())", "dateadd(day, -3, current_timestamp())"),
        (None, "datediff('day', d, e)", "datediff(e, d)"),
        (None, "date_diff(e, d, day)", "datediff(e, d)"),
        (None, "date_trunc(d, month)", "date_trunc('month', d)"),
        (None, r"regexp_contains(s, r'^\d')", r"regexp_like(s, '^\\d')"),
        (None, "regexp_like(s, '^a+$')", r"regexp_like(s, '^a+\\z')"),
        (None, '"Order Date" >= "Due"', "`Order Date` >= `Due`"),
        (None, 's in ("a", "b") and d > "2024-01-01"', "s in ('a', 'b') and d > '2024-01-01'"),
        (None, 'shop."Rows".a > other.a', "a > other.a"),
        (None, "\"T t\" = e'\\t${v}' and a::text = ${w}", r"`T t` = '\u0009${v}' and a::string = ${w}"),
        ("bigquery", 's = "open" # why', "s = 'open'"),
        ("bigquery", "safe_cast(s as float64)", "try_cast(s as double)"),
        ("bigquery", "log(x, 2)", "log(2, x)"),
        ("bigquery", "timestamp_diff(u, t, hour)", "timestampdiff(hour, t, u)"),
        ("bigquery", "date_trunc(d, week)", "date_sub(d, dayofweek(d) - 1)"),
        ("snowflake", 's = "open"', "s = `open`"),
        ("snowflake", "greatest(a, 0)", "if(a IS NULL, NULL, greatest(a, 0))"),
        ("snowflake", "s rlike 'a|b'", r"s rlike '^(?:a|b)\\z'"),
        ("snowflake", "datediff(year, d, e)", "timestampdiff(year, date_trunc('year', d), date_trunc('year', e))"),
        ("redshift", "t > getdate() - 7", "t > current_timestamp() - 7 * INTERVAL 1 DAY"),
        ("athena", "date_diff('day', t, u)", "timestampdiff(day, t, u)"),
        ("databricks", 'date_format(d, "yyyy") = s', "date_format(d, 'yyyy') = s"),
    ],
)
def test_each_warehouses_spelling(dialect, text, translated):
    assert expression(text, dialect, table="rows") == translated


@pytest.mark.parametrize(
    "text",
    [
        "a>=0  AND\n (s IS NULL or s<>'')",
        "d >= current_date - 7 and t > now() - interval '1 day' and t < current_timestamp",
        "d > dateadd(day, -3, current_date) and date_trunc('month', d) = d",
        "CAST(t AS DATE) = DATE '${day}' and a in (${ids}) and t > now() - interval ${n} day",
        "`T t` not like 'a%' and interval > 0",
    ],
)
def test_text_that_means_the_same_stays_as_typed(text):
    assert expression(text, None) == text


def test_an_expression_is_translated_without_sqlglot():
    program = "import sys, sparkdq.management.translation.sql as s; s.expression('len(a)', None); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert "sparkdq" in modules
    assert "sqlglot" not in modules


@pytest.mark.parametrize("dialect", [None, "postgres", "spark"])
@pytest.mark.parametrize(
    "text",
    ["", "a >", "s = 'a", "a; b", "mine(a)", "a::jsonb", "x.f(a)", "sum(distinct a)", "(" * 200, r"s rlike '(?<=a)b'"],
)
def test_what_cannot_be_translated_is_refused(text, dialect):
    with pytest.raises(UntranslatableError):
        expression(text, dialect)


@pytest.mark.parametrize("text", ["a / b", "l[1]", "substr(s, 0, 2)", "s || a + 1", "regexp_replace(s, 'a', '')"])
def test_postgresqls_sql_is_refused_where_ours_would_mean_something_else(text):
    with pytest.raises(UntranslatableError):
        expression(text, "postgres")


def test_a_subquery_has_an_error_of_its_own():
    with pytest.raises(HasSubqueryError):
        expression("d = (select max(d) from t)", None)
    assert expression("s = 'select'", None) == "s = 'select'"


def test_a_columns_name_is_read_in_any_quotes():
    names = {"größe": "größe", '"a ""b"""': 'a "b"', "`a b`": "a b", " [a b] ": "a b", '"null"': "null"}
    others = dict.fromkeys(["a + b", '"a" || "b"', "lower(a)", "1", "null", ""])
    assert {text: column_name(text, None) for text in names | others} == names | others


def test_a_query_is_kept_unless_it_is_for_a_warehouse_that_we_do_not_run_in():
    text = "select iff(d > '${day}', ${n}, 2), dateadd(day, 1, d)::date from t"
    assert query(f"{text};\n", None) == query(text, "postgres") == text
    filled = query(text, "snowflake").replace("${day}", "2024-01-01").replace("${n}", "1")
    assert duckdb.sql(f"WITH t AS (SELECT DATE '2024-01-31' AS d) {filled}").fetchall() == [(1, dt.date(2024, 2, 1))]


def test_a_querys_tables_leave_its_ctes_aside():
    text = 'with a as (select * from a), b as (select * from s."B" join a using (id)) select * from b, range(3), c, A'
    assert tables_in(text, None) == ["a", "s.B", "c"]
    assert tables_in("with recursive r as (select 1 from t union select 2 from r) select * from r", None) == ["t"]
    assert tables_in("select * from `p.d.t` where x = ${v}", "bigquery") == ["p.d.t"]


@pytest.mark.parametrize("text", ["select from where", "delete from t", "select 1; select 2", "(" * 2000])
def test_anything_but_one_select_is_refused(text):
    with pytest.raises(UntranslatableError):
        tables_in(text, None)


@pytest.mark.parametrize(
    "text",
    [
        "select id  -- from orders\nfrom main.Orders where 'orders' <> ''",
        'select orders.id, o.id from orders join "orders" o on o.id > orders.id',
        "select main.orders.id from main.orders",
        "with orders as (select id + 1 as id from orders) select orders.id from orders",
        "with data as (select id * 2 as id from orders) select data.id, orders.id from data, orders",
        "with first as (select * from orders), data as (select 9 as id) select * from first union all from data",
        "select id from orders where id in (with orders as (select 1 as id) select id from orders)",
    ],
)
def test_a_query_with_its_table_renamed_gives_the_same_rows(text):
    def rows(table, select):
        with duckdb.connect() as connection:
            connection.execute(f"CREATE TABLE {table} AS FROM (VALUES (1), (2)) t(id)")
            return sorted(connection.execute(select).fetchall())

    assert rows("data", with_tables_renamed(text, {"orders": "data"}, None)) == rows("orders", text)


def test_renaming_keeps_the_layout():
    text = "SELECT o.*\n  FROM shop.orders  o -- all\n WHERE d > ${day}"
    assert with_tables_renamed(text, {"shop.orders": "data"}, None) == text.replace("shop.orders", "data")
