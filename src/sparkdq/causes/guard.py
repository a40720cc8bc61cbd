"""An error in the search costs only the causes."""

from __future__ import annotations

import logging
from collections.abc import Callable
from typing import TypeVar

from sparkdq.backends.database.connection import RetypedError
from sparkdq.exceptions import is_interrupt

_LOG = logging.getLogger("sparkdq")
_Found = TypeVar("_Found")


def guarded(search: Callable[[], _Found | None], otherwise: Callable[[], _Found]) -> _Found:
    """What `search` gives, or `otherwise` if it gives None or raises.

    The search reads columns that nothing else does. A role may be denied those, or a view may raise on them, and
    neither is a reason to have no report.
    """
    problem = None
    try:
        if (found := search()) is not None:
            return found
    except Exception as error:
        if isinstance(error, RetypedError) or is_interrupt(error):
            raise
        problem = type(error).__name__  # Its text may quote the data.
    found = otherwise()  # If this raises too, the search was not at fault.
    if problem:
        _LOG.warning(
            "No causes are named: their search, which reads unchecked columns too, failed (%s). "
            "`causes: false` in a suite turns it off, and --no-causes in a diff.",
            problem,
        )
    return found
