from tests.differential.forms.aggregates import MODEST

_BY = (
    "{|PARTITION BY part|PARTITION BY part, boolean_1|PARTITION BY double_2|PARTITION BY string_2|PARTITION BY ints_1}"
)
_KEY = "{scalar} {ASC|DESC|ASC NULLS LAST|DESC NULLS FIRST}"
_TIED, _TOTAL = f"{_BY} ORDER BY {_KEY}", f"{_BY} ORDER BY {_KEY}, id"
_SLIDING = "ROWS BETWEEN {3 PRECEDING|1 PRECEDING|CURRENT ROW} AND {CURRENT ROW|2 FOLLOWING}"
_ROWS = (
    "ROWS BETWEEN UNBOUNDED PRECEDING AND {2 PRECEDING|1 PRECEDING|CURRENT ROW|1 FOLLOWING}",
    "ROWS BETWEEN {1 PRECEDING|CURRENT ROW|2 FOLLOWING} AND UNBOUNDED FOLLOWING",
    "ROWS BETWEEN {3 PRECEDING AND 1 PRECEDING|1 FOLLOWING AND 2 FOLLOWING}",
    _SLIDING,
)
_RANGE = "{|RANGE BETWEEN CURRENT ROW AND CURRENT ROW|RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING}"
_WINDOWS = (_BY, _TIED, f"{_TIED} {_RANGE}", *(f"{_TOTAL} {frame}" for frame in _ROWS))
_END = "{first|first_value|last|last_value}"

FORMS = {
    "top": [
        f"row_number() OVER ({_TOTAL})",
        f"{{rank|dense_rank}}() OVER ({_TIED})",
        f"{{rank|dense_rank}}() OVER ({_TIED}, {_KEY})",
        f"{{lag|lead}}({{scalar}}) OVER ({_TOTAL})",
        f"{{lag|lead}}({{array}}, {{0|2|-1|1000}}) OVER ({_TOTAL})",
        f"{{lag|lead}}({{int}}, {{1|3}}, {{int}}) OVER ({_TOTAL})",
        *(
            f"{_END}({{scalar}}{nulls} OVER ({_TOTAL} {frame})"
            for frame in (_RANGE, *_ROWS)
            for nulls in (")", "{) IGNORE NULLS|, true)}")
        ),
        *(
            f"{call} OVER ({window})"
            for window in _WINDOWS
            for call in (
                "count({*|string_1})",
                "{sum|avg}({decimal})",
                "{sum|avg}({int})",
                "{try_sum|try_avg}({wide})",
                "{min|max}({scalar})",
                "{min|max}({double})",
                "{bool_and|bool_or}({boolean})",
            )
        ),
    ]
}

ROUGH = {
    "top": [
        *(f"{{sum|avg}}({MODEST}) OVER ({window})" for window in _WINDOWS),
        f"median({{number}}) OVER ({_BY})",
        f"percentile({{number}}, {{0.25|0.9}}) OVER ({_BY})",
        *(f"{{stddev|var_pop}}({MODEST}) OVER ({window})" for window in (_BY, f"{_TOTAL} {_SLIDING}")),
    ]
}

# Plain Spark has no sum where a subtotal overflows, and leaves ties to chance.
DEPARTURES = {
    "top": [
        *(f"sum({{bigint}}) OVER ({window})" for window in (_BY, _TIED, f"{_TOTAL} {_SLIDING}")),
        f"row_number() OVER ({_TIED})",
        f"lag({{scalar}}) OVER ({_TIED})",
        f"{_END}({{scalar}}) OVER ({_BY})",
        f"{_END}({{scalar}}) {{|IGNORE NULLS}} OVER ({_TIED} {_RANGE})",
        f"sum({{int}}) OVER ({_TIED} {_SLIDING})",
    ]
}
