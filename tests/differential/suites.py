"""Draw checks, with their options, for the columns of a hostile frame."""

import datetime as dt
import math
from decimal import Decimal
from functools import partial
from random import Random

import sparkdq.checks  # noqa: F401
from sparkdq.core.registry import REGISTRY
from tests.differential.expressions import FORMS, draw
from tests.differential.forms import UNIONS
from tests.differential.forms.aggregates import MODEST
from tests.differential.frames import POOLS, columns_of, draw_frame
from tests.oracle.formats import ACCEPTS
from tests.support.idle import draw_busy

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
_ORDERED = [*UNIONS["scalar"], "tinyint", "binary", "duration"]
_DURATIONS = ["1 second", "90 minutes", "24 hours", "1 day", "1 week", "1 month", "100 years"]
_TYPE_NAMES = ["boolean", "tinyint", "int", "bigint", "float", "double", "decimal(5,2)", "date", "timestamp"]
# By the word for the type that they lead to.
_PATHS = {
    "int": ["ints_1[*]", "structs_2[*].n"],
    "double": ["doubles_1[*]"],
    "string": ["strings_2[*]", "structs_1[*].s"],
}
_METRICS = [
    *("count(*)", "count({array})", "count(DISTINCT {scalar})", "count_if({boolean})", "min({number})"),
    *("max({number})", "sum({int})", "sum({decimal})", "avg({decimal})", "sum({int}) / sum({tinyint})"),
]
# The last bits of these depend on the order of the rows. They are compared roughly, with bounds that none is near.
ROUNDED_METRICS = [
    *(f"{function}({MODEST.format(double_1='double_1')})" for function in ("sum", "avg", "stddev")),
    *("percentile(int_1, 0.9)", "variance(decimal_1)"),
]
_IRRATIONAL = [-math.pi, math.pi / 10, math.pi, math.pi * 100]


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

    def value(self, words=tuple(POOLS)):
        """A column, or the elements of an array."""
        word = self.pick(words)
        return self.pick(_PATHS[word]) if word in _PATHS and self.flip() else self.column([word])

    def values(self, words=tuple(POOLS)):
        return list(dict.fromkeys(self.value(words) for _ in range(self.pick([1, 1, 2, 3]))))

    def groups(self):
        return self.pick([["part"], ["part", "boolean_1"], self.columns()])

    def partitions(self):
        return {"partition_by": self.groups()} if self.flip() else {}

    def metric(self):
        if self.random.random() < 0.3:
            return self.pick(ROUNDED_METRICS)
        return self.pick(_METRICS).format_map(
            {word: self.column(UNIONS.get(word, [word])) for word in [*POOLS, *UNIONS]}
        )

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

        return {self.value([word]): values(word) for word in self.random.sample(UNIONS["scalar"], self.pick([1, 2]))}

    def comparison(self):
        words = self.pick(_COMPARABLE)
        return {"column": self.column(words), "limit": self.sql(*words), "inclusive": self.flip()}

    def key_pair(self):
        words = self.pick([*_COMPARABLE, ["ints"], ["struct"], ["map"], ["binary"]])
        return self.column(words), self.column(words)


def _bounded(kind, words, values):
    names = (f"{kind}-{side}" for side in ("min", "max", "between"))
    return dict.fromkeys(names, lambda dice, name: {"columns": dice.values(words), **dice.bounds(name, values)})


def _foreign_key(dice, name):
    column, other = dice.key_pair()
    return {"column": column, "reference_dataset": "other", "reference_column": other}


def _match(dice, name):
    column, other = dice.key_pair()
    entry = {"columns": [column], "reference_dataset": "other", "reference_columns": [other]}
    if name == "lookup":
        words = dice.pick(_COMPARABLE)
        entry["condition"] = f"{dice.column(words)} {dice.pick(['<', '>=', '<=>'])} other.{dice.column(words)}"
    return entry


