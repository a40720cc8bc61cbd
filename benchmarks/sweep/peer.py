"""dataframely on a table's row checks. It runs in its own environment, and prints its times and failed rows."""

import json
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import dataframely as dy
import polars as pl

from benchmarks.contenders.dataframely_schema import LineItem
from benchmarks.sweep.timing import Timer

COLUMNS = {pl.Int64: dy.Int64, pl.Float64: dy.Float64, pl.String: dy.String}


def schema_of(checks: list[dict[str, Any]], types: pl.Schema) -> type[dy.Schema]:
    rules: dict[str, dict[str, Any]] = defaultdict(lambda: {"nullable": True})
    for check in checks:
        match check:
            case {"check": "null-check", "columns": names}:
                for name in names:
                    rules[name]["nullable"] = False
            case {"check": "numeric-between-check", "columns": [name]}:
                rules[name] |= {"min": check["min-value"], "max": check["max-value"]}
            case {"check": "regex-match-check", "column": name}:
                rules[name]["regex"] = check["pattern"]
            case _:
                [(name, values)] = check["allowed-values"].items()
                rules[name]["check"] = lambda value, values=values: value.is_in(values)
    return type("Rows", (dy.Schema,), {name: COLUMNS[types[name].base_type()](**each) for name, each in rules.items()})


def main(folder: str, in_memory: bool, checks: list[dict[str, Any]], clock: str, repeats: int) -> None:
    files, timer, found = Path(folder) / "*.parquet", Timer(clock, repeats), {}
    types = pl.scan_parquet(files).collect_schema()
    schema = LineItem if "l_orderkey" in types else schema_of(checks, types)
    loaded = pl.read_parquet(files) if in_memory else None

    def count() -> None:
        _, failures = schema.filter(pl.scan_parquet(files) if loaded is None else loaded)
        failures.counts()
        found["flagged"] = len(failures)

    print(json.dumps([timer.typical(lambda: timer.once(count)), found["flagged"]]))


if __name__ == "__main__":
    main(*json.loads(sys.argv[1]))
