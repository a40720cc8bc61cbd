"""Hand-written SQL for the 20 row checks. Each query gives the number of rows, and then each check's failures."""

import re

from benchmarks.violations import VIOLATIONS

_INSTRUCTIONS = "'COLLECT COD', 'DELIVER IN PERSON', 'NONE', 'TAKE BACK RETURN'"
# The pattern is tried only on values that are not known to match it.
_QUICK = VIOLATIONS | {
    "instruction-format": f"l_shipinstruct NOT IN ({_INSTRUCTIONS}) AND {VIOLATIONS['instruction-format']}"
}
_ROWS = "(SELECT count(*) FROM lineitem)"


def _counts(violations: dict[str, str]) -> str:
    return ", ".join(f"count(*) FILTER (WHERE {violation})" for violation in violations.values())


PLAIN = f"SELECT count(*), {_counts(VIOLATIONS)} FROM lineitem"
AMONG_FAILING_ROWS = f"SELECT {_ROWS}, {_counts(_QUICK)} FROM lineitem WHERE ({') OR ('.join(_QUICK.values())})"

# PostgreSQL hashes a list of nine, compares text more quickly as "C", and need not count every character.
_ON_POSTGRES = {name: re.sub(r"(l_\w+)(?= (NOT )?IN \()", r'\1 COLLATE "C"', each) for name, each in _QUICK.items()}
_ON_POSTGRES["ship-mode"] = _ON_POSTGRES["ship-mode"].replace("'AIR'", "'AIR', 'AIR', 'AIR'")
_ON_POSTGRES["instruction-format"] = _ON_POSTGRES["instruction-format"].replace("'NONE'", ", ".join(["'NONE'"] * 6))
_ON_POSTGRES["comment-length"] = (
    """octet_length(l_comment) > 44 AND length(l_comment) > 44 OR l_comment COLLATE "C" NOT LIKE '__________%'"""
)
_MASK = " + ".join(f"CASE WHEN {each} THEN {1 << n} ELSE 0 END" for n, each in enumerate(_ON_POSTGRES.values()))
_SUMS = ", ".join(f"sum(n * (mask >> {n} & 1))" for n in range(len(VIOLATIONS)))
BY_FLAGS = f"SELECT sum(n), {_SUMS} FROM (SELECT {_MASK} AS mask, count(*) AS n FROM lineitem GROUP BY 1) AS groups"

# DuckDB pushes each filter into its scan, which skips whatever its statistics clear.
A_SCAN_FOR_EACH = f"SELECT {_ROWS}, " + ", ".join(
    f"(SELECT count(*) FROM lineitem WHERE {violation})" for violation in _QUICK.values()
)
