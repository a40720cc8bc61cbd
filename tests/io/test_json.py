import datetime as dt
import gzip
import json
import random
from decimal import Decimal

import pytest

import sparkdq
from sparkdq.exceptions import DataAccessError
from sparkdq.io.json import records
from sparkdq.io.opening import open_source
from tests.support.engines import check

ROWS = [{"id": 1, "to": {"city": 'a "}],\\ é😀'}}, {"id": 2, "to": None, "late": [[1], [], None]}]
LINES = "".join(json.dumps(row) + "\n" for row in ROWS)


def values(source):
    """The rows, each column as its working type."""
    frame = source.frame.collect()
    names = {
        name: getattr(source.texts.get(name), "parsed_column", None) or name for name in source.description["types"]
    }
    return [{name: row[column] for name, column in names.items()} for row in frame.to_dicts()]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("d.jsonl", LINES),
        ("d.ndjson.gz", gzip.compress(LINES.encode(), mtime=0)),
        ("d.json", "\ufeff\n" + LINES.replace("\n", "\r\n\r\n").strip()),
        ("d.json", json.dumps(ROWS, ensure_ascii=False)),
        ("d.json", json.dumps(ROWS, indent=2)),
        ("d.jsonl", "\n".join(json.dumps(row, indent=2) for row in ROWS)),
    ],
    ids=["lines", "gzip", "windows", "array", "indented array", "indented objects"],
)
def test_every_layout_gives_the_same_rows(read, name, content):
    assert values(read(content, name)) == [{"late": None} | row for row in ROWS]


def test_values_keep_their_text_and_get_their_types(read):
    text = (
        '{"zip": "007", "big": 123456789012345678901234567890, "v": 1.10, "on": "2024-01-31", "s": "NA", "de": "1,5"}\n'
        '{"zip": "120", "big": 1, "v": 1.234, "on": null, "s": "", "de": "2,5", "nan": NaN, "^.*$": true}\n'
    )
    source = read(text, "d.jsonl")
    first, second = values(source)
    assert list(first.values())[:6] == [
        "007",
        Decimal(123456789012345678901234567890),
        1.1,
        dt.date(2024, 1, 31),
        "NA",
        1.5,
    ]
    assert (second["v"], second["s"], second["^.*$"], str(second["nan"])) == (1.234, "", True, "nan")
    assert source.frame.collect()["v"].to_list() == ["1.10", "1.234"]
    assert [row["s"] for row in values(read(text, "d.jsonl", null_values=["NA"]))] == [None, ""]


def test_broken_records_keep_their_line_and_text(read, monkeypatch):
    monkeypatch.setattr(records, "_BLOCK", 20)
    broken = {
        '{"a": 1': "not valid JSON",
        "[1]": "not a JSON object",
        '{"a": 01}': "not valid JSON",
        '{"a": 1, "a": 2}': "a key is repeated",
        '{"a": 1}, {"a": 2}': "not one object of at most 32 levels",
        '{"a": ' + "[" * 40 + "]" * 40 + "}": "not one object of at most 32 levels",
        '{"a": "\\ud800"}': "not valid JSON",
        '{"b": "[1]"}': '"b" has another shape than in most records',
        '{"b": [7]}': '"b" has another shape than in most records',
    }
    source = read("\n".join([*broken, "", *['{"a": 1, "b": [{"c": 1}]}'] * 3, '{"a": "abc"}']), "d.jsonl")
    expected = [f"line {n}: {cause}: {text}" for n, (text, cause) in enumerate(broken.items(), 1)]
    assert source.frame.collect()["_dq_record"].to_list() == [*expected, None, None, None, None]
    assert (source.description["types"], source.texts["a"].strays) == ({"a": "bigint", "b": "array"}, True)
    source = read('[\n{"a":\n1},\n5,\n{"a": x}]', "d.json")
    assert source.frame.collect()["_dq_record"].to_list()[1:] == [
        "line 4: not a JSON object: 5",
        'line 5: not valid JSON: {"a": x}',
    ]


def test_nested_values_are_those_of_a_json_parser(read):
    choose = random.Random(0).choice

    def maybe(value):
        return choose([value, value, value, None])

    def item():
        return maybe({"n": maybe(choose([-1, 2**62])), "s": maybe(choose(["", "null", '\\"', "{[\n", "007"]))})

    rows = [{"k": maybe({"items": maybe([item() for _ in range(choose(range(4)))])})} for _ in range(200)]
    assert values(read(json.dumps(rows), "d.json")) == rows


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (" \n", "the file is empty"),
        ("[]", "array is empty"),
        ('[{"a": 1}, {"a"', "cut short"),
        ('[{"a": 1},\n{"a": "x}]', "from line 2"),
        ("a,b\n1,2\n", "no record in it is a JSON object with a key: line 1 is not a JSON object"),
        ('\n// export\n[{"a": 1}]', "line 2 is a comment"),
        ('```json\n[\n{\n"a": 1\n}\n]\n```', "line 1 is a Markdown fence"),
        ('{"a": 1}'.encode("utf-16"), "`encoding`"),
    ],
)
def test_an_unreadable_file_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(DataAccessError, match=cause):
        read(content, "d.json")


