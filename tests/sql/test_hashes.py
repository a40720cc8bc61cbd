import hashlib
import sys

import polars as pl
import pytest

import sparkdq
from sparkdq.exceptions import RuntimeCheckConfigurationError
from tests.differential import evaluation

TEXTS = ["abc", "", "é😀\0", "x" * 1000, None]
BYTES = [b"abc", b"", b"\xff\x00\xc3", b"x" * 1000, None]
ALGORITHMS = {"md5({})": "md5", "sha2({}, 0)": "sha256"} | {
    f"sha2({{}}, {bits})": f"sha{bits}" for bits in (224, 256, 384, 512)
}


def digest(algorithm, value):
    if algorithm is None or value is None:
        return None
    return hashlib.new(algorithm, value.encode() if isinstance(value, str) else value).hexdigest()


def test_text_and_binary_hash_as_in_the_standard_library(engine):
    frame = engine.frame("id int, text string, bytes binary", list(zip(range(5), TEXTS, BYTES, strict=True)))
    inputs = {"text": TEXTS, "bytes": BYTES, "'é'": ["é"] * 5, "NULL": [None] * 5}
    expected = {
        call.format(argument): ("string", [digest(algorithm, value) for value in values])
        for call, algorithm in ALGORITHMS.items()
        for argument, values in inputs.items()
    }
    assert dict(zip(expected, evaluation.ours(engine, frame, list(expected)), strict=True)) == expected


def test_the_length_may_be_a_column_and_an_unknown_one_gives_null(engine):
    lengths = {0: "sha256", 224: "sha224", 256: "sha256", 384: "sha384", 512: "sha512", 128: None, None: None}
    frame = engine.frame("id int, text string, bits int", [(row, "a", bits) for row, bits in enumerate(lengths)])
    assert evaluation.ours(engine, frame, ["sha2(text, bits)", "sha2(text, 128)"]) == [
        ("string", [digest(algorithm, "a") for algorithm in lengths.values()]),
        ("string", [None] * len(lengths)),
    ]


def test_without_the_plugin_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "polars_hash", None)
    checks = [{"check": "sql-check", "check-id": "c", "condition": "md5(unhashed) = ''"}]
    with pytest.raises(RuntimeCheckConfigurationError, match=r"sparkdq\[hash\]"):
        sparkdq.validate(pl.DataFrame({"unhashed": ["a"]}), checks)
