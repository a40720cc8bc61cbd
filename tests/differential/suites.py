"""Draw checks, with their options, for the columns of a hostile frame."""

import datetime as dt
from decimal import Decimal

import sparkdq.checks  # noqa: F401
from sparkdq.core.registry import REGISTRY
from tests.differential.expressions import FORMS, draw
from tests.differential.forms import UNIONS
from tests.differential.frames import POOLS, columns_of

_NUMBERS = [-(2**63), -2.5, -1, 0, 0.1, 0.5, 1, Decimal("1.005"), 2.5, 100, 2**31, 2**53, 2**53 + 1, 1e21, float("inf")]
_TIMES = [
    *("1970-01-01", dt.date(2018, 11, 4), "2024-01-05 10:00:00", "2024-02-29T23:59:59.999999", "2024-03-10 02:30:00"),
    *(
        "2024-03-31 02:30:00",
        dt.datetime(2024, 6, 1, 12, tzinfo=dt.UTC),
        "2024-10-27 02:30:00",
        "2024-11-03T01:30:00-05:00",
    ),
]
_PATTERNS = ["^a", r"^\d+$", r"\w\s", "^.$", "[^a-z]", "c$", r"^\p{L}+$", "é|B", r"\.", r"^\$\{"]
_NUMERIC = [*UNIONS["number"], "string"]
_TEMPORAL = [*UNIONS["time"], "string"]
_TEXTUAL = ["string", "string", "int", "double", "decimal", "date", "timestamp", "boolean"]
_COMPARABLE = [_NUMERIC, _TEMPORAL, ["boolean"], ["duration"]]


class Dice:
    """The parts that parameters are made of."""

    def __init__(self, random):
        self.random, self.pick = random, random.choice

    def flip(self):
        return self.random.random() < 0.5

    def column(self, words=tuple(POOLS)):
        return self.pick(columns_of(self.pick(words)))

    def columns(self, words=tuple(POOLS)):
        return list(dict.fromkeys(self.column(words) for _ in range(self.pick([1, 1, 2, 3]))))

    def sql(self, *words):
        forms = [form for form in FORMS if form.word in words and form.kind != "ROUGH"]
        return draw(self.random, self.pick(forms), 0).text if forms and self.flip() else self.column(words)

    def bounds(self, name, values, low="min_value", high="max_value"):
        least, greatest = (values[index] for index in sorted(self.random.sample(range(len(values)), 2)))
        if "between" in name:
            return {low: least, high: greatest, "inclusive": [self.flip(), self.flip()]}
        return {low if "min" in name else high: self.pick(values), "inclusive": self.flip()}

    def lists(self):
        def values(word):
            listed = self.random.sample(POOLS[word][1], 2) + [None] * self.flip()
            return listed + self.random.sample(_NUMBERS, 2) if word in _NUMERIC and self.flip() else listed

        return {self.column([word]): values(word) for word in self.random.sample(UNIONS["scalar"], self.pick([1, 2]))}

    def comparison(self):
        words = self.pick(_COMPARABLE)
        return {"column": self.column(words), "limit": self.sql(*words), "inclusive": self.flip()}

    def key_pair(self):
        words = self.pick([*_COMPARABLE, ["ints"], ["struct"], ["map"], ["binary"]])
        return self.column(words), self.column(words)


def _bounded(kind, words, values):
    names = (f"{kind}-{side}" for side in ("min", "max", "between"))
    return dict.fromkeys(names, lambda dice, name: {"columns": dice.columns(words), **dice.bounds(name, values)})


def _foreign_key(dice, name):
    column, other = dice.key_pair()
    return {"column": column, "reference_dataset": "other", "reference_column": other}


DRAWS = {
    **dict.fromkeys(
        ["null", "not-null", "exactly-one-not-null", "columns-are-complete"],
        lambda dice, _: {"columns": dice.columns()},
    ),
    **_bounded("numeric", _NUMERIC, _NUMBERS),
    **_bounded("date", _TEMPORAL, _TIMES),
    **_bounded("timestamp", _TEMPORAL, _TIMES),
    **dict.fromkeys(
        ["string-min-length", "string-max-length", "string-length-between"],
        lambda dice, name: {
            "column": dice.column(_TEXTUAL),
            **dice.bounds(name, [1, 2, 3, 10], "min_length", "max_length"),
        },
    ),
    "regex-match": lambda dice, _: {
        "column": dice.column(_TEXTUAL),
        "pattern": dice.pick(_PATTERNS),
        "ignore_case": dice.flip(),
    },
    "is-contained-in": lambda dice, _: {"allowed_values": dice.lists(), "fail_when": dice.pick(["any", "all"])},
    "is-not-contained-in": lambda dice, _: {"forbidden_values": dice.lists(), "fail_when": dice.pick(["any", "all"])},
    **dict.fromkeys(["column-greater-than", "column-less-than"], lambda dice, _: dice.comparison()),
    "row-count-min": lambda dice, _: {"min_count": dice.pick([1, 30])},
    "row-count-max": lambda dice, _: {"max_count": dice.pick([1, 30])},
    "row-count-exact": lambda dice, _: {"expected_count": dice.pick([0, 1, 60])},
    "row-count-between": lambda dice, _: {"min_count": 1, "max_count": 30},
    **dict.fromkeys(
        ["completeness-ratio", "distinct-ratio", "unique-ratio"],
        lambda dice, _: {"column": dice.column(), "min_ratio": dice.pick([0, 0.2, 0.9, 1])},
    ),
    "unique-rows": lambda dice, _: {"subset_columns": dice.columns()},
    "freshness": lambda dice, _: {
        "column": dice.column(_TEMPORAL),
        "interval": dice.pick([1, 24, 100]),
        "period": dice.pick(["year", "month", "day", "hour"]),
    },
    "foreign-key": _foreign_key,
    "column-presence": lambda dice, _: {"required_columns": [dice.column(), dice.pick(["id", "gone"])]},
    "schema": lambda dice, _: {"expected_schema": {dice.column(): dice.pick(["int", "array"])}, "strict": False},
}


def draw_suite(random, names):
    dice, suite = Dice(random), []
    for index, name in enumerate(names):
        fields = REGISTRY[f"{name}-check"].model_fields
        entry = {"check": f"{name}-check", "check_id": f"c{index}", **DRAWS[name](dice, name)}
        # Were most checks critical, every row would fail and the split would prove nothing.
        entry["severity"] = "critical" if random.random() < 0.05 else "warning"
        if "nulls" in fields and dice.flip():
            entry["nulls"] = dice.pick(["pass", "fail"])
        if random.random() < 0.3:
            entry["where"] = dice.sql("boolean")
        suite.append(entry)
    return suite
