"""`sparkdq.load`: check a delivery against its target, and append it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Unpack

from sparkdq.engine.batch import Path, PreparedChecks, RunOptions
from sparkdq.io.outputs import Saved
from sparkdq.management.check_set import Checks, CheckSet
from sparkdq.reports import Report

if TYPE_CHECKING:
    from pyspark.sql import SparkSession


@dataclass(frozen=True)
class Loaded:
    """How a load ended. It is true if the gate is open."""

    report: Report
    saved: Mapping[str, Saved]
    """What each output received, under "passed" and "failed"."""

    def __bool__(self) -> bool:
        return self.report.passed


def load(
    data: Any,
    checks: Checks,
    *,
    passed: Path | None = None,
    failed: Path | None = None,
    format: str | None = None,
    only_if_open: bool = False,
    overwrite_partitions: bool = False,
    held: Literal["replace", "keep"] | None = None,
    load_id: str | None = None,
    samples: int = 5,
    spark: SparkSession | None = None,
    **options: Unpack[RunOptions],
) -> Loaded:
    """Check data and append its rows, each input once. Checks may name the target as the reference `passed`.

    Args:
        data: As for `validate`.
        checks: As for `validate`.
        passed: The target. The reference `passed` has its rows as they stood before this load.
        failed: The quarantine.
        format: That of the outputs, if their names do not tell.
        only_if_open: Whether to hold the passed rows back while the gate is closed.
        overwrite_partitions: Whether to replace the partitions that the data has, in both outputs.
        held: "replace" if the data is a fix of the delivery that was held back at its address, and "keep" if not.
        load_id: What the outputs know this input by. By default its address and content.
        samples: How many failing rows the report shows of each check.
        spark: A session on which to run paths.
        options: As for `validate`.

    Raises:
        SparkDQError: As `validate` and `write` do. If another load lands while this one is checked against `passed`,
            nothing is saved, and the error says to run again.

    Example:
        loaded = sparkdq.load("landing/day=2024-06-01", "orders.yml", passed="lake.delta", failed="quarantine")
    """
    outputs: dict[str, Any] = {
        "passed": passed,
        "failed": failed,
        "format": format,
        "append": True,
        "only_if_open": only_if_open,
        "overwrite_partitions": overwrite_partitions,
        "held": held,
        "load_id": load_id,
    }
    suite = CheckSet.of(checks, options.get("variables"), options.get("tags", ()))
    with PreparedChecks(suite, spark, options)._into(outputs).validate(data) as result:
        saved = result.write(**outputs)
        return Loaded(result.report(samples), saved)
