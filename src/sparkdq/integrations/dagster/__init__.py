"""A suite as Dagster's asset checks. It needs the `dagster` extra."""

from importlib.util import find_spec

from sparkdq.exceptions import needs_extra

if find_spec("dagster") is None:
    raise ImportError(needs_extra("sparkdq.integrations.dagster", "dagster"))

from sparkdq.integrations.dagster.definition import asset_checks
from sparkdq.integrations.dagster.names import check_name

__all__ = ["asset_checks", "check_name"]
