"""SQL that a naive translation gets wrong, with the answers of Spark 4 in ANSI mode."""

import json
from pathlib import Path

import pytest

from sparkdq.exceptions import UnsupportedExpressionError
from sparkdq.sql.syntax import literals
from sparkdq.sql.syntax.tokens import tokenize
from tests.differential import evaluation

LINES = (Path(__file__).parents[1] / "cases" / "expressions.jsonl").read_text(encoding="utf-8").splitlines()
CASES = [json.loads(line) for line in LINES]
UNSUPPORTED = (UnsupportedExpressionError.__name__, "TypeMismatchError")

# These arguments are part of a rule rather than data: a pattern, a unit, a field's name, a scale.
_RULE_ARGUMENTS = {
    **dict.fromkeys(["round", "bround", "split", "trunc", "to_date", "to_timestamp", "try_to_timestamp"], (1,)),
    "unix_timestamp": (1,),
    "regexp_replace": (1, 2),
    "date_trunc": (0,),
    "named_struct": (0,),
    "decimal": (0, 1),
}


def with_data_in_columns(sql, columns):
    """The same expression, with each literal that is data replaced by a column, which is added to `columns`."""
    tokens = [token for token in tokenize(sql) if token.kind != "space"]
    words, calls = [], []
    for token in tokens:
        before = words[-1].lower() if words else ""
        if token.key == "(":
            calls.append([before, 0])
        elif token.key == ")":
            calls.pop()
        elif token.key == ",":
            calls[-1][1] += 1
        is_rule = before in ("like", "ilike", "rlike", "escape", "interval") or (
            calls and calls[-1][1] in _RULE_ARGUMENTS.get(calls[-1][0], ())
        )
        if token.kind not in ("number", "string") or is_rule:
            words.append(token.text)
            continue
        if token.kind == "number":
            constant = literals.number((words.pop() if before == "-" else "") + token.text)
            type, value = str(constant.type), constant.value
        elif before in ("date", "timestamp"):
            type, value = words.pop().lower(), token.value + "Z" * (before == "timestamp")
        else:
            type, value = "string", token.value
        words.append(f"data_{len(columns)}")
        columns.append((f"{words[-1]} {type}", value))
    return " ".join(words)


def answers(engine, moved):
    columns = [("id int", 0)]
    texts = [with_data_in_columns(case["sql"], columns) if moved else case["sql"] for case in CASES]
    frame = engine.frame(", ".join(ddl for ddl, _ in columns), [[value for _, value in columns]])
    typed = evaluation.ours(engine, frame, texts, only_ours=False)
    shown = evaluation.ours(engine, frame, [f"CAST(({text}) AS STRING)" for text in texts], only_ours=False)
    return [
        value if isinstance(value, evaluation.Failure) else (type[0], value[1][0])
        for type, value in zip(typed, shown, strict=True)
    ]


@pytest.mark.parametrize("moved", [False, True], ids=["on literals", "on columns"])
def test_no_case_gets_another_answer_and_nine_in_ten_run_embedded(engine, moved):
    found = dict(zip((case["sql"] for case in CASES), answers(engine, moved), strict=True))
    refused = [sql for sql, answer in found.items() if isinstance(answer, str) and answer.startswith(UNSUPPORTED)]
    expected = {case["sql"]: (case["type"], case["value"]) for case in CASES if case["sql"] not in refused}
    assert {sql: found[sql] for sql in expected if found[sql] != expected[sql]} == {}
    print(f"{len(expected)} of {len(CASES)} ran; refused: {refused}")
    assert len(refused) <= (0 if engine.name == "spark" else 0.1 * len(CASES))
