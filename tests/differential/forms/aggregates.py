_FILTER = " FILTER (WHERE {boolean})"
# Groups of no value, of one and of a few, in which one NaN or one overflow does not decide everything.
_FEW = " FILTER (WHERE id {< 0|< 3|< 9|< 20|> 143})"
_ORDERED = "{scalar}", "{binary}", "{duration}", "{tinyint}"
# What doubles of very different sizes add up to depends on their order, on Spark too.
MODEST = "CASE WHEN NOT abs({double_1}) BETWEEN 1e3 AND 1.79e308 THEN {double_1} END"
_SPREAD = "{stddev|std|stddev_samp|stddev_pop|variance|var_samp|var_pop}"

FORMS = {
    "aggregate": [
        call + rows
        for rows in ("", _FILTER, _FEW)
        for call in (
            "count({*|1|NULL})",
            "count({scalar}, {array})",
            "count(DISTINCT {scalar})",
            "count(DISTINCT {array})",
            "count(DISTINCT {boolean}, {scalar})",
            "count_if({boolean})",
            "{sum|try_sum}({tinyint})",
            "sum({int})",
            "sum({decimal})",
            "{avg|mean|try_avg}({decimal})",
            "avg(CAST({decimal} AS decimal({15,2|30,5|38,10})))",
            "avg({int})",
            *(f"{{min|max}}({value})" for value in _ORDERED),
            "{min|max}({double})",
            "{bool_and|every|bool_or|any|some}({boolean})",
            "percentile({number}, {0|1})",
        )
    ]
    + ["try_sum({wide})", "try_avg({wide})", "try_sum({wide})" + _FEW, "try_avg({wide})" + _FEW]
}

ROUGH = {
    "aggregate": [
        call + rows
        for rows in ("", _FEW)
        for call in (
            "median({number})",
            "percentile({double}, {0.1|0.25|0.9})",
            "percentile({exact}, {0.01|0.3|0.5D|0.99})",
            f"{{sum|avg}}({MODEST})",
            f"{_SPREAD}({MODEST})",
            f"{_SPREAD}({{int}})",
            f"{_SPREAD}({{decimal}})",
            f"{_SPREAD}({{0.1D|part}})",
        )
    ]
    + ["corr({tinyint_1}, {int_1})", f"corr(id, {MODEST})"]
}

# Plain Spark has no sum where a subtotal overflows, and raises on the correlation with a constant.
DEPARTURES = {"aggregate": ["sum({bigint})", "sum({bigint})" + _FEW, "corr({int}, {part|0.1D})"]}
