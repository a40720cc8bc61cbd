"""Each rule of a data contract, passing and failing."""

import datetime as dt
import json
import pickle

import polars as pl
import pytest

import sparkdq
from sparkdq.cli.commands import main
from sparkdq.exceptions import DataAccessError, InvalidCheckConfigurationError, MissingColumnError
from sparkdq.management import CheckSet
from tests.support.engines import Engine, polars_frame

pytestmark = pytest.mark.costly

HEAD = "apiVersion: v3.1.0\nkind: DataContract\nschema:\n"


@pytest.fixture
def contract(tmp_path):
    def write(tables, version="v3.1.0"):
        path = tmp_path / "contract.yaml"
        path.write_text(HEAD.replace("v3.1.0", version) + tables, encoding="utf-8")
        return path

    return write


def one(property):
    return f"- name: t\n  properties:\n  - {{name: x, {property}}}\n"


def typed(type, options=""):
    return f"logicalType: {type}, logicalTypeOptions: {{{options}}}"


def sql(query, bound="mustBe: 0"):
    return f'type: sql, query: "{query}", {bound}'


def failing(path, ddl, values):
    return list(Engine().errors(polars_frame(f"id int, x {ddl}", list(enumerate(values))), path))


SYDNEY = "defaultTimezone: Australia/Sydney, minimum: '2024-01-01 00:00:00Z'"
PAIR = "struct<a:int,b:int>"
# A property, its column's type, values that pass and values that fail.
ROW_RULES = [
    ("required: true", "int", [1], [None]),
    ("unique: true", "int", [1, None, None], [2, 2]),
    ("primaryKey: true", "int", [1], [2, 2, None]),
    (typed("string"), "int", [None], [1]),
    (typed("integer"), "double", [1, None], [1.5]),
    (typed("number"), "string", ["1e3", "-.5"], ["1d", ""]),
    (typed("number"), "boolean", [None], [True]),
    (typed("boolean"), "string", ["true"], ["maybe"]),
    (typed("date"), "string", ["2024-02-29"], ["2023-02-29", "2024-01-01 10:00"]),
    (typed("timestamp"), "string", ["2024-01-01T10:00:00Z"], ["noon"]),
    (typed("time"), "string", ["23:59:59", "08:00"], ["24:00:00", ""]),
    (typed("array", "maxItems: 1, uniqueItems: true"), "string", [None], ["[]"]),
    (typed("object"), "int", [None], [1]),
    (typed("string", "minLength: 2, maxLength: 3"), "string", ["ab", "äöü", None], ["a", "abcd"]),
    (typed("string", "minLength: 0, maxLength: 0"), "string", [""], ["a"]),
    (typed("string", r"pattern: '^[$]\$\d$'"), "string", ["$$1"], ["$$1\n", "1"]),
    (typed("string", "format: email"), "string", ["a@example.org"], ["a"]),
    (typed("string", "format: uri"), "string", ["mailto:a@example.org"], ["a b:c"]),
    (typed("string", "format: hostname"), "string", ["a-b.example"], ["-a"]),
    (typed("string", "format: byte"), "string", ["YQ=="], ["YQ="]),
    (typed("integer", "format: i8"), "int", [-128, 127], [-129, 128]),
    (typed("integer", "format: u64"), "string", ["0", str(2**64 - 1)], ["-1", str(2**64)]),
    (typed("integer", "format: i128"), "bigint", [-5, 2**62], []),
    (typed("number", "format: f32"), "double", [0.1, "NaN"], [1e39]),
    (typed("number", "minimum: 0.1, maximum: 2"), "double", [0.1, 2], [0.09, 2.1, "NaN"]),
    (typed("number", "exclusiveMinimum: 0, exclusiveMaximum: 2"), "double", [1], [0, 2]),
    (typed("number", "minimum: 0, exclusiveMinimum: true, maximum: 2, exclusiveMaximum: false"), "int", [2], [0, 3]),
    (typed("number", "multipleOf: 0.1"), "double", [0.3, -7, 0], [0.35, "NaN"]),
    (typed("integer", "multipleOf: 5"), "bigint", [10, -5], [7]),
    (typed("date", "exclusiveMinimum: 2024-01-01"), "date", ["2024-01-02"], ["2024-01-01"]),
    (typed("date", "format: dd/MM/yyyy, maximum: 2024-02-01"), "string", ["01/02/2024"], ["02/02/2024", "2024-01-01"]),
    (typed("time", "maximum: '12:00:00'"), "string", ["12:00:00"], ["12:00:01"]),
    (typed("time", "format: HH.mm, minimum: '09:00:00'"), "string", ["09.00"], ["08.59", "10:00"]),
    (typed("timestamp", "timezone: true"), "string", ["2024-01-01 10:00:00+02:00"], ["2024-01-01"]),
    (typed("timestamp", "timezone: false"), "string", ["2024-01-01 10:00:00"], ["2024-01-01 10:00:00Z"]),
    (typed("timestamp", SYDNEY), "string", ["2024-01-01 11:00:00", "2024-01-01 00:00:00Z"], ["2024-01-01 10:59:59"]),
    (typed("array", "minItems: 1, maxItems: 2, uniqueItems: true"), "array<int>", [[1, 2]], [[], [1, 1], [1, 2, 3]]),
    (typed("object", "required: [a]"), PAIR, [{"a": 1, "b": None}, None], [{"a": None, "b": 1}]),
    (
        typed("object", "minProperties: 1, maxProperties: 1"),
        PAIR,
        [{"a": 1, "b": None}],
        [{"a": 1, "b": 1}, {"a": None, "b": None}],
    ),
    ("items: {required: true}", "array<int>", [[1], [], None], [[1, None]]),
    ("properties: [{name: n, physicalName: a, required: true}]", PAIR, [None, {"a": 1, "b": 1}], [{"a": None, "b": 1}]),
    ("quality: [{metric: nullValues, mustBe: 0}]", "int", [1], [None]),
    ("quality: [{rule: nullCheck}]", "int", [1], [None]),
    ("quality: [{metric: missingValues, mustBe: 0}]", "string", ["a"], ["", None]),
    ("quality: [{metric: missingValues, mustBe: 0, arguments: {missingValues: [n/a, -1]}}]", "int", [1], [-1, None]),
    ("quality: [{metric: invalidValues, mustBe: 0, arguments: {pattern: ^a}}]", "string", ["ab", None], ["b"]),
    ("""quality: [{rule: validValues, validValues: ["it's", NO]}]""", "string", ["it's", "NO"], ["b"]),
    ("quality: [{rule: duplicateCount, mustBeLessThan: 9}]", "int", [1], [2, 2]),
    (f"quality: [{{{sql('SELECT COUNT(*) FROM ${table} WHERE ${column} < 0;')}}}]", "int", [0, None], [-1]),
    (f"quality: [{{{sql('select count(1) as n from db.T o where o.x < 0 -- why')}}}]", "int", [0], [-1]),
    ("""quality: [{query: 'SELECT count(*) FROM "t" WHERE "x" IS NULL', mustBe: 0}]""", "int", [0], [None]),
]


