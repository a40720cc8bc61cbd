"""The SQL that is drawn, each text with its meaning in Python. None is NULL."""

from fractions import Fraction

from tests.oracle.values import exact, is_finite, percentile, rank


def _strict(names, function):
    """NULL if any of the columns is."""

    def value(row):
        values = [row[name] for name in names.split()]
        return None if None in values else function(*values)

    return value


def _as_int(number):
    return number if -(2**31) <= number < 2**31 else None


def _either(one, two):
    return True if one or two else None if None in (one, two) else False


CONDITIONS = {
    "flag": lambda row: row["flag"],
    "g = 1": _strict("g", lambda g: g == 1),
    "id % 3 > 0": lambda row: row["id"] % 3 > 0,
    "id < 0": lambda row: False,
    "word IS NOT NULL": lambda row: row["word"] is not None,
    "x > 0.5": _strict("x", lambda x: rank(x) > rank(0.5)),
    "n + m > 3": _strict("n m", lambda n, m: None if _as_int(n + m) is None else n + m > 3),
    "n / m < 2": _strict("n m", lambda n, m: Fraction(n, m) < 2 if m else None),
    "flag OR at < until": lambda row: _either(row["flag"], _strict("at until", lambda at, until: at < until)(row)),
}

# By the column that they are compared with.
OTHERS = {
    "n": {"m": lambda row: row["m"], "n + 1": _strict("n", lambda n: _as_int(n + 1)), "big": lambda row: row["big"]},
    "big": {"9007199254740993": lambda row: 2**53 + 1, "n": lambda row: row["n"]},
    "x": {"y": lambda row: row["y"], "price": lambda row: row["price"], "0.3": lambda row: Fraction("0.3")},
    "price": {"m": lambda row: row["m"], "price * 2": _strict("price", lambda price: price * 2)},
    "word": {"h": lambda row: row["h"]},
    "at": {"until": lambda row: row["until"]},
}

# Over a row, and its match in the dataset `other`.
MATCH_CONDITIONS = {
    "m >= other.m": lambda row, match: _strict("a b", lambda a, b: a >= b)({"a": row["m"], "b": match["m"]}),
    "other.flag": lambda row, match: match["flag"],
    "flag OR other.flag": lambda row, match: _either(row["flag"], match["flag"]),
    "other.word IS NULL": lambda row, match: match["word"] is None,
    "x <=> other.x": lambda row, match: rank(row["x"]) == rank(match["x"]),
    "flag": lambda row, match: row["flag"],
}


def _of(name, function, empty=None):
    """An aggregate skips NULLs."""

    def value(rows):
        values = [row[name] for row in rows if row[name] is not None]
        return function(values) if values else empty

    return value


def _sum(values):
    return sum(map(exact, values)) if all(map(is_finite, values)) else sum(values)


def _ratio(rows):
    above, below = _of("n", sum)(rows), _of("m", sum)(rows)
    return Fraction(above, below) if above is not None and below else None


METRICS = {
    "count(*)": len,
    "count(x)": _of("x", len, 0),
    "count(DISTINCT x)": _of("x", lambda values: len(set(map(rank, values))), 0),
    "count(DISTINCT word) + count_if(flag)": lambda rows: (
        len({row["word"] for row in rows} - {None}) + sum(row["flag"] is True for row in rows)
    ),
    "sum(n)": _of("n", sum),
    "sum(price)": _of("price", sum),
    "sum(n) / sum(m)": _ratio,
    "avg(m)": _of("m", lambda values: Fraction(sum(values), len(values))),
    "max(big)": _of("big", max),
    "max(x)": _of("x", lambda values: max(values, key=rank)),
    "min(x)": _of("x", lambda values: min(values, key=rank)),
    "percentile(m, 0.25)": _of("m", lambda values: percentile(values, Fraction(1, 4))),
}
# Their last bits depend on the order of the rows.
SUMMED_DOUBLES = {"sum(x)": _of("x", _sum), "avg(y)": _of("y", lambda values: _sum(values) / len(values))}
