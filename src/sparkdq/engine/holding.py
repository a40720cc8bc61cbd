"""Say which of a quarantine's held rows a load takes the place of."""

from __future__ import annotations

from collections.abc import Collection
from typing import Literal, TypeAlias

from sparkdq.exceptions import DataAccessError
from sparkdq.io.outputs.loads import Load

HeldRows: TypeAlias = Literal["replace", "keep"]
"""What becomes of the rows that were held for other content at the input's address."""


def superseded(marks: Collection[str], load: Load, choice: HeldRows | None) -> set[str]:
    """Those of a quarantine's values of `_dq_held` whose rows this load brings again, or has fixed."""
    own = {mark for mark in marks if mark.endswith(load.id)}
    others = {mark for mark in marks if load.address and mark.startswith(load.address)} - own
    if others and choice is None:
        raise DataAccessError(
            "it has the failed rows of a delivery that was held back at this address, and the input has changed "
            "since. Give --held replace if this is that delivery, fixed, or --held keep if it is another one. In "
            'Python and in a project, the key is "held"'
        )
    return own | others if choice == "replace" else own
