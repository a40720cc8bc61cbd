_COMPARE = "{=|!=|<|<=|>|>=|<=>}"
_SAME = ("boolean", "int", "bigint", "decimal", "double", "string", "date", "timestamp", "ntz")

FORMS = {
    "boolean": [
        "({boolean} AND {boolean})",
        "({boolean} OR {boolean})",
        "(NOT {boolean})",
        "({scalar} IS {NULL|NOT NULL})",
        "(isnull({scalar}) OR isnotnull({array}))",
        "({boolean} IS {TRUE|FALSE|NOT TRUE})",
        "isnan({number})",
        "equal_null({int}, {bigint})",
        f"({{number}} {_COMPARE} {{number}})",
        f"({{time}} {_COMPARE} {{time}})",
        "({time} {=|!=|<|<=|>|>=} {string})",
        *(f"({{{word}}} {_COMPARE} {{{word}}})" for word in ("boolean", "string", "binary", "duration")),
        "({number} BETWEEN {number} AND {number})",
        "({number} {IN|NOT IN} (1, 2, 0, {NULL|2.5|0.1D|100}))",
        "({int} IN ({int}, {bigint}, 7))",
        "({string} IN ('a', 'é', '', {string}))",
        "({date} IN ('2024-01-05', DATE '2024-02-29'))",
    ],
}
for _word in _SAME:
    _value = f"{{{_word}}}"
    FORMS.setdefault(_word, []).extend(
        [
            f"{{coalesce|nvl|ifnull|nullif|greatest|least}}({_value}, {_value})",
            f"if({{boolean}}, {_value}, {_value})",
            f"nvl2({{scalar}}, {_value}, NULL)",
            f"CASE WHEN {{boolean}} THEN {_value} WHEN {{boolean}} THEN {_value} END",
        ]
    )
FORMS["double"] += ["coalesce({number}, {double})", "nanvl({double}, {double})"]

# Spark reads text that meets an integer as an integer; we read fractions too, and every digit.
DEPARTURES = {"boolean": [f"({{string}} {_COMPARE} {{number}})", f"({{number}} {_COMPARE} {{string}})"]}
