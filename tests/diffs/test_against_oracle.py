"""A diff of drawn, hostile frames against the same diff in plain Python."""

import datetime as dt
import math
import random
from collections import Counter
from decimal import Decimal
from itertools import zip_longest

import polars as pl
import pytest

import sparkdq
from tests.support.engines import Engine, check

VALUES = {
    "k": [None, *range(12)],
    "code": [None, "", "a", "A", "a "],
    "ratio": [None, 0.0, -0.0, 1.0, 1.25, 2.5, math.nan, math.inf, -math.inf],
    "price": [None, *map(Decimal, ["0.00", "1.10", "1.35", "1.36", "-1.10", "99999999.99"])],
    "text": [None, "", " ", "null", "é", "e\u0301", "x'y"],
    "day": [None, dt.date(1, 1, 1), dt.date(2024, 2, 29), dt.date(9999, 12, 31)],
    "tags": [None, [], [None], [1], [1, 2], [2, 1]],
    "point": [None, {"x": None, "y": None}, {"x": 1.0, "y": "a"}, {"x": math.nan, "y": "a"}, {"x": 1.0, "y": None}],
}
KEY = ["k", "code"]
OLD = {"k": "int", "code": "string", "ratio": "double", "price": "decimal(10,2)", "text": "string", "day": "date"}
OLD |= {"tags": "array<int>", "point": "struct<x: double, y: string>"}
NEW = OLD | {"k": "bigint", "price": "decimal(14,4)"}


def drawn(seed, names):
    """Odd seeds repeat keys, and every third has a tolerance."""
    dice = random.Random(seed)

    def row():
        return {name: dice.choice(VALUES[name]) for name in names}

    def altered(one):
        return one | {name: dice.choice(VALUES[name]) for name in names[2:] if dice.random() < 0.15}

    old = [row() for _ in range(dice.choice([0, 1, 30, 60, 60]))]
    new = [*(altered(each) for each in old if dice.random() < 0.9), *(row() for _ in range(dice.randrange(6)))]
    dice.shuffle(new)
    sides = [list({key_of(each): each for each in side}.values()) if seed % 2 == 0 else side for side in (old, new)]
    return *sides, Decimal("0.25") if seed % 3 == 0 else 0


def key_of(row):
    return tuple(row[name] for name in KEY)


def written(value):
    """As Spark casts it to text."""
    if isinstance(value, list):
        return f"[{', '.join(map(written, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(map(written, value.values()))}}}"
    return "null" if value is None else "NaN" if value != value else str(value)


def rank(value):
    """NULL is last, after NaN, and nested values go by their text."""
    if value is None or value != value:
        return (1 + (value is None), 0)
    return 0, written(value) if isinstance(value, list | dict) else value


def is_same(one, two, within):
    is_number = all(isinstance(each, float | Decimal) and math.isfinite(each) for each in (one, two))
    return abs(one - two) <= within if is_number else rank(one) == rank(two)


def differences(old, new, names, within):
    """For each pair of rows that differs: its key, the new row, and its findings."""
    for key in {*map(key_of, old), *map(key_of, new)}:
        sides = (
            sorted((row for row in side if key_of(row) == key), key=lambda row: [rank(row[name]) for name in names])
            for side in (old, new)
        )
        for one, two in zip_longest(*sides):
            if one is None or two is None:
                yield key, two, [("extra" if one is None else "missing", None)]
            elif changed := [("changed", name) for name in names if not is_same(one[name], two[name], within)]:
                yield key, two, changed


def frame(engine, types, names, rows):
    return engine.frame(", ".join(f"{name} {types[name]}" for name in names), [list(row.values()) for row in rows])


def agrees(engine, seed, folder):
    names = [name for name in VALUES if name != "point" or engine.name != "postgresql"]
    old, new, within = drawn(seed, names)
    expected = list(differences(old, new, names[2:], within))
    cells = Counter((*key, *finding) for key, _, findings in expected for finding in findings)
    rows = Counter(findings[0][0] for *_, findings in expected)
    frames, path = (frame(engine, OLD, names, old), frame(engine, NEW, names, new)), folder / f"{seed}.parquet"

    found = sparkdq.diff(*frames, KEY, within=within, samples=1000, output=path, optimize=seed % 4 < 2)

    assert (found.old_rows, found.new_rows, found.equal) == (len(old), len(new), not expected)
    assert (found.missing, found.extra, found.changed) == (rows["missing"], rows["extra"], rows["changed"])
    assert found.columns == Counter(column for *_, column in cells.elements() if column)
    assert {(*each.key.values(), each.change, each.column) for each in found.examples} == set(cells)
    saved = pl.read_parquet(path / "*.parquet" if path.is_dir() else path)
    assert Counter(saved.drop("old", "new").rows()) == cells
    sizes = {
        (side, *key): n for side, own in (("old", old), ("new", new)) for key, n in Counter(map(key_of, own)).items()
    }
    repeats = {key: size for key, size in sizes.items() if size > 1}
    assert {(each.side, *each.key.values()): each.rows for each in found.repeats} == repeats
    assert Counter(found.repeated_keys) == Counter(side for side, *_ in repeats)

    same = check("reconcile", reference_dataset="old", key=KEY, within=within, marks="differing")
    result = engine.validate(frames[1], [same], references={"old": frames[0]})
    at_fault = Counter(key for key, row, _ in expected if row)
    assert Counter(map(key_of, engine.rows(result.fail_df().select(*KEY)))) == at_fault
    assert (result.passed, result.summary().failed_records) == (bool(new) and not expected, at_fault.total())


@pytest.mark.parametrize("seed", range(2, 26))
def test_polars_agrees_with_the_oracle(seed, tmp_path):
    agrees(Engine(), seed, tmp_path)


@pytest.mark.costly
def test_every_engine_agrees_with_the_oracle(engine, tmp_path):
    for seed in [33] if engine.name == "spark" else range(30, 36):
        agrees(engine, seed, tmp_path)
