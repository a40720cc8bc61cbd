"""A run that always ends in a report: one that could not be made is recorded and reported as such."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import Any, Unpack, cast

from sparkdq.engine.batch import RunOptions
from sparkdq.engine.failures import failed_run
from sparkdq.engine.partial import PartialChecks
from sparkdq.exceptions import is_interrupt
from sparkdq.management import CheckSet
from sparkdq.reports import Report

Opener = Callable[[], AbstractContextManager[Mapping[str, Any]]]
"""Opens a run's inputs. It gives keywords for `validate`: `data`, and maybe `references`, `spark` and others.

A reference that it could not open is given as the `SparkDQError` that says why, which is never changed or raised.
"""


def attempt(
    checks: CheckSet,
    opened: Opener,
    *,
    samples: int = 0,
    outputs: Mapping[str, Any] | None = None,
    publish: bool = False,
    saves: bool = True,
    mask: Callable[[str], str] = str,
    **options: Unpack[RunOptions],
) -> Report:
    """Open the inputs, check them, save the rows, and record the run. Only an interrupt is raised.

    A check that does not fit the data gets the status `error`, the others still run, and no rows are saved.
    If the rows cannot be saved, the report has that error beside its checks.

    Args:
        checks: The suite.
        opened: Opens the inputs. Its keywords take the place of `options`.
        samples: How many failing rows or groups the report shows of each check.
        outputs: Keywords for `write`.
        publish: Whether to publish the branch that is checked, if the gate is open.
        saves: False only lets checks read the target among `outputs`, as the reference `passed`.
        mask: Takes secrets out of errors and of the data's address, before they are recorded or returned.
        options: As for `validate`. Give `now` and `time_zone` here, so that they hold if nothing can be opened.
    """
    try:
        checks = CheckSet.of(checks, options.get("variables"), options.get("tags", ()))
        with opened() as keywords:
            given = {**options, **keywords}
            data, spark, options = given.pop("data"), given.pop("spark", None), cast("RunOptions", given)
            with PartialChecks(checks, spark, options, mask)._into(outputs).validate(data) as result:
                # A run that is recorded and then fails must replace its own record.
                options = options | {"now": result.timestamp}
                if outputs and saves and result._is_whole:
                    report: Report = result._write_and_report(outputs, samples)
                else:
                    report = result.report(samples)
                return result._publish_and_report(report, samples) if publish else report
    except BaseException as error:  # A panic in Polars is not an Exception.
        if is_interrupt(error):
            raise
        return failed_run(error, checks, options, mask)
