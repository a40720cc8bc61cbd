"""Tables that a test changes at random, and the suite that it checks them with."""

import datetime as dt
from decimal import Decimal

import polars as pl

SCHEMA = {
    "id": pl.Int64,
    "code": pl.String,
    "customer": pl.Int64,
    "amount": pl.Decimal(12, 2),
    "fee": pl.Decimal(5, 2),
    "score": pl.Float64,
    "city": pl.String,
    "at": pl.Datetime("us", "UTC"),
    "due": pl.Date,
    "day": pl.Int64,
}
START = dt.datetime(2024, 3, 1, tzinfo=dt.UTC)


def draw_rows(random, day):
    """A day's rows. Their keys mostly rise, but some repeat those of an earlier day, and some are NULL."""

    def maybe(value):
        return None if random.random() < 0.07 else value

    def row(n):
        id = random.randrange(20 * day + 20) if random.random() < 0.1 else 20 * day + n
        return (
            None if random.random() < 0.03 else id,
            maybe(f"c{id // 2:04}"),
            maybe(random.randrange(8)),
            maybe(Decimal(random.randrange(-2_000, 20_000)) / 100),
            maybe(Decimal(random.randrange(999)) / 100),
            maybe(float("nan") if random.random() < 0.02 else random.randrange(-8, 80) / 8),
            maybe(random.choice(["Oslo", "Łódź", "lima", ""])),
            maybe(START + dt.timedelta(days=day, microseconds=random.randrange(10**11))),
            maybe(START.date() + dt.timedelta(days=day + random.randrange(2))),
            day,
        )

    return pl.DataFrame([row(n) for n in range(random.randrange(1, 14))], SCHEMA, orient="row")


def draw_checks(random):
    """By id. Two draws of a check may differ in a limit, a filter or a severity."""
    pick = random.choice

    def metric(sql, **more):
        return {"check": "metric-check", "metric": sql, "max-value": pick([5, 60, 900]), "quarantine": False, **more}

    checks = {
        "present": {"check": "null-check", "columns": [pick(["id", "city"])]},
        "positive": {"check": "numeric-min-check", "columns": ["amount"], "min-value": pick([0, 20])},
        "score": {
            "check": "numeric-max-check",
            "columns": ["score"],
            "max-value": 8,
            "where": pick(["day > 1", "true"]),
        },
        "city": {"check": "regex-match-check", "column": "city", "pattern": "^[A-Z]"},
        "not-future": {"check": "sql-check", "condition": "at < current_timestamp()"},
        "key": {"check": "unique-check", "columns": [pick(["id", "code"])], "nulls": pick(["pass", "fail"])},
        "pair": {"check": "unique-check", "columns": ["customer", pick(["due", "at"])], "where": "amount > 0"},
        "latest": {"check": "unique-check", "columns": ["id"], "keep": "last", "order-by": "at"},
        "decides": {"check": "functional-dependency-check", "determinant": "code", "dependent": pick(["city", "day"])},
        "known": {"check": "reference-check", "columns": ["customer"], "reference-dataset": "customers"},
        "foreign": {
            "check": "foreign-key-check",
            "column": "customer",
            "reference-dataset": "customers",
            "reference-column": "customer",
            "quarantine": False,
        },
        "rows-differ": {
            "check": "unique-rows-check",
            "subset-columns": pick([["id"], ["city", "code"]]),
            "quarantine": False,
        },
        "distinct": {"check": "distinct-ratio-check", "column": pick(["code", "at", "score"]), "min-ratio": 0.01},
        "filled": {"check": "completeness-ratio-check", "column": "city", "min-ratio": 0.9, "where": "customer = 1"},
        "sum": metric(pick(["sum(amount)", "sum(id)", "sum(id * 100000000000000000)"])),
        "mean": metric(pick(["avg(amount)", "avg(fee)", "avg(id)"])),
        "extreme": metric(
            pick(["max(score)", "min(score)", "length(max(city))", "unix_date(max(due)) - day(min(at))"])
        ),
        "floats": metric(pick(["sum(score)", "median(amount)"])),
        "by-city": metric(pick(["avg(amount)", "count(*)", "max(score)"]), **{"group-by": [pick(["city", "due"])]}),
        "by-day": {"check": "row-count-min-check", "min-count": 4, "group-by": ["day"]},
    }
    return {id: {"check-id": id, "severity": pick(["critical", "warning"]), **each} for id, each in checks.items()}


class ParquetFolder:
    def __init__(self, path, random):
        self.address, self._random, self._written = path, random, 0

    def _files(self):
        return sorted(self.address.rglob("*.parquet"))

    def append(self, rows):
        self._written += 1
        folder = self.address / f"day={rows['day'][0]}"
        folder.mkdir(parents=True, exist_ok=True)
        rows.drop("day").write_parquet(folder / f"part {self._written}.parquet")

    def rewrite(self):
        file = self._random.choice(self._files())
        rows = pl.read_parquet(file, hive_partitioning=False)
        rows.with_columns(pl.col("id") + 1, -pl.col("amount")).write_parquet(file)

    def delete(self):
        if len(files := self._files()) > 1:
            self._random.choice(files).unlink()

    def compact(self):
        first, *others = sorted(self._random.choice(self._files()).parent.iterdir())
        files = (pl.read_parquet(each, hive_partitioning=False) for each in (first, *others))
        pl.concat(files, how="diagonal").write_parquet(first)
        for each in others:
            each.unlink()


class DeltaFolder:
    def __init__(self, path, random):
        self.address, self._random = path, random

    def _table(self):
        from deltalake import DeltaTable

        return DeltaTable(self.address)

    def append(self, rows):
        rows.write_delta(self.address, mode="append", delta_write_options={"schema_mode": "merge"})

    def rewrite(self):
        self._table().update({"id": "id + 1"}, predicate=f"customer = {self._random.randrange(8)}")

    def delete(self):
        self._table().delete(f"day = {self._random.randrange(6)} OR id = {self._random.randrange(60)}")

    def compact(self):
        self._table().optimize.compact()


class IcebergTable:
    address = "iceberg://prod/shop.orders"

    def __init__(self, catalog, _, random):
        self._table, self._random = catalog.create_table("shop.orders", draw_rows(random, 0).to_arrow().schema), random

    def append(self, rows):
        with self._table.update_schema() as update:
            update.union_by_name(rows.to_arrow().schema)
        self._table.append(rows.to_arrow())

    def rewrite(self):
        """Two columns swap their names, which changes their values and no file."""
        for old, new in (("id", "spare"), ("customer", "id"), ("spare", "customer")):
            with self._table.update_schema() as update:
                update.rename_column(old, new)

    def delete(self):
        self._table.delete(f"id = {self._table.scan().to_arrow()['id'].drop_null()[0]}")

    def compact(self):
        self._table.overwrite(self._table.scan().to_arrow())
