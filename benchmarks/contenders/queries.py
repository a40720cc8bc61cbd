"""Hand-written SQL for the 20 row checks. Each query gives the number of rows, and then each check's failures."""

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
KNOWN_MATCHES_FIRST = f"SELECT count(*), {_counts(_QUICK)} FROM lineitem"
AMONG_FAILING_ROWS = f"SELECT {_ROWS}, {_counts(_QUICK)} FROM lineitem WHERE ({') OR ('.join(_QUICK.values())})"
# DuckDB pushes each filter into its scan, which skips whatever its statistics clear.
A_SCAN_FOR_EACH = f"SELECT {_ROWS}, " + ", ".join(
    f"(SELECT count(*) FROM lineitem WHERE {violation})" for violation in _QUICK.values()
)
