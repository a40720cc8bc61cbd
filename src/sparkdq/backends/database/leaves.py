"""Where rows pass between a database and the embedded engine. To the rest of a plan, each is a scan."""

from __future__ import annotations

from dataclasses import dataclass

from sparkdq.backends.database.connection import Database
from sparkdq.plan.relations import Relation, Scan
from sparkdq.sql import DataType


@dataclass(frozen=True, kw_only=True)
class Fetch(Scan):
    """Rows that a database computes, for embedded steps. Only the columns that those read are fetched."""

    database: Database
    rows: Relation


@dataclass(frozen=True, kw_only=True)
class Send(Scan):
    """Rows that are computed embedded, and go into a statement as constants."""

    rows: Relation
    columns: tuple[tuple[str, DataType], ...]