@pytest.mark.parametrize(("property", "ddl", "good", "bad"), ROW_RULES)
def test_a_rule_fails_just_the_bad_rows(contract, property, ddl, good, bad):
    assert failing(contract(one(property)), ddl, good + bad) == list(range(len(good), len(good + bad)))


def test_a_v3_0_date_may_have_a_clock(contract):
    path = contract(one(typed("date", "maximum: 2024-01-01")), "v3.0.2")
    assert failing(path, "string", ["2024-01-01 10:00:00", "2024-01-02", "soon"]) == [1, 2]


def test_a_column_of_times(contract):
    frame = pl.DataFrame({"id": [0, 1], "x": [dt.time(8), None]})
    assert Engine().errors(frame, contract(one(typed("time")))) == {}


# Of 8 rows, 2 are NULL and 2 share a value. Each rule is given with a bound that it meets, and one that it misses.
@pytest.mark.parametrize(
    ("rule", "met", "missed"),
    [
        ("metric: nullValues", "mustBe: 2", "mustBe: 3"),
        ("metric: nullValues", "mustNotBe: 0", "mustNotBe: 2"),
        ("metric: nullValues", "mustBeLessThan: 2.5", "mustBeLessThan: 2"),
        ("metric: nullValues", "mustBeLessOrEqualTo: 2", "mustBeLessOrEqualTo: 1.9"),
        ("metric: nullValues", "mustBeBetween: [-1, 3]", "mustBeBetween: [-1, 2]"),
        ("metric: nullValues, unit: percent", "mustBeLessThan: 25.0001", "mustBeLessThan: 25"),
        ("metric: nullValues, unit: percent", "mustBeLessOrEqualTo: 25", "mustBeLessOrEqualTo: 24.9999"),
        ("metric: nullValues, unit: percent", "mustBeGreaterOrEqualTo: 25", "mustBeGreaterThan: 25"),
        ("metric: duplicateValues", "mustBeGreaterThan: 1", "mustBeGreaterThan: 2"),
        ("metric: rowCount", "mustBeBetween: [7, 9]", "mustBeBetween: [8, 9]"),
        ("rule: rowCount", "mustNotBeBetween: [8, 10]", "mustNotBeBetween: [7, 9]"),
        ("metric: nullValues, mustBe: 0", "severity: warning", "severity: error"),
        ("query: 'SELECT avg({property}) FROM {object} WHERE x > 3'", "mustBe: 4.5", "mustBeGreaterOrEqualTo: 4.6"),
        ("query: 'SELECT count(DISTINCT x) n FROM t'", "mustBe: 5", "mustBe: 6"),
        ("query: 'SELECT max(x) > 4 FROM t'", "mustBe: true", "mustBe: false"),
        ("query: 'SELECT count(*) FROM t WHERE x < 2'", "mustBeLessThan: 3", "mustBeLessThan: 2"),
    ],
)
def test_bounds_are_exact(contract, rule, met, missed):
    frame = pl.DataFrame({"x": [None, None, 1, 1, 2, 3, 4, 5]})
    gates = [
        sparkdq.validate(frame, contract(one(f"quality: [{{{rule}, {bound}}}]"))).report().passed
        for bound in (met, missed)
    ]
    assert gates == [True, False]


