"""Fill `${env:NAME}` in an address, and take the values back out of anything that is shown."""

from __future__ import annotations

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import quote

from sparkdq.exceptions import InvalidCheckConfigurationError
from sparkdq.io.databases.addresses import database_file
from sparkdq.io.urls import shown
from sparkdq.locations import Location
from sparkdq.management.sql_variables import VARIABLE

ENVIRONMENT_VARIABLE = re.compile(r"\$\{env:([^{}]*)\}")


def fill_environment(address: str) -> str:
    """The address with each variable's value. One that stands for a URL's user or password is escaped."""

    if other := VARIABLE.search(ENVIRONMENT_VARIABLE.sub("", address)):
        raise InvalidCheckConfigurationError(f"an address takes ${{env:NAME}} or {other[0]}, and not both.")

    def value(mark: re.Match[str]) -> str:
        # A file that a secret is mounted from often ends in a line break.
        if not (text := os.environ.get(mark[1], "").rstrip("\r\n")):
            raise InvalidCheckConfigurationError(f'the environment variable "{mark[1]}" is not set, or is empty.')
        is_credential = re.search("://[^/@]*$", address[: mark.start()]) and re.match("[^/@]*@", address[mark.end() :])
        return quote(text, safe="") if is_credential else text

    return ENVIRONMENT_VARIABLE.sub(value, address)


class Mask:
    """Replaces each spelling of an address that came from the environment with what the project file says."""

    def __init__(self) -> None:
        self._labels: dict[str, dict[str, str]] = {}
        """For each spelling, how it is shown, by the address in the project file that it came from."""
        self._pattern: re.Pattern[str] | None = None

    def hide(self, written: str, address: str) -> None:
        if not (marks := list(ENVIRONMENT_VARIABLE.finditer(written))):
            return
        # The rest of the URL may hold a password that was typed in.
        label = shown(ENVIRONMENT_VARIABLE.sub(r"env.\1", written)) if "://" in written else written
        for mark in marks:
            label = label.replace(f"env.{mark[1]}", mark[0])
        place = database_file(address) or address
        for spelling in {address, place, shown(place), str(Location.of(shown(place)))}:
            if spelling.strip("./") and not spelling.endswith("..."):
                self._labels.setdefault(spelling.rstrip("/"), {})[written] = label.rstrip("/")
        longest_first = sorted(self._labels, key=len, reverse=True)
        self._pattern = re.compile(rf"(?<![\w-])(?:{'|'.join(map(re.escape, longest_first))})(?![\w-])")

    def __call__(self, text: str, source: str = "") -> str:
        """Two sources may differ only in their user. The text is then taken to be about `source`."""

        def label(found: re.Match[str]) -> str:
            labels = self._labels[found[0]]
            return labels.get(source) or next(iter(labels.values()))

        return self._pattern.sub(label, text) if self._labels and self._pattern else text

    @contextmanager
    def on_log(self, logger: logging.Logger) -> Iterator[None]:
        """Mask what the logger is given in this block."""

        def masked(record: logging.LogRecord) -> bool:
            record.msg, record.args = self(record.getMessage()), None
            return True

        logger.addFilter(masked)
        try:
            yield
        finally:
            logger.removeFilter(masked)