def _column_equal(dice, name):
    words = dice.pick(_COMPARABLE)
    within = dice.pick([0, 0.1, 1, 2**53]) if words is _NUMERIC else 0
    return {"column": dice.column(words), "other": dice.sql(*words), "within": within}


def _type(dice, name):
    if dice.random.random() < 0.2:
        pattern = dice.pick(["yyyy-MM-dd", "dd/MM/yyyy", "yyyy-MM-dd HH:mm:ss", "MMM d, yyyy"])
        return {"columns": dice.values(["string"]), "type": dice.pick(["date", "timestamp"]), "format": pattern}
    type = dice.pick(_TYPE_NAMES)
    return {"columns": dice.values(_TEMPORAL if type in ("date", "timestamp") else _NUMERIC), "type": type}


def _unique(dice, name):
    kept = {"keep": dice.pick(["first", "last"]), "order_by": dice.columns(_ORDERED)}
    return {"columns": dice.columns(), **(kept if dice.flip() else {}), **({"across": "other"} if dice.flip() else {})}


def _no_gaps(dice, name):
    words, steps = dice.pick([(_NUMERIC, [1, 2, 0.1, 2**53]), (_TEMPORAL, _DURATIONS)])
    return {"column": dice.column(words), "step": dice.pick(steps), **dice.partitions()}


def _no_overlap(dice, name):
    words = dice.pick([UNIONS["number"], UNIONS["time"]])
    return {"start": dice.column(words), "end": dice.column(words), **dice.partitions()}


def _metric(dice, name):
    if dice.random.random() < 0.2:
        return {"metric": f"max({dice.column(UNIONS['time'])})", **dice.bounds("min", _TIMES)}
    metric = dice.metric()
    return {"metric": metric, **dice.bounds("between", _IRRATIONAL if metric in ROUNDED_METRICS else _NUMBERS)}


def _metric_match(dice, name):
    metric = dice.metric()
    within = math.pi if metric in ROUNDED_METRICS else dice.pick([0, 2.5, "50%"])
    return {"metric": metric, "reference_dataset": "other", "within": within}


def _set(dice, name):
    lists, ignore_case = dice.lists(), dice.flip()
    if ignore_case:
        lists[dice.value(["string"])] = [text.swapcase() for text in dice.random.sample(POOLS["string"][1], 5)]
    key = "forbidden_values" if "not" in name else "allowed_values"
    return {key: lists, "fail_when": dice.pick(["any", "all"]), "ignore_case": ignore_case}


def _values_present(dice, name):
    column, values = dice.lists().popitem()
    return {"column": column, "values": values}