def test_text_files_are_judged_as_written(contract, tmp_path):
    (tmp_path / "t.csv").write_text("id,code,n,day\n0,007,1,2024-01-31\n1,12,x,2024-01-31\n2,123,1.5,never\n")
    path = contract(f"""
- name: t
  properties:
  - {{name: code, {typed("string", "minLength: 3")}}}
  - {{name: n, logicalType: integer}}
  - {{name: day, logicalType: date}}
""")
    assert Engine().errors(tmp_path / "t.csv", path) == {
        "1": ["code.minLength", "n.logicalType"],
        "2": ["n.logicalType", "day.logicalType"],
    }


SHOP = """\
- name: orders
  physicalName: orders_v2
  relationships:
  - {from: [orders.shop, orders.id], to: [schema/s/properties/c, shops.last]}
  quality:
  - {metric: duplicateValues, mustBeLessThan: 1, arguments: {properties: [shop, price]}}
  - {metric: duplicateValues, mustBe: 1, arguments: {properties: [id]}, id: once, severity: info}
  properties:
  - {name: id, primaryKey: true}
  - name: shop
    physicalName: "it's `a` ${shop}"
    primaryKey: true
    relationships: [{to: shops.code}]
    quality: [{query: "SELECT count(*) FROM {object} WHERE {property} = 'b'", mustBe: 0}]
  - {name: price, logicalType: number, logicalTypeOptions: {multipleOf: 0.05}}
  - name: at
    logicalType: timestamp
    logicalTypeOptions: {defaultTimezone: Asia/Tokyo, maximum: "2024-01-01 00:00:00Z", format: "dd.MM.yyyy HH:mm"}
  - name: lines
    logicalType: array
    logicalTypeOptions: {uniqueItems: true}
    items:
      logicalType: object
      properties:
      - {name: n, required: true, logicalType: integer, logicalTypeOptions: {minimum: 1}}
- name: shops
  id: s
  properties:
  - {name: code, id: c, physicalName: shop_code}
  - {name: last}
"""


