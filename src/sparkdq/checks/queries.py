"""A whole query as a check."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from pydantic import Field, model_validator

from sparkdq.core import AggregateCheck, Assessment, BaseCheck, Expr, RowCheck, Table, sql
from sparkdq.core.config import Model
from sparkdq.core.fields import Name, OneOrMore, Tolerance
from sparkdq.core.options import read_share
from sparkdq.exceptions import InvalidCheckConfigurationError, RuntimeCheckConfigurationError
from sparkdq.plan.derivation import DATA, Derivation
from sparkdq.plan.passes import subquery
from sparkdq.plan.query_sources import as_queried, source_for
from sparkdq.plan.relations import Relation
from sparkdq.plan.staging import Lookup, group, narrow
from sparkdq.sql import logic
from sparkdq.sql.expression import FALSE, TRUE
from sparkdq.sql.functions.aggregates import ROW_COUNT, count_if
from sparkdq.sql.functions.keys import matching_keys
from sparkdq.sql.whole_queries import WholeQuery

FILL = "_dq_fill_query"
"""On a check whose query has variables: what fills them in, given `on_spark`. Engines differ in their quotes."""
_UNMATCHED = ".unmatched"


class Failures(NamedTuple):
    table: Table
    """What is kept of the query's rows: their keys, or else their number."""
    ours: Sequence[Expr]
    theirs: Sequence[Expr]
    """The key on the data's rows and on the query's, in forms that can be compared."""
    unreadable: Expr
    """True on the data's rows that have a stray in a column that the query reads."""
    strays: Sequence[Expr]
    """The number of such rows in each reference that may have some."""

    @property
    def has_row(self) -> Expr:
        """True on the data's rows whose key is a failure's."""
        return _is_among(self.ours, self.table.rows, self.theirs)

    def assessed(self, passed: Expr, metrics: dict[str, Expr], unreadable: Expr = FALSE) -> Assessment:
        if self.strays:
            total = self.strays[0]
            for count in self.strays[1:]:
                total = sql(":total + :count", total=total, count=count)
            metrics = metrics | {"unreadable_reference_rows": total}
            passed = sql(":passed AND :total = 0", passed=passed, total=total)
        return Assessment(passed, metrics, unreadable, harmless=frozenset(metrics))


def _is_among(values: Sequence[Expr], rows: Relation, keys: Sequence[Expr]) -> Expr:
    return logic.is_true(Lookup(*group(rows, keys), nulls_match=True).of(TRUE, values))


class Querying(Model):
    """The parameters and the binding that the forms of `query-check` share."""

    query: Name = Field(description="One SELECT, in the engine's own SQL. `data` is the data under test.")
    key: OneOrMore = Field(default=[], description="Columns of both the query and the data, by which rows are marked.")

    def text(self, *, on_spark: bool) -> WholeQuery:
        fill = vars(self).get(FILL)
        return WholeQuery(fill(on_spark=on_spark) if fill else self.query, on_spark=on_spark)

    def failures(self, table: Table, check_id: str, key: Sequence[str]) -> Failures:
        query, values = self.text(on_spark=table.is_on_spark), [table.column(name) for name in key]
        table.raise_if_missing()
        names = [name for name in table.reference_names if query.names(name)]
        if len({DATA, *map(str.lower, names)}) <= len(names):
            raise RuntimeCheckConfigurationError(
                f'in a query, "{DATA}" is the data under test and letter case does not count, so rename a reference.'
            )
        data, unreadable = source_for(query, DATA, table)
        references = {name: source_for(query, name, table.reference(name)) for name in names}
        sources = (data, *(source for source, _ in references.values()))
        found = table.derived(Derivation(check_id, query.text, sources, tuple(key), table.reference_names))
        ours, theirs = [], []
        for value, other in zip(map(as_queried, values), found.schema.columns.values(), strict=False):
            pairs = [matching_keys(value, other)]
            if value.type != other.type:  # A key that fits no value of the other type becomes NULL, but is no NULL key.
                pairs.append((logic.is_null(value), logic.is_null(other)))
            ours += [one for one, _ in pairs]
            theirs += [two for _, two in pairs]
        strays = [
            subquery(table.reference(name).rows, count_if(is_stray))
            for name, (_, is_stray) in references.items()
            if is_stray is not FALSE
        ]
        return Failures(found, ours, theirs, logic.any_of([unreadable, table.unreadable(values)]), strays)

    @property
    def _one_line(self) -> str:
        return " ".join(self.query.split())


