"""What each slice varies, and the ratios that it is judged by."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise

from benchmarks.sweep import tables
from benchmarks.sweep.interfaces import FEATURES, Case
from benchmarks.sweep.suites import LINEITEM, check, mixed


@dataclass(frozen=True)
class Slice:
    cases: Mapping[str, Callable[[], Case]]
    """Functions, so that only the tables of the chosen slices are made."""
    ratios: Sequence[tuple[str, str, float | None]] = ()
    """One case over another, and the most that it should be."""
    features: Sequence[str] = field(default_factory=lambda: FEATURES)
    has_peer: bool = True


def _with_mixed(count: int) -> Case:
    return Case(replace(tables.lineitem(), suites=replace(LINEITEM, rows=mixed(count))))


def _all_checked(columns: int) -> Case:
    table = tables.wide(columns)
    rows = [check("null", name, columns=[name]) for name in tables.scan(table.data).collect_schema()]
    return Case(replace(table, suites=replace(LINEITEM, rows=rows)))


def _with_keys(one_in: int | None) -> Case:
    table = tables.dirty(1, one_in) if one_in else tables.lineitem(1)
    rows = [*LINEITEM.rows, *LINEITEM.keys, *LINEITEM.references]
    return Case(replace(table, suites=replace(LINEITEM, rows=rows)))


def _of(table: Callable[..., tables.Table], *arguments: float) -> Callable[[], Case]:
    return lambda: Case(table(*arguments))


def slices(scales: Sequence[float]) -> dict[str, Slice]:
    sizes = {f"{6e6 * scale:,.0f}": scale for scale in sorted(scales)}
    base = _of(tables.lineitem)
    return {
        "rows": Slice(
            {"1,000": _of(tables.first, 1000), **{name: _of(tables.lineitem, scale) for name, scale in sizes.items()}},
            [(more, fewer, 1.2 * sizes[more] / sizes[fewer]) for fewer, more in pairwise(sizes)],
        ),
        "checks": Slice(
            {f"{count:,}": partial(_with_mixed, count) for count in (20, 200, 1000)},
            [("1,000", "200", 6)],
            features=["plan", "count", "report", "write"],
            has_peer=False,
        ),
        "columns": Slice(
            {str(count): _of(tables.wide, count) for count in (16, 100, 500)}, [("500", "100", 6)], has_peer=False
        ),
        "checked-columns": Slice(
            {str(count): partial(_all_checked, count) for count in (100, 500)},
            [("500", "100", 6)],
            features=["plan", "count", "write"],
            has_peer=False,
        ),
        "failures": Slice({"few": base, "half": _of(tables.dirty)}, [("half", "few", None)]),
        "guilty-keys": Slice(
            {name: partial(_with_keys, one_in) for name, one_in in (("none", None), ("few", 10_007), ("half", 2))},
            [("few", "none", None), ("half", "none", None)],
            features=["count", "report", "write"],
            has_peer=False,
        ),
        "source": Slice(
            {"Parquet": base, "CSV": _of(tables.as_csv), "memory": lambda: Case(tables.lineitem(), in_memory=True)},
            [("CSV", "Parquet", None), ("memory", "Parquet", None)],
        ),
        "real": Slice({"flights": _of(tables.flights), "diamonds": _of(tables.diamonds)}),
    }