def test_a_whole_contract(engine, contract):
    shop, line = "it's `a` ${shop}", [{"n": 1}]
    rows = [
        (0, "a", 0.15, "01.01.2024 09:00", line),
        (1, "b", 0.16, "01.01.2024 09:01", line * 2),
        (2, None, 1, None, [{"n": None}, {"n": 0}]),
        (3, "a", 2, None, None),
        (4, "a", 2, None, []),
    ]
    orders = polars_frame("id int, s string, price double, at string, lines array<struct<n:int>>", rows)
    shops = engine.frame("shop_code string, last int", [("a", 0), ("a", 3)])
    checks = CheckSet.from_file(contract(SHOP), model="orders_v2")
    errors = engine.errors(engine.load(orders.rename({"s": shop})), checks, references={"shops": shops})
    assert all("once" in ids for ids in errors.values())
    assert {id: set(ids) - {"once"} for id, ids in errors.items()} == {
        0: set(),
        1: {
            f"{shop}.relationship",
            f"{shop}.sql",
            "price.multipleOf",
            "at.maximum",
            "lines.uniqueItems",
            "relationship",
        },
        2: {"primaryKey", "lines.items.n.required", "lines.items.n.minimum"},
        3: {"duplicateValues"},
        4: {"duplicateValues", "relationship"},
    }


def test_a_model_is_needed_among_several(contract):
    path = contract(SHOP)
    with pytest.raises(InvalidCheckConfigurationError, match=r"--model.*orders, shops"):
        CheckSet.from_file(path)
    with pytest.raises(InvalidCheckConfigurationError, match='Did you mean "shops"'):
        CheckSet.from_file(path, model="shop")
    checks = CheckSet.from_file(path, model="shops")
    assert checks.origin("columns") == f"{path}:31"
    frames = [pl.DataFrame({name: [1], "last": [1]}) for name in ("shop_code", "code")]
    assert [sparkdq.validate(frame, checks).report().passed for frame in frames] == [True, False]


UNENFORCEABLE = {
    "a.requierd": ("requierd: true", 'Did you mean "required"'),
    "b.required": ("required: yes please", "true or false"),
    "c.logicalType": ("logicalType: strng", 'Did you mean "string"'),
    "d.minimum": (typed("string", "minimum: 1"), "no option"),
    "e.format": (typed("string", "format: isbn"), "email"),
    "f.pattern": (typed("string", "pattern: '('"), ""),
    "g.custom": ("quality: [{type: custom, engine: other}]", '"other"'),
    "h.text": ("quality: [{description: Looks right}]", "prose"),
    "i.nullValues": ("quality: [{metric: nullValues, mustBee: 0}]", 'Did you mean "mustBe"'),
    "j.nullValues": ("quality: [{metric: nullValues}]", "no operator"),
    "k.nullValues": ("quality: [{metric: nullValues, mustBe: 0, unit: kg}]", "rows or percent"),
    "l.sql": (f"quality: [{{{sql('SELECT count(*) FROM t JOIN u ON a = b')}}}]", "JOIN"),
    "m.sql": (f"quality: [{{{sql('SELECT count(*) FROM u')}}}]", 'reads "u"'),
    "n.sql": (f"quality: [{{{sql('SELECT count(*) FROM t WHERE a IN (SELECT 1)')}}}]", "the form"),
    "o.sql": (f"quality: [{{{sql('SELECT count(*) FROM t WHERE a > 1 GROUP BY a')}}}]", "GROUP"),
    "p.relationship": ("relationships: [{to: t.nothing}]", "no property"),
    "q.items.unique": ("items: {unique: true}", "inside an array"),
    "r.exclusiveMinimum": (typed("number", "exclusiveMinimum: true"), 'needs "minimum"'),
}


def test_what_cannot_be_enforced_is_named_until_it_is_skipped(contract):
    lines = [f"  - {{name: {id[0]}, {property}}}\n" for id, (property, _) in UNENFORCEABLE.items()]
    path = contract("- name: t\n  properties:\n" + "".join(lines))
    with pytest.raises(InvalidCheckConfigurationError) as raised:
        CheckSet.from_file(path)
    *told, hint = str(raised.value).splitlines()
    assert "--skip" in hint
    for line, (message, (id, (_, cause))) in enumerate(zip(told, UNENFORCEABLE.items(), strict=True), 6):
        assert message.startswith(f'{path}:{line}: rule "{id}" cannot be enforced: ')
        assert cause in message
    assert CheckSet.from_file(path, skip=list(UNENFORCEABLE)).skipped == tuple(UNENFORCEABLE)
    with pytest.raises(InvalidCheckConfigurationError, match='no check has the id "z"'):
        CheckSet.from_file(path, skip=[*UNENFORCEABLE, "z"])


