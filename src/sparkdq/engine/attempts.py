"""A run that always ends in a report: one that could not be made is recorded and reported as such."""

from __future__ import annotations

import datetime as dt
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import Any, Unpack

from sparkdq.engine.batch import RunOptions, validate
from sparkdq.exceptions import SparkDQError
from sparkdq.management import CheckSet
from sparkdq.reports import Report

Opener = Callable[[], AbstractContextManager[Mapping[str, Any]]]
"""Opens a run's inputs. It gives keywords for `validate`: `data`, and maybe `references`, `spark` and others."""


def attempt(
    checks: CheckSet,
    opened: Opener,
    *,
    samples: int = 0,
    outputs: Mapping[str, Any] | None = None,
    mask: Callable[[str], str] = str,
    **options: Unpack[RunOptions],
) -> Report:
    """Open the inputs, check them, save the rows, and record the run.

    `outputs` are keywords for `write`. `mask` takes secrets out of errors and addresses before they are kept.
    """
    try:
        with opened() as keywords, validate(checks=checks, **{**options, **keywords}) as result:
            if outputs:
                result.write(**outputs)
            report: Report = result.report(samples)
            return report
    except SparkDQError as error:
        return Report.of_error(checks.settings.name, mask(str(error)), dt.datetime.now(dt.UTC))
