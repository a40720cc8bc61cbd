"""Records that Polars' parser reads come out as those that msgspec reads."""

import json
import random

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from sparkdq.io.json import flat, records, staging

USUAL = {
    "id": ["0", "-7", "9223372036854775807"],
    "price": ["1.5", "-0.25", "10.0", "0.30000000000000004"],
    "size": ["2", "2.5"],
    "ok": ["true", "false"],
    "^.*$": ['"a"', '""', '"é😀"', '"null"', '"1.10"', '"{[,: "'],
    "": ['"2024-01-31"'],
}
ODD_VALUES = [
    *("1.10", "-0", "-0.0", "2.0", "1e5", "1E+3", "1e-7", "1e+16", "0.1234567890123456789012", "9007199254740993"),
    *("9223372036854775808", "7", "null", "true", '"7"', '"true"', '"\\u00e9"', '"\\""', '"\\ud800"', '"\\\\"'),
    *('"\x7f\u2028"', "[1]", "{}", '{"id": 1}', "[" * 40 + "]" * 40),
]
UNREADABLE_VALUES = ["NaN", "inf", "01", "1.", "1e999", "1" * 50, '"\t"', '"\x00"', '"a', "", "[" * 2000 + "]" * 2000]


def random_lines(seed):
    """Records in one style. After the first hundred, one in ten has a flaw or an oddity."""
    chance = random.Random(seed)
    space, omits_nulls = chance.choice(["", " "]), chance.random() < 0.5
    odd_values = ODD_VALUES + ([UNREADABLE_VALUES[seed // 2 % len(UNREADABLE_VALUES)]] if seed % 2 else [])
    for n in range(1200):
        values = {key: "null" if chance.random() < 0.05 else chance.choice(each) for key, each in USUAL.items()}
        pairs = [(key, value) for key, value in values.items() if value != "null" or not omits_nulls]
        oddity, place = chance.randrange(80) if n > 100 else None, chance.randrange(len(pairs))
        if oddity in (0, 1, 2, 3):
            pairs[place] = (pairs[place][0], chance.choice(odd_values))
        elif oddity == 4:
            pairs.append(chance.choice([pairs[place], ("late", "1"), ("ID", "1"), ("_dq_record", '"earlier"')]))
        elif oddity == 5:
            chance.shuffle(pairs)
        line = "{" + f",{space}".join(f'"{key}":{space}{value}' for key, value in pairs) + "}"
        yield chance.choice([line[:-1], line[3:], f" {line}", "", " ", "{}", "[1]"]) if oddity in (6, 7) else line


@pytest.mark.parametrize("seed", range(22))
def test_both_parsers_give_the_same_table(read, monkeypatch, seed):
    monkeypatch.setattr(staging, "_RUN_BYTES", 40_000)
    text = "\n".join(random_lines(seed))
    quick = read(text, "d.jsonl")
    monkeypatch.setattr(staging, "read_flat", lambda block: None)
    exact = read(text, "d.jsonl")
    assert_frame_equal(quick.frame.collect(), exact.frame.collect(), check_exact=True)
    assert (quick.description, quick.unquoted) == (exact.description, exact.unquoted)


@pytest.mark.parametrize("seed", range(0, 22, 2))
def test_polars_reads_most_of_those_records(seed):
    lines = pl.Series(random_lines(seed))
    assert 0.75 < flat.read_flat(records.Block(lines, pl.Series(range(len(lines))))).is_read.mean() < 1


def test_rows_and_lines_keep_their_order_across_blocks(read, monkeypatch):
    monkeypatch.setattr(records, "_BLOCK", 15_000)
    lines = [json.dumps({"n": n}) for n in range(5000)]
    lines[3000], lines[4000] = '{"n": 3000.0}', '{"n": 1, "n": 4000}'
    frame = read("\n".join(lines), "d.jsonl").frame.collect()
    assert frame["n"].to_list() == ["3000.0" if n == 3000 else str(n) for n in range(5000)]
    assert frame["_dq_record"].drop_nulls().to_list() == [f"line 4001: a key is repeated: {lines[4000]}"]


def test_a_first_line_that_starts_like_a_compressed_file_is_a_broken_record(read):
    frame = read('x^2\n{"a": 1}', "d.jsonl").frame.collect()
    assert frame["_dq_record"].to_list() == ["line 1: not a JSON object: x^2", None]
