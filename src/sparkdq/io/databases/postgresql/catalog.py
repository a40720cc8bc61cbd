"""What PostgreSQL's catalog and planner say of a table or a query."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

# An inheritance parent's keys do not cover its children, and a foreign table's constraints are taken on trust.
# A foreign key says nothing of the rows that a policy hides, or of those that came while its triggers were off.
CONSTRAINTS = """WITH t AS (SELECT oid, relkind IN ('r', 'p') AND (relkind = 'p' OR NOT relhassubclass) AS is_whole
FROM pg_class WHERE oid = to_regclass({table}))
SELECT 'required' AS kind, '' AS name, attnum::int AS n, attname::text AS own, '' AS target, '' AS other,
is_whole AND NOT EXISTS (SELECT FROM pg_constraint WHERE conrelid = t.oid AND contype = 'n' AND NOT convalidated)
AS holds FROM t JOIN pg_attribute ON attrelid = t.oid WHERE attnum > 0 AND attnotnull AND NOT attisdropped
UNION ALL SELECT 'key', indexrelid::text, k.n::int, coalesce(attname::text, ''), '', '', is_whole
FROM t JOIN pg_index ON indrelid = t.oid CROSS JOIN unnest(indkey::int2[]) WITH ORDINALITY k(own, n)
LEFT JOIN pg_attribute ON attrelid = indrelid AND attnum = k.own
WHERE indisunique AND indisvalid AND indpred IS NULL AND k.n <= indnkeyatts
UNION ALL SELECT 'foreign', c.oid::text, k.n::int, a.attname::text, confrelid::regclass::text, b.attname::text,
is_whole AND convalidated AND NOT r.relrowsecurity
AND (a.atttypid = b.atttypid OR ARRAY[a.atttypid, b.atttypid] <@ ARRAY[20, 21, 23]::oid[])
AND NOT EXISTS (SELECT FROM pg_collation WHERE oid IN (a.attcollation, b.attcollation) AND NOT collisdeterministic)
AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgconstraint = c.oid AND tgenabled NOT IN ('O', 'A'))
FROM t JOIN pg_constraint c ON conrelid = t.oid JOIN pg_class r ON r.oid = confrelid
CROSS JOIN unnest(conkey, confkey) WITH ORDINALITY k(own, other, n)
JOIN pg_attribute a ON a.attrelid = conrelid AND a.attnum = k.own
JOIN pg_attribute b ON b.attrelid = confrelid AND b.attnum = k.other
WHERE contype = 'f' AND has_table_privilege(confrelid, 'SELECT') AND has_schema_privilege(r.relnamespace, 'USAGE')
AND NOT EXISTS (SELECT FROM pg_constraint p WHERE p.oid = c.conparentid AND p.conrelid = c.conrelid)"""

# A snapshot does not cover TRUNCATE, a table's replacement, or a change of its partitions. The catalog's tables are
# seen as they were, and its functions answer as of now, so the two then differ for a table that was just read.
REPLACED = """SELECT relation::regclass::text AS name FROM pg_locks LEFT JOIN pg_class c ON c.oid = relation
WHERE pid = pg_backend_pid() AND locktype = 'relation' AND CASE
WHEN c.oid IS NULL THEN has_table_privilege(relation, 'SELECT') AND pg_get_indexdef(relation) IS NULL
WHEN relkind IN ('r', 'm') THEN relfilenode NOT IN (0, pg_relation_filenode(c.oid))
WHEN relkind = 'p' THEN ARRAY(SELECT inhrelid FROM pg_inherits WHERE inhparent = c.oid ORDER BY 1)
<> ARRAY(SELECT relid::oid FROM pg_partition_tree(c.oid) WHERE level = 1 ORDER BY 1) END"""

# A partition or a child is checked as part of its parent. An extension's tables are not the user's.
TABLES = """SELECT nspname::text AS schema, relname::text AS name, relkind IN ('v', 'f') AS is_view,
CASE WHEN pg_table_is_visible(c.oid) THEN 1 ELSE 2 END AS parts, '' AS database
FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
WHERE relkind IN ('r', 'p', 'm', 'v', 'f') AND nspname !~ '^pg_' AND nspname <> 'information_schema'
AND NOT EXISTS (SELECT FROM pg_inherits WHERE inhrelid = c.oid)
AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')"""

ALLOWED = """SELECT coalesce(string_agg(quote_ident(attname), ', '), '*') AS names FROM pg_attribute
WHERE attrelid = to_regclass({table}) AND attnum > 0 AND NOT attisdropped
AND has_column_privilege(attrelid, attnum, 'SELECT')"""

VOLATILE = """SELECT proname::text AS name FROM pg_proc
WHERE provolatile = 'v' AND proname = ANY(CAST({names} AS name[])) ORDER BY 1"""

_VARYING_STEPS = {
    "Limit": "LIMIT",
    "Sample Scan": "TABLESAMPLE",
    "WindowAgg": "a window",
    "Foreign Scan": "a foreign table",
}
_BY_ORDER = re.compile(r"\b(\w+_agg|xmlagg|any_value|mode)\(")


def nodes(plan: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    yield plan
    for each in plan.get("Plans", ()):
        yield from nodes(each)


def varying_part(plan: Mapping[str, Any]) -> str | None:
    """A part of a plan that may give other rows each time, even in one snapshot. Volatile functions are not sought."""
    for node in nodes(plan):
        if step := _VARYING_STEPS.get(node["Node Type"]):
            return step
        if node["Node Type"] == "Unique" and any(_has_unsorted_column(node, each) for each in node["Plans"]):
            return "DISTINCT ON"
        if by_order := _BY_ORDER.search(" ".join(node.get("Output", ()))):
            return by_order[1]
    return None


def _has_unsorted_column(unique: Mapping[str, Any], below: Mapping[str, Any]) -> bool:
    return len(below.get("Sort Key", ())) < len(unique.get("Output", ()))


def functions_in(plan: Mapping[str, Any]) -> list[str]:
    """Every word that may be a function's name."""
    texts = (str(value) for node in nodes(plan) for key, value in node.items() if key != "Plans")
    return sorted({quoted or plain for text in texts for quoted, plain in re.findall(r'"([^"]+)"\(|(\w+)\(', text)})