@pytest.mark.parametrize(("command", "status"), [("check", 1), ("lint", 0), ("explain", 0)])
def test_commands_show_what_is_not_checked(contract, tmp_path, capsys, command, status):
    tables = one("required: true, quality: [{type: text}, {metric: nullValues, mustBe: 1}]") + "- name: u\n"
    path = contract(tables + "slaProperties: [{property: latency}]\n")
    (tmp_path / "t.csv").write_text("x,y\n,1\n")
    reports = [tmp_path / f"r.{format}" for format in ("json", "html", "md", "xml")] * (command == "check")
    saving = [f"--report={each}" for each in reports] + [f"--history={tmp_path / 'h'}"] * (command == "check")
    with pytest.raises(SystemExit) as raised:
        main([command, str(path), str(tmp_path / "t.csv"), "--model", "t", "--skip", "x.text", *saving])
    assert raised.value.code == status
    assert capsys.readouterr().out.count("Not checked: x.text, slaProperties.latency") == 1
    for report in reports:
        assert "x.text" in report.read_text("utf-8")
        assert "slaProperties.latency" in report.read_text("utf-8")


def test_a_table_may_refer_to_itself(engine, contract):
    path = contract("- name: t\n  properties:\n  - {name: id}\n  - {name: boss, relationships: [{to: t.id}]}\n")
    staff = engine.frame("id int, boss int", [(1, None), (2, 1), (3, 9), (4, 4)])
    everyone = engine.frame("id int", [(1,), (9,)])
    for references, boss in [({}, 9), ({"t": everyone}, 4)]:
        check = sparkdq.validate(staff, path, references=references).report().checks[1]
        assert (check.failed_rows, check.samples) == (1, [{"boss": boss}])


@pytest.mark.parametrize("texts", [["2", "2.0"], ["1,234", "5,678"], ["01/02/2024", "03/04/2024"], ["1", "2"]])
def test_a_string_in_a_csv_file_stays_text(contract, tmp_path, texts):
    path = contract(one("logicalType: string, unique: true, relationships: [{to: u.code}]"))
    pl.DataFrame({"x": texts}).write_csv(tmp_path / "t.csv")
    (tmp_path / "u.csv").write_text("code\n1\n2\n")
    known = tmp_path / "u.csv" if "1" in texts else pl.DataFrame({"code": texts})
    result = sparkdq.validate(tmp_path / "t.csv", path, references={"u": known})
    assert result.pass_df().lazy().collect()["x"].to_list() == texts


@pytest.mark.parametrize(("other", "failed"), [("dd/MM/yyyy HH:mm", []), ("MM/dd/yyyy HH:mm", ["y.minimum"])])
def test_a_format_settles_the_order_of_day_and_month_in_a_csv_file(contract, tmp_path, other, failed):
    x = typed("date", "format: dd/MM/yyyy, minimum: 2024-02-01")
    y = typed("timestamp", f"format: '{other}', minimum: 2024-02-01")
    (tmp_path / "t.csv").write_text("x,y\n01/02/2024,01/02/2024 10:00\n")
    report = sparkdq.validate(tmp_path / "t.csv", contract(one(x) + f"  - {{name: y, {y}}}\n")).report()
    assert [check.check_id for check in report.blocking] == failed


@pytest.mark.parametrize(
    "rule",
    [
        "quality: [{metric: rowCount, mustBeGreaterOrEqualTo: 0}]",
        "quality: [{metric: nullValues, mustBeGreaterThan: -1}]",
        "quality: [{metric: nullValues, mustNotBe: 0.5}]",
        "quality: [{metric: nullValues, unit: percent, mustBeLessOrEqualTo: 100}]",
        "quality: [{query: 'SELECT count(*) FROM t WHERE x < 0', mustNotBeBetween: [1, 2]}]",
        "quality: [{query: 'SELECT count(*) FROM t WHERE x = NULL', mustBe: 0}]",
        "relationships: [{to: t.x}]",
        typed("string", "pattern: '[a-z]*'"),
    ],
)
def test_a_rule_that_nothing_can_break_cannot_be_enforced(contract, rule):
    with pytest.raises(InvalidCheckConfigurationError, match=r"never fail|no row|any text"):
        CheckSet.from_file(contract(one(rule)))


