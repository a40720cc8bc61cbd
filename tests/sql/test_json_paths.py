from random import Random

import pytest

from tests.differential import evaluation
from tests.support.engines import Engine
from tests.support.json_texts import draw_json, is_json, with_a_slip

PATHS = ["$", "$.a", "$[0]", "$.0", "$.a.b", "$.a.a.a", "$.a[1]", "$[1].a", "$[0][0]", "$['a b']", "$.é😀", '$.x"a']
VALUE_OF_A = {
    '{"a": "x\\n\\u00e9😀"}': "x\né😀",
    '{"a": ""}': "",
    '{"a": 1.10}': "1.1",
    '{"a": 1e3}': "1000.0",
    '{"a": 12345678.5}': "1.23456785E7",
    '{"a": -0}': "0",
    '{"a": 1e999}': '"Infinity"',
    '{"a": 123456789012345678901234567890}': "123456789012345678901234567890",
    '{"a": null}': None,
    '{"a": null, "a": 2, "a": 3}': "2",
    '{"\\u0061" : true}': "true",
    '{"a": [null, {"b": 1.0, "b": "\\/\\u001f😀"}]}': '[null,{"b":1.0,"b":"/\\u001F\\uD83D\\uDE00"}]',
    '{"a": "\\ud800x"}': None,
    '{"a": 1, "b": "\\ud800"}': "1",
    '{"b": {"a": 1}}': None,
    '{"a": {"x": 1, "x": 2}, "a ": {"x": 2}}': '{"x":1,"x":2}',
    '{"a": {"$serde_json::private::RawValue": "1"}}': '{"$serde_json::private::RawValue":"1"}',
    '{"a": {"b": "x, y", "c": [1.5, 2]}}': '{"b":"x, y","c":[1.5,2]}',
    '[{"a": 1}]': None,
    '{"a": "' + "é😀" * 5000 + '"}': "é😀" * 5000,
    '{"a": "x' + "😀" * 5000 + '"}': "x" + "😀" * 5000,
    '{"a": ' + "9" * 1000 + "}": "9" * 1000,
    '{"a": 1, "b": ' + "9" * 1001 + "}": None,
    '{"a": 1, "' + "k" * 1001 + '": 2}': None,
    "{'a': 1}": None,
    '{"a": 1} x': None,
    '{"a": 1, "b": NaN}': None,
    "": None,
    None: None,
}


def frame_of(engine, texts):
    return engine.frame("id int, text string", list(enumerate(texts)))


def test_each_kind_of_value_comes_back_as_spark_writes_it(engine):
    calls = ["get_json_object(text, '$.a')", """get_json_object('{"a": [1.50]}', '$.a')"""]
    assert evaluation.ours(engine, frame_of(engine, VALUE_OF_A), calls) == [
        ("string", list(VALUE_OF_A.values())),
        ("string", ["[1.5]"] * len(VALUE_OF_A)),
    ]


def test_polars_agrees_with_plain_spark_on_drawn_json(spark_engines):
    dice, embedded, spark = Random(0), Engine(), spark_engines("ansi")
    texts = [draw_json(dice, dice.randrange(1, 4)) for _ in range(3000)]
    texts += [slipped for text in texts[:1000] if not is_json(slipped := with_a_slip(dice, text))]
    calls = [
        f'get_json_object(text, "{path}")' if "'" in path else f"get_json_object(text, '{path}')" for path in PATHS
    ]
    with spark.active():
        plain = frame_of(spark, texts).selectExpr("id", *calls).sort("id").collect()
    for column, answer in enumerate(evaluation.ours(embedded, frame_of(embedded, texts), calls), 1):
        expected = [(text, row[column] if is_json(text) else None) for text, row in zip(texts, plain, strict=True)]
        assert list(zip(texts, answer[1], strict=True)) == expected, PATHS[column - 1]


@pytest.mark.parametrize("path", ["'$.a[*]'", "'$.*'", "'$..a'", "'a'", "'$[-1]'", "'$. a'", "text"])
def test_other_paths_are_refused_by_name_on_polars(path):
    engine = Engine()
    (failure,) = evaluation.ours(engine, frame_of(engine, ["{}"]), [f"get_json_object(text, {path})"])
    assert "get_json_object" in failure
    assert "the path must be" in failure
