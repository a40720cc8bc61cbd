"""What in a suite does not fit today's data, for a run that goes on without it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from sparkdq.core import BaseCheck
from sparkdq.engine.privacy import private_errors
from sparkdq.exceptions import explained
from sparkdq.reports.wording import LONGEST_TEXT, counted, cut

_NAMED_CAUSES = 3


class Misfit(NamedTuple):
    check: BaseCheck | None
    """None for a setting of the suite, such as its `key`."""
    message: str
    """As `validate` would raise it."""

    @property
    def cause(self) -> str:
        """The message without the check's id and place, which is the same for checks that stop for one reason."""
        return self.message.split(f'check "{self.check.check_id}": ', 1)[-1] if self.check else self.message


class Misfits:
    """Collects the errors of a run's parts. Their messages are fit to keep: they hold no secret and no value."""

    def __init__(self, sensitive: Sequence[str], mask: Callable[[str], str]) -> None:
        self.sensitive, self.mask = sensitive, mask
        self.found: list[Misfit] = []

    @contextmanager
    def noting(self, check: BaseCheck | None = None) -> Iterator[None]:
        """An error in the block is noted, and not raised."""
        try:
            with private_errors(self.sensitive):
                yield
        except Exception as error:
            self.found.append(Misfit(check, self.mask(explained(error))))

    @property
    def summary(self) -> str | None:
        """The first few causes, each once. None if everything fits."""
        causes = list(dict.fromkeys(part for each in self.found for part in each.cause.split(" Also ")))
        named = [cut(" ".join(cause.split()), LONGEST_TEXT) for cause in causes[:_NAMED_CAUSES]]
        if len(causes) > 1:
            named = [each if each.endswith((".", "?")) else f"{each}." for each in named]
        more = f" And {counted(len(causes) - len(named), 'more cause')}." if len(causes) > len(named) else ""
        return " Also ".join(named) + more or None
