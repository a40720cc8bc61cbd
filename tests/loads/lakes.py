"""A target and a quarantine of one kind in the working folder, read back without sparkdq."""

from pathlib import Path

import polars as pl

import sparkdq

KINDS = ["folder", "delta", "iceberg"]
ADDRESSES = {"folder": "{}", "delta": "{}.delta", "iceberg": "iceberg://prod/shop.{}"}


def suite(low=0, tolerance=9):
    return [
        {"check": "unique-check", "check-id": "new", "columns": ["id"], "across": "passed", "tolerance": 9},
        {
            "check": "numeric-min-check",
            "check-id": "low",
            "columns": ["amount"],
            "min-value": low,
            "tolerance": tolerance,
        },
    ]


def deliver(day, amounts):
    """A day's folder, with an amount for each id."""
    (folder := Path(f"landing/day=2024-06-0{day}")).mkdir(parents=True, exist_ok=True)
    (folder / "orders.csv").write_text("id,amount\n" + "".join(f"{key},{each}\n" for key, each in amounts.items()))
    return str(folder)


class Lake:
    def __init__(self, kind, catalog):
        self.kind, self.catalog = kind, catalog
        self.outputs = {"passed": ADDRESSES[kind].format("orders"), "failed": ADDRESSES[kind].format("quarantine")}

    def load(self, data, checks=None, **options):
        return sparkdq.load(data, checks or suite(), **self.outputs | options)

    def rows(self, name):
        if self.kind == "iceberg":
            if self.catalog.table_exists(f"shop.{name}"):
                return pl.DataFrame(self.catalog.load_table(f"shop.{name}").scan().to_arrow())
        elif self.kind == "delta":
            if Path(f"{name}.delta").exists():
                return pl.read_delta(f"{name}.delta")
        elif files := sorted(Path(name).glob("*.parquet")):
            return pl.concat(map(pl.read_parquet, files), how="diagonal_relaxed")
        return pl.DataFrame({"id": []})

    @property
    def ids(self):
        """Those in the target, and those in the quarantine."""
        return tuple(sorted(map(int, self.rows(name)["id"])) for name in ("orders", "quarantine"))