DRAWS = {
    **dict.fromkeys(["null", "not-null"], lambda dice, _: {"columns": dice.values()}),
    **dict.fromkeys(
        ["exactly-one-not-null", "at-least-one-not-null", "columns-are-complete"],
        lambda dice, _: {"columns": dice.columns()},
    ),
    **_bounded("numeric", _NUMERIC, _NUMBERS),
    **_bounded("date", _TEMPORAL, _TIMES),
    **_bounded("timestamp", _TEMPORAL, _TIMES),
    **dict.fromkeys(
        ["string-min-length", "string-max-length", "string-length-between"],
        lambda dice, name: {
            "column": dice.value(_TEXTUAL),
            **dice.bounds(name, [1, 2, 3, 10], "min_length", "max_length"),
        },
    ),
    **dict.fromkeys(
        ["regex-match", "regex-not-match"],
        lambda dice, _: {"column": dice.value(_TEXTUAL), "pattern": dice.pick(_PATTERNS), "ignore_case": dice.flip()},
    ),
    **dict.fromkeys(["is-contained-in", "is-not-contained-in"], _set),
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
    "duplicate-count": lambda dice, _: {
        "columns": dice.columns(),
        "max_value": dice.pick([0, 2, 10]),
        "percent": dice.flip(),
        "outside": dice.flip(),
    },
    "freshness": lambda dice, _: {
        "column": dice.column(_TEMPORAL),
        "interval": dice.pick([1, 24, 100]),
        "period": dice.pick(["year", "month", "day", "hour"]),
    },
    "foreign-key": _foreign_key,
    "column-presence": lambda dice, _: {"required_columns": [dice.column(), dice.pick(["id", "gone"])]},
    "column-type": lambda dice, _: {"column": dice.column(), "kinds": ["integer", dice.pick(["string", "date"])]},
    "columns": lambda dice, _: {
        **dice.pick([{"exactly": dice.columns()}, {"same_as": "other"}]),
        "ordered": dice.flip(),
        "forbidden": dice.pick(["gone", "map*"]),
    },
    "schema": lambda dice, _: {"expected_schema": {dice.column(): dice.pick(["int", "array"])}, "strict": False},
    "sql": lambda dice, _: {"condition": dice.sql("boolean")},
    "not-blank": lambda dice, _: {"columns": dice.values(_TEXTUAL)},
    "type": _type,
    "format": lambda dice, _: {"columns": dice.values(["string", "bigint"]), "format": dice.pick(list(ACCEPTS))},
    "finite": lambda dice, _: {"columns": dice.values(_NUMERIC)},
    "column-equal": _column_equal,
    "not-in-future": lambda dice, _: {"columns": dice.values(_TEMPORAL), "grace": dice.pick(_DURATIONS)},
    "max-age": lambda dice, _: {"columns": dice.values(_TEMPORAL), "age": dice.pick(_DURATIONS)},
    "unique": _unique,
    "reference": _match,
    "lookup": _match,
    "monotonic": lambda dice, _: {
        "column": dice.column(_ORDERED),
        "order_by": dice.columns(_ORDERED),
        "direction": dice.pick(["increasing", "decreasing"]),
        "strict": dice.flip(),
        **dice.partitions(),
    },
    "no-gaps": _no_gaps,
    "no-overlap": _no_overlap,
    "outlier": lambda dice, _: {
        "column": dice.column(_NUMERIC),
        "method": dice.pick(["iqr", "zscore", "mad"]),
        "threshold": dice.pick([0.5, 1, 3]),
        **dice.partitions(),
    },
    "functional-dependency": lambda dice, _: {"determinant": dice.columns(), "dependent": dice.columns()},
    "metric": _metric,
    "metric-match": _metric_match,
    "drift": lambda dice, _: {
        "reference_dataset": "other",
        **dice.pick(
            [
                {"column": dice.column([*_NUMERIC, *_TEMPORAL, "string"]), "method": dice.pick(["psi", "js"])},
                {"column": dice.column(["double", "bigint", "date"]), "method": "ks"},
            ]
        ),
    },
    "values-present": _values_present,
    "reconcile": lambda dice, _: {
        "reference_dataset": "other",
        "key": dice.pick([["id"], dice.columns()]),
        "columns": dice.columns(),
        "within": dice.pick([0, 1]),
    },
}


def draw_suite(random, names, grouped):
    """`grouped` is the chance that an aggregate check has `group-by`."""
    dice, empty = Dice(random), draw_frame(Random(0), 0)

    def draw_entry(index, name):
        fields = REGISTRY[f"{name}-check"].model_fields
        entry = {"check": f"{name}-check", "check_id": f"c{index}", **DRAWS[name](dice, name)}
        # Were most checks critical, every row would fail and the split would prove nothing.
        entry["severity"] = "critical" if random.random() < 0.05 else "warning"
        if "nulls" in fields and dice.flip():
            entry["nulls"] = dice.pick(["pass", "fail"])
        if "group_by" in fields and random.random() < grouped:
            entry["group_by"] = dice.groups()
        if random.random() < 0.3:
            entry["where"] = dice.sql("boolean")
        if entry.keys() & {"reference_dataset", "across"} and dice.flip():
            entry["reference_where"] = dice.sql("boolean")
        if random.random() < 0.1:
            entry["quarantine"] = False
        return entry

    return [draw_busy(partial(draw_entry, *each), empty, {"other": empty}) for each in enumerate(names)]
