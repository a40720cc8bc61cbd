"""All that is asked of an engine."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

from sparkdq.backends.stored import Stored
from sparkdq.optimize.rewrite import Rewrite, TableInfo
from sparkdq.plan.queries import Annotated, Query, WithColumn
from sparkdq.plan.relations import Relation
from sparkdq.plan.table import Catalog
from sparkdq.sql import DataType, Expr


class Backend(ABC):
    name: ClassVar[str]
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

    def catalog(self, now: Expr) -> Catalog:
        return Catalog({name: each.schema for name, each in self.datasets.items()}, now, self.infer_native_type)

    @abstractmethod
    def describe(self, dataset: str | None) -> TableInfo:
        """The facts that rewrites go by."""

    @abstractmethod
    def require_supported(self, expressions: Sequence[Expr]) -> None:
        """Raise unless these can be run with Spark's meaning."""

    @abstractmethod
    def frame(self, plan: Relation | Annotated | WithColumn) -> Any:
        """The plan as one of the engine's frames. No file is read, though a frame in memory gives one in memory."""

    @abstractmethod
    def run(self, queries: Sequence[Query]) -> list[Any]:
        """Each query's answer. This is the only method that reads data. A `Write` comes first, if there is one."""