V3_2 = "v3.2.0"
COUNTS = (
    "logicalType: map, map: {key: {logicalType: string, logicalTypeOptions: {maxLength: 2}},"
    " value: {logicalType: integer, logicalTypeOptions: {minimum: 0}}}"
)
ISO = "2024-03-10T14:22:35"
# A property, JSON values that pass, and JSON values that fail.
JSON_RULES = [
    ("logicalType: string, enum: [{value: a, label: A}, {value: 01}]", ["a", "01", None], ["1", "A"]),
    ("logicalType: integer, enum: [{value: 1}, {value: 2}], deprecated: true", [1, 2], [3]),
    ("logicalType: array, items: {enum: [{value: a}]}", [["a"], []], [["a", "b"]]),
    (COUNTS, [{"a": 1}, {"b": 0, "a": 2}, {}, None], [{"a": -1}, {"abc": 1}, {"b": 1.5}]),
    (COUNTS, [{}, None], []),
    (typed("array", "uniqueItems: true"), [[1, "1"], [True, "true"], [10, 1]], [["a", "a"], [1, 1.0]]),
    ("logicalType: object", [{"a": 1}, {"a": 2}, {"a": {"b": 1}}], []),
    ("items: {logicalType: timestamp}", [[f"{ISO}.123456789Z"]], [["soon"]]),
    ("logicalType: string", ["a", '{"a":1}', "[1]", "5", None], [{"a": 1}, [1], 5, True]),
    ("logicalType: string", ["a"], [{"a": 1}, {"a": 2}]),
    ("logicalType: string", ["5"], [5]),
    ("properties: [{name: a, logicalType: string}]", [{"a": "{}"}, {"a": None}], [{"a": {}}, {"a": [1]}, {"a": 5}]),
    ("items: {logicalType: string}", [["a", "1"]], [["a", 1], [["a"]]]),
    ("map: {key: {}, value: {logicalType: string}}", [{"a": "1"}], [{"a": 1}, {"b": {"c": 1}}]),
    ("logicalType: object", [{"a": 1}], ["text", 5]),
    ("logicalType: object", [{"a": {"b": 1}}, {"a": {"b": 2}}, {"a": "text"}], []),
    ("logicalType: array", [[{"a": 1}, {"a": 2}, 3]], []),
    ("properties: [{name: a, logicalType: date}]", [{"a": None}], [{"a": "31/01/2024"}]),
    ("logicalType: map, map: {key: {logicalType: integer}, value: {}}", [{"1": 1}, {"0": 2}], [{"a": 1}, {"1.5": 1}]),
    ("logicalType: map, map: {key: {logicalType: date}, value: {}}", [{"2024-02-29": 1}], [{"2023-02-29": 1}]),
    ("logicalType: timestamp", [f"{ISO}.123456789Z", f"{ISO}.1234567Z"], [f"{ISO}.1234567891Z"]),
    (typed("timestamp", f"maximum: '{ISO}Z'"), [f"{ISO}.000000000Z"], [f"{ISO}.000000001Z"]),
    (typed("timestamp", f"exclusiveMinimum: '{ISO}Z'"), [f"{ISO}.000000001Z"], [f"{ISO}.000000000Z"]),
    (typed("timestamp", "format: yyyy-MM-ddTHH:mm:ss.SSSSSSSSSZ"), [f"{ISO}.123456789Z"], [f"{ISO}Z"]),
    ("logicalType: time", ["23:59:59.999999999"], ["24:00:00.000000001"]),
    ("logicalType: map, map: {key: {}, value: {logicalType: string}}", [{"a": "2024-01-31"}], []),
    (typed("vector", "dimensions: 2, distanceMetric: cosine"), [[1, 0.5], None], [[1], [1, None], [1, "a"]]),
    (typed("vector", "dimensions: 1, elementType: int8"), [[-128], [127]], [[128], [0.5]]),
    (typed("vector", "dimensions: 2, normalized: true"), [[0.6, 0.8], [0.5**0.5] * 2], [[1, 1], [0, 0]]),
    (typed("string", "format: date"), ["2024-02-29", "2000-02-29"], ["1900-02-29", "2024-1-1", f"{ISO}Z"]),
    (typed("string", "format: date-time"), [f"{ISO}Z", f"{ISO}.123456789+05:30"], [ISO, "2024-03-10"]),
    (typed("timestamp", "format: yyyy-MM-ddTHH:mm:ssZ"), [f"{ISO}Z", f"{ISO}+10:00", f"{ISO}-0500"], ["soon"]),
    (typed("timestamp", "format: YYYY-MM-DDTHH:mm:ss.SSSZ"), [f"{ISO}.120Z"], [f"{ISO}Z"]),
    (typed("timestamp", f"format: yyyy-MM-ddTHH:mm:ssZ, minimum: '{ISO}Z'"), [f"{ISO}-01:00"], [f"{ISO}+01:00"]),
    (f"properties: [{{name: a, {typed('date', 'format: dd/MM/yyyy')}}}]", [{"a": "03/04/2024"}], [{"a": "04/13/2024"}]),
    (typed("object", "maxProperties: 1") + ", properties: [{name: a, logicalType: integer}]", [{}, None], []),
    ("logicalType: object, properties: [{name: a, required: true}]", [None], [{}]),
    ("logicalType: object, properties: [{name: a, required: true}]", [None], [{"b": 1}]),
    ("properties: [{name: a, logicalType: integer}]", [None], ["text"]),
    ("properties: [{name: a, quality: [{metric: nullValues, mustBe: 0}]}]", [], [{"b": 1}]),
    ("items: {properties: [{name: a, required: true}, {name: b, logicalType: date}]}", [[{"a": 1}], []], [[{}]]),
]


