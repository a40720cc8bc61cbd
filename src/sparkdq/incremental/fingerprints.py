"""Names for files, expressions and relations that are the same in every process, and change when their meaning may."""

from __future__ import annotations

import dataclasses
import datetime as dt
import os
import re
from collections import Counter
from collections.abc import Callable, Mapping
from decimal import Decimal
from enum import Enum
from hashlib import blake2b

from sparkdq.incremental.lineage import ACROSS_ROWS, UnmergeableError
from sparkdq.plan.relations import Aggregate, Extend, Scan, Select
from sparkdq.sql import Expr
from sparkdq.sql.expression import walk

_PLAIN = (type(None), bool, int, float, str, bytes, Decimal, dt.date, dt.time, dt.timedelta, Enum)
_SERIAL = re.compile(r"^_dq_\d+")
_OPAQUE = frozenset({"foreign", "native", "current_timestamp"})


def number_for(text: str) -> int:
    """A hash of 64 bits."""
    return int.from_bytes(blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest())


def file_ids(versions: Mapping[str, str], mask: Callable[[str], str]) -> dict[str, int]:
    """A number for each file, which changes with it. Files that only a sensitive value tells apart get new ones."""
    masked = mask("\n".join(versions)).split("\n")  # One call is far quicker than one for each.
    names = masked if len(masked) == len(versions) else map(mask, versions)
    ids = [number_for(f"{name} {version}") for name, version in zip(names, versions.values(), strict=True)]
    counts = Counter(ids)
    return dict(zip(versions, (id if counts[id] == 1 else int.from_bytes(os.urandom(8)) for id in ids), strict=True))


def fingerprint(subject: object, dataset: Callable[[str], str], column: Callable[[str], str]) -> str:
    """`dataset` identifies a reference's rows, and `column` gives the user's name of a column that has an alias."""
    nodes: dict[Expr, str] = {}
    serials: dict[str, int] = {}

    def name(text: str) -> str:
        # The planner numbers its columns in the order in which this process made them.
        return column(_SERIAL.sub(lambda found: f"_dq_{serials.setdefault(found[0], len(serials))}", text))

    def of_node(node: Expr) -> str:
        if node.op in _OPAQUE:
            raise UnmergeableError("Spark runs it as written")
        if node.op == "subquery":
            raise UnmergeableError(ACROSS_ROWS)
        value = repr(name(node.value)) if node.op == "column" else of(node.value)
        return _digest(f"{node.op} {node.type!r} {value} {[nodes[arg] for arg in node.args]}")

    def of(part: object) -> str:
        match part:
            case Expr():
                for node in walk([part], stop_at=nodes.__contains__):
                    if node not in nodes:
                        nodes[node] = of_node(node)
                return nodes[part]
            case Scan(str(reference)):
                return f"Scan({dataset(reference)})"
            case Extend() | Select():
                return f"{type(part).__name__}({of(part.input)}, {[(name(n), of(each)) for n, each in part.columns]})"
            case Aggregate():
                lists = [[(name(n), of(each)) for n, each in pairs] for pairs in (part.keys, part.measures)]
                return f"Aggregate({of(part.input)}, {lists})"
            case tuple() | list():
                return repr([of(each) for each in part])
        if dataclasses.is_dataclass(part):
            return f"{type(part).__name__}{[of(getattr(part, each.name)) for each in dataclasses.fields(part)]}"
        if not isinstance(part, _PLAIN):
            raise UnmergeableError("it runs code of its own")
        return repr(part)

    return _digest(of(subject))


def _digest(text: str) -> str:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=12).hexdigest()
