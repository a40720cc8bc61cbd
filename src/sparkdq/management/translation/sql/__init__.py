"""A warehouse's SQL as the Spark SQL of a check, or as the query of a `query-check`."""

from sparkdq.management.translation.sql.dialects import DIALECTS, HasSubqueryError
from sparkdq.management.translation.sql.expressions import column_name, expression
from sparkdq.management.translation.sql.queries import query, tables_in, with_tables_renamed

__all__ = ["DIALECTS", "HasSubqueryError", "column_name", "expression", "query", "tables_in", "with_tables_renamed"]