def json_lines(folder, rows):
    (path := folder / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.mark.parametrize(("property", "good", "bad"), JSON_RULES)
def test_a_rule_fails_only_the_json_that_breaks_it(engine, contract, tmp_path, property, good, bad):
    data = json_lines(tmp_path, ({"id": n, "x": value} for n, value in enumerate(good + bad)))
    failed = engine.rows(engine.open(data, contract(one(property), V3_2)).fail_df().select("id"))
    assert sorted(int(row["id"]) for row in failed) == list(range(len(good), len(good + bad)))


def test_the_rules_of_a_map_reach_its_keys_and_values(contract):
    entries = [[{"key": key, "value": value}] for key, value in [("a", 1), ("abc", 1), ("a", -1), ("a", None)]]
    rows = pl.DataFrame({"x": entries}).cast({"x": pl.Map(pl.String, pl.Int64)})
    rules = contract(one(COUNTS.replace("integer,", "integer, required: true,")), V3_2)
    found = {each.check_id: each.failed_rows for each in sparkdq.validate(rows, rules).report().blocking}
    assert found == {"x.key.maxLength": 1, "x.value.minimum": 1, "x.value.required": 1}


def test_json_may_lack_an_optional_property_but_not_a_required_one(contract, tmp_path):
    data, table = json_lines(tmp_path, [{"x": 1}]), one("logicalType: integer")
    optional = "  - {name: y, logicalType: number, logicalTypeOptions: {minimum: 0}}\n"
    assert sparkdq.validate(data, contract(table + optional)).report().passed
    with pytest.raises(MissingColumnError, match='"y"'):
        sparkdq.validate(data, contract(table + "  - {name: y, required: true}\n")).report()


def test_a_variable_takes_its_default_and_one_without_refuses_only_its_rule(contract):
    quality = sql("SELECT count(*) FROM ${table} WHERE x > ${MOST:-5}") + ", description: '${WHY}'"
    servers = "servers: [{server: s, host: '${HOST}'}]\n"
    assert failing(contract(one(f"quality: [{{{quality}}}]") + servers, V3_2), "int", [5, 6]) == [1]
    with pytest.raises(InvalidCheckConfigurationError, match=r'"x\.enum" cannot be enforced: the variable "CODE"'):
        CheckSet.from_file(contract(one("enum: [{value: '${CODE}'}]"), V3_2))


def test_a_contracts_variable_can_be_given(contract):
    checks = CheckSet.from_file(contract(one("enum: [{value: '${CODE}'}]"), V3_2), {"CODE": "a"})
    assert sparkdq.validate(pl.DataFrame({"x": ["a", "b"]}), checks).fail_df()["x"].to_list() == ["b"]


@pytest.mark.parametrize(
    ("property", "cause"),
    [
        ("semanticType: measure", r'"x\.semanticType" cannot be enforced'),
        ("enum: [a]", r'"x\.enum" cannot be enforced'),
        (typed("vector", "elementType: float8"), 'unknown elementType "float8"'),
        ("map: {key: {}, value: {unique: true}}", "inside a map"),
        ("map: {key: {}}", '"map" must have'),
    ],
)
def test_a_rule_of_v3_2_that_cannot_be_enforced_is_refused(contract, property, cause):
    with pytest.raises(InvalidCheckConfigurationError, match=cause):
        CheckSet.from_file(contract(one(property), V3_2))


def test_required_values_of_a_map_in_a_struct_are_refused_until_skipped(contract):
    data = pl.DataFrame([{"x": {"a": None, "b": 1}}])
    rules = contract(one("logicalType: map, map: {key: {}, value: {required: true}}"), V3_2)
    with pytest.raises(InvalidCheckConfigurationError, match=r"x\.value\.required.*absent key"):
        sparkdq.validate(data, rules).report()
    report = sparkdq.validate(data, CheckSet.from_file(rules, skip=["x.value.required"])).report()
    assert list(report.skipped) == ["x.value.required"]


def test_a_json_value_that_is_no_string_says_so_and_changes_no_other(contract, tmp_path):
    result = sparkdq.validate(json_lines(tmp_path, [{"x": "5"}, {"x": 5}]), contract(one("logicalType: string")))
    result.write(passed=tmp_path / "passed.jsonl", failed=tmp_path / "failed.jsonl")
    assert json.loads((tmp_path / "passed.jsonl").read_text()) == {"x": "5"}
    assert "than the contract" in json.loads((tmp_path / "failed.jsonl").read_text())["_dq_record"]


def test_a_reference_is_not_held_to_the_kinds_of_the_table(contract, tmp_path):
    (codes := tmp_path / "codes.jsonl").write_text(json.dumps({"id": "a", "x": {f"k{n}": 1 for n in range(1001)}}))
    table = one("logicalType: object") + "  - {name: code, relationships: [{to: codes.id}]}\n"
    rules = CheckSet.from_file(contract(table + "- {name: codes, properties: [{name: id}]}\n"), model="t")
    data = json_lines(tmp_path, [{"x": {"a": 1}, "code": "a"}])
    assert sparkdq.validate(data, rules, references={"codes": codes}).report().passed


def test_a_json_object_past_the_limit_of_keys_is_refused_by_its_rule(contract, tmp_path):
    rules = contract(one("logicalType: object"))
    rows = [{"x": {f"sku{n}": 1}} for n in range(1001)]
    assert sparkdq.validate(json_lines(tmp_path, rows[1:]), rules).report().passed
    with pytest.raises(DataAccessError, match=r'"x\.logicalType" cannot be enforced.*1,000 different keys'):
        sparkdq.validate(json_lines(tmp_path, rows), rules).report()


@pytest.mark.spark
def test_nested_keys_that_differ_only_in_case_are_refused_on_spark(spark, contract, tmp_path):
    data = json_lines(tmp_path, [{"x": [{"env": 1, "Env": 2}]}])
    with pytest.raises(DataAccessError, match='"x" has nested keys that differ only in case') as raised:
        sparkdq.validate(data, contract(one("logicalType: array")), spark=spark).report()
    assert "Env" not in str(raised.value)
    pl.DataFrame({"x": [{"env": 1, "Env": 2}]}).write_parquet(tmp_path / "in.parquet")
    with pytest.raises(DataAccessError, match='"x" has nested keys that differ only in case'):
        sparkdq.validate(tmp_path / "in.parquet", [], spark=spark)


def test_a_nested_rule_keeps_its_name_and_can_be_pickled(contract):
    rules = CheckSet.from_file(contract(one(f"properties: [{{name: a, {typed('integer', 'minimum: 0')}}}]")))
    report = sparkdq.validate(pl.DataFrame({"x": [{"a": -1}]}), pickle.loads(pickle.dumps(rules))).report()
    assert [(each.check_id, each.check) for each in report.blocking] == [("x.a.minimum", "NumericMinCheck")]