def test_both_engines_find_strays_at_any_depth(engine, tmp_path):
    path = tmp_path / "d.jsonl"
    cases = [(10, 10), (8, 10), ("abc", 10), (10, 8), (10, "abc")]
    lines = [json.dumps({"id": n, "v": v, "items": [{"price": price}]}) for n, (v, price) in enumerate(cases)]
    path.write_text("\n".join([*lines, "{"]))
    checks = [
        check("numeric-min", columns=[name], min_value=9) | {"check-id": name} for name in ("v", "items[*].price")
    ]
    rows = engine.rows(engine.open(path, checks).df.select("id", "_dq_errors"))
    found = {row["id"]: [error["check-id"] for error in row["_dq_errors"]] for row in rows}
    price = ["items[*].price"]
    assert found == {"0": [], "1": ["v"], "2": ["v"], "3": price, "4": price, None: ["readable-record"]}


@pytest.mark.parametrize(
    ("tolerance", "status"), [(0, "failed"), (1, "tolerated"), ("25%", "tolerated"), ("24%", "failed")]
)
def test_broken_records_are_quarantined_whatever_the_tolerance(tmp_path, tolerance, status):
    (path := tmp_path / "d.jsonl").write_text('{"a": 1}\n' * 3 + "oops")
    suite = {"read": {"tolerance": tolerance}, "checks": [check("row-count-min", min_count=1) | {"check-id": "some"}]}
    result = sparkdq.validate(path, suite)
    report = result.report()
    assert (report.checks[0].status, report.passed, report.summary.failed_records) == (status, status != "failed", 1)


@pytest.mark.parametrize("odd", ["", "oops", '{"q\\"": NaN}'], ids=["alike", "broken", "odd key"])
def test_a_value_is_the_same_whatever_stands_beside_it(read, odd):
    numbers = ["1.10", "-0", "1E+3", "1" * 50, "0.1234567890123456789012"]
    strings = ["NaN", "-Infinity ", "null", '"', "\\", "", " \u2028\x00"]
    lines = [f'{{ "v" : {each} }}' for each in [*numbers, *map(json.dumps, strings)]]
    frame = read("\n".join([*lines, odd]), "d.jsonl", types={"v": "string"}).frame.collect()
    assert frame["v"].to_list()[: len(lines)] == numbers + strings


@pytest.mark.parametrize(
    "record", ['{"a": 1, "a": 1}', '{"a": null, "\\u0061": 2}', '{"a": "x", "b": {"c": 1, "c": 2}}', '{"a": NaN1}']
)
def test_one_bad_record_among_many_alike_is_found(read, record):
    frame = read('{"a": 1, "b": {"c": 1}}\n' * 50 + record, "d.jsonl").frame.collect()
    (broken,) = frame["_dq_record"].drop_nulls()
    assert (broken.startswith("line 51: "), broken.endswith(record)) == (True, True)


def test_a_valid_array_tells_the_line_of_a_record_that_is_no_object(read):
    source = read('\n[{"a": "x, y"},\n\n  {"a":\n 2}, 7,\n[]]', "d.json")
    assert source.frame.collect()["_dq_record"].to_list()[2:] == [
        "line 5: not a JSON object: 7",
        "line 6: not a JSON object: []",
    ]


def test_keys_that_differ_in_case_are_one_column_unless_a_record_has_both(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"to": {"n": 1}, "x": 1, "X": 2}')
    (tmp_path / "b.jsonl").write_text('{"To": {"n": 2}, "x": 3}')
    assert values(open_source(tmp_path)) == [{"to": {"n": 1}, "x": 1, "X": 2}, {"to": {"n": 2}, "x": 3, "X": None}]


@pytest.mark.parametrize("block", [10, 1 << 24])
def test_one_line_is_one_row(read, monkeypatch, block):
    monkeypatch.setattr(records, "_BLOCK", block)
    text = '{"a":1}\r\n' * 4 + '{"a":2,\r"b":1}\n\ufeff{"a":3}\n{"b":"x\r{"a":4}\r"}\n\ufeff{"a":5,"b":"\ufeff"}\n'
    frame = read(text, "d.jsonl").frame.collect()
    assert frame.select("a", "b").rows()[4:] == [("2", "1"), ("3", None), (None, None), ("5", "\ufeff")]
    assert frame["_dq_record"].drop_nulls().to_list() == ['line 7: not valid JSON: {"b":"x\r{"a":4}\r"}']


def test_cr_ends_the_lines_of_a_file_without_lf(read):
    assert values(read(LINES.replace("\n", "\r"), "d.jsonl")) == values(read(LINES, "d.jsonl"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "shift_jis"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_file_cut_inside_a_character_has_one_broken_record(read, encoding, pack):
    frame = read(pack('{"a":"あ"}\n{"a":"あ'.encode(encoding)[:-1]), "d.jsonl", encoding=encoding).frame.collect()
    assert frame["a"].to_list() == ["あ", None]
    assert frame["_dq_record"][1].startswith('line 2: not valid JSON: {"a":"\\x')


def test_another_encoding_is_still_refused(read):
    with pytest.raises(DataAccessError, match="`encoding`"):
        read('{"a":"é"}\n'.encode("cp1252"), "d.jsonl")


def test_an_empty_key_is_written_back(engine, tmp_path):
    lines = ['{"id":1,"":"a","_c1":2}', '{"id":-1,"":"b","_c1":3}']
    (path := tmp_path / "d.jsonl").write_text("\n".join(lines))
    result = engine.open(path, [check("numeric-min", check_id="id", columns=["id"], min_value=0)])
    result.write(tmp_path / "passed.jsonl", tmp_path / "failed.jsonl")
    assert (tmp_path / "passed.jsonl").read_text().splitlines() == lines[:1]
    assert (tmp_path / "failed.jsonl").read_text().startswith(lines[1][:-1])
