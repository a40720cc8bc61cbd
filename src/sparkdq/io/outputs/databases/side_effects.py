"""What would make a write to a table of PostgreSQL do more, or less, than save the rows."""

from __future__ import annotations

from sparkdq.exceptions import DataAccessError
from sparkdq.io.outputs.databases.writer import TableName, Writer

TREE = """WITH RECURSIVE tree(id) AS
(SELECT to_regclass({table})::oid UNION SELECT inhrelid FROM pg_inherits JOIN tree ON inhparent = id)"""
"""A table, and its partitions and children at any depth."""

# Bit 4 of a trigger's type is INSERT, and bit 8 is DELETE. Keys are enforced by triggers too.
_TRIGGERS = """SELECT tgname::text, id::regclass::text FROM tree JOIN pg_trigger ON tgrelid = id
WHERE tgenabled <> 'D' AND (tgtype & 4 > 0 OR {deletes} AND tgtype & 8 > 0)
AND NOT EXISTS (SELECT FROM pg_constraint c WHERE c.oid = tgconstraint AND contype <> 't')"""
_RULES = """SELECT rulename::text, id::regclass::text FROM tree JOIN pg_rewrite ON ev_class = id
WHERE ev_enabled <> 'D' AND (ev_type = '3' OR {deletes} AND ev_type = '4')"""
_FOREIGN = "SELECT id::regclass::text FROM tree JOIN pg_class c ON c.oid = id WHERE relkind = 'f'"
_CHILDREN = """SELECT inhrelid::regclass::text FROM tree JOIN pg_inherits ON inhparent = id
JOIN pg_class c ON c.oid = id WHERE relkind = 'r'"""
_CASCADES = """SELECT conrelid::regclass::text FROM tree JOIN pg_constraint ON confrelid = id
WHERE contype = 'f' AND confdeltype IN ('c', 'n', 'd') AND conrelid NOT IN (TABLE tree)"""

_ADVICE = "Write to a plain table"
_OF_ANY_WRITE = {
    _TRIGGERS: "the trigger {} on {} may change these rows or others",
    _RULES: "the rule {} on {} may change these rows or others",
    _FOREIGN: "a part of it, {}, is a foreign table",
}
_OF_DELETING = {
    _CHILDREN: "deleting its rows would empty {}, which inherits from it",
    _CASCADES: "deleting its rows would change {}, by the ON DELETE of a foreign key",
}


def refuse_side_effects(writer: Writer, name: TableName, deletes: bool) -> None:
    for query, problem in (_OF_ANY_WRITE | (_OF_DELETING if deletes else {})).items():
        sql = f"{TREE} {query} LIMIT 1".format(table=writer.dialect.text(name.sql), deletes=deletes)
        for names in writer.rows(sql):
            raise DataAccessError(f"{problem.format(*names)}. {_ADVICE}")
