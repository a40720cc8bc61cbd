"""Tell a data catalogue of a run, in OpenLineage's events. It needs the `lineage` extra."""

from __future__ import annotations

from importlib.util import find_spec
from typing import Any

from sparkdq.exceptions import DataAccessError, needs_extra
from sparkdq.reports import Report
from sparkdq.reports.project import ProjectReport

__all__ = ["emit", "events", "require_destination"]


def events(report: Report | ProjectReport) -> list[dict[str, Any]]:
    """A run as OpenLineage events. They hold names and counts, and no value of the data.

    Args:
        report: The report of a suite's run, or of a project's.

    Returns:
        Plain values for JSON: a `START` for each table, then its `COMPLETE` or `FAIL`. A project's own pair
        encloses those of its tables. Each call gives new run ids.

    Raises:
        DataAccessError: If the extra is not installed.

    Example:
        start, end = openlineage.events(sparkdq.validate("orders.parquet", "checks.yml").report())
    """
    _require_extra()
    from openlineage.client.serde import Serde

    from sparkdq.integrations.openlineage.runs import run_events

    return [Serde.to_dict(event) for event in run_events(report)]


def emit(report: Report | ProjectReport, destination: str) -> list[str]:
    """Send a run's events. It gives up at once on a server that is down, and after ten seconds on a silent one.

    Args:
        report: The report of a suite's run, or of a project's.
        destination: An `http://` or `https://` URL, a `.jsonl` file to append to, or `default` for what the
            OpenLineage client is configured with.

    Returns:
        Sentences that say what could not be sent, and why. Empty if all was sent.

    Raises:
        DataAccessError: If the extra is not installed. Never for a delivery.

    Example:
        for problem in openlineage.emit(report, "http://localhost:5000"):
            print(problem)
    """
    _require_extra()
    from sparkdq.integrations.openlineage.delivery import deliver
    from sparkdq.integrations.openlineage.runs import run_events

    return deliver(run_events(report), destination)


def require_destination(destination: str) -> None:
    """Refuse a destination that cannot work, before a run is made. It sends and writes nothing.

    Args:
        destination: As for `emit`.

    Raises:
        DataAccessError: If the extra is not installed, the destination is of no known kind, the file holds something
            other than events, or it is `default` and the client's configuration is missing or wrong.

    Example:
        openlineage.require_destination("lineage.jsonl")
    """
    _require_extra()
    from sparkdq.integrations.openlineage.destinations import client_for

    client_for(destination).close(timeout=1)


def _require_extra() -> None:
    if find_spec("openlineage") is None:
        raise DataAccessError(needs_extra("OpenLineage", "lineage"))