class QueryCheck(Querying, AggregateCheck, name="query-check"):
    """A query's rows are the failures. It may join the data, which is `data`, with references by their names.

    With `key`, it is a row check that fails the data's rows that have those keys. It takes `tolerance` either way.
    See [queries](rules.md#queries).

    Metrics: `failures` (the query's rows).
    """

    tolerance: Tolerance = Field(default=0, description="How many failures leave the gate open: a count, or a share.")
    group_by: OneOrMore = Field(default=[], description="Refused. Put `GROUP BY` in the query.")
    example = {
        "query": "SELECT data.id FROM data JOIN products USING (sku) WHERE data.price < products.floor_price",
        "key": ["id"],
    }

    @model_validator(mode="after")
    def _is_not_grouped(self) -> Self:
        if self.group_by:
            raise InvalidCheckConfigurationError('it takes no "group-by". Put GROUP BY in the query.')
        return self

    @property
    def expectation(self) -> str:
        most = f"at most {self.tolerance} of the rows" if self.tolerance else "no rows"
        return f"{most} from {self._one_line}"

    def assess(self, table: Table) -> Assessment:
        failures = self.failures(table, self.check_id, ())
        count = subquery(failures.table.rows, sql("max(:count)", count=failures.table.column("failures")))
        if isinstance(self.tolerance, int):
            passed = sql(":count <= :most", count=count, most=self.tolerance)
        else:
            top, bottom = (read_share(self.tolerance) or 0).as_integer_ratio()
            exact = "CAST(:count AS decimal(19,0)) * :bottom <= CAST(count(*) AS decimal(19,0)) * :top"
            passed = sql(exact, count=count, top=top, bottom=bottom)
        return failures.assessed(passed, {"failures": count}, failures.unreadable)

    def parts(self) -> list[BaseCheck]:
        """What a run has in its place. With a key, a second check finds the failures that mark no row."""
        if not self.key:
            return [self]
        own: dict[str, Any] = {name: value for name, value in vars(self).items() if name in QueryCheck.model_fields}
        rows = QueryRowCheck.model_construct(**own)
        own |= {"check_id": self.check_id + _UNMATCHED, "quarantine": False}
        rest = UnmatchedQueryCheck.model_construct(**own)
        for part in (rows, rest):
            vars(part).update({name: value for name, value in vars(self).items() if name not in own})
        return [rows, rest]


class QueryRowCheck(Querying, RowCheck):
    @property
    def expectation(self) -> str:
        return f"{', '.join(self.key)} not in {self._one_line}"

    def fails(self, table: Table) -> Expr:
        failures = self.failures(table, self.check_id, self.key)
        return logic.any_of([failures.has_row, failures.unreadable])


class UnmatchedQueryCheck(Querying, AggregateCheck):
    @property
    def expectation(self) -> str:
        return f"each of the query's rows has the {', '.join(self.key)} of a row of the data"

    def assess(self, table: Table) -> Assessment:
        failures = self.failures(table, self.check_id.removesuffix(_UNMATCHED), self.key)
        # Only the marked rows are grouped, as they are few.
        is_matched = _is_among(failures.theirs, narrow(table.rows, failures.has_row), failures.ours)
        count = subquery(narrow(failures.table.rows, logic.negate(is_matched)), ROW_COUNT)
        return failures.assessed(sql(":count = 0", count=count), {"unmatched_failures": count})
