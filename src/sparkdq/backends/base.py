"""All that is asked of an engine."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, ClassVar, cast
from weakref import proxy

from sparkdq.backends.stored import Stored
from sparkdq.optimize.rewrite import Rewrite, TableInfo
from sparkdq.plan.derivation import Derivation
from sparkdq.plan.queries import Annotated, Query, WithColumn
from sparkdq.plan.relations import Relation
from sparkdq.plan.table import Catalog
from sparkdq.sql import DataType, Expr
from sparkdq.sql.schema import Schema


class Backend(ABC):
    name: str
    shares_scans: ClassVar[bool]
    """Whether a write and the queries that run with it read their input once between them."""
    rewrites: Sequence[Rewrite]
    """Those that pay on this engine, in the order in which they apply."""
    session: Any = None
    """What `io` needs to reach the engine's own storage, if it has any."""
    infer_native_type: Callable[[str | None, Expr], DataType] | None = None
    """Gives the type of SQL that we have no rule for, if the engine can run that as written."""

    def __init__(self, datasets: Mapping[str | None, Stored], time_zone: str) -> None:
        self.datasets, self.time_zone = datasets, time_zone
        self.derivations: dict[str, Derivation] = {}
        """The datasets that users' queries make of the others, by name."""

    def catalog(self, now: Expr) -> Catalog:
        schemas = {name: each.schema for name, each in self.datasets.items()}
        # Bound checks outlive their run, and must not keep its rows alive.
        return Catalog(schemas, now, self.infer_native_type, partial(Backend.derive, proxy(self)))

    def derive(self, derivation: Derivation, copy: Callable[[Stored], Stored] | None = None) -> Schema:
        """Add a query's result to the datasets. With `copy`, one that is not repeatable is replaced by that."""
        if derivation.name not in self.derivations:
            stored = self._derived(derivation)
            datasets = cast("dict[str | None, Stored]", self.datasets)
            datasets[derivation.name] = copy(stored) if copy and not stored.snapshot.is_repeatable else stored
            self.derivations[derivation.name] = derivation
        return self.datasets[derivation.name].schema

    @abstractmethod
    def _derived(self, derivation: Derivation) -> Stored:
        """Bind a user's query, and raise its mistakes. No row is read."""

    @abstractmethod
    def describe(self, dataset: str | None) -> TableInfo:
        """The facts that rewrites go by."""

    @abstractmethod
    def require_supported(self, expressions: Sequence[Expr]) -> None:
        """Raise unless these can be run with Spark's meaning."""

    def embedded_parts(self, expressions: Sequence[Expr], rows: Sequence[Relation] = ()) -> list[str]:
        """Why parts of these would run embedded, though their data is in a database."""
        return []

    @abstractmethod
    def frame(self, plan: Relation | Annotated | WithColumn) -> Any:
        """The plan as one of the engine's frames. No file is read, though a frame in memory gives one in memory."""

    @abstractmethod
    def run(self, queries: Sequence[Query]) -> list[Any]:
        """Each query's answer. This is the only method that reads data. A `Write` comes first, if there is one."""
