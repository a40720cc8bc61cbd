"""Where a path or a URL points, in one spelling, so that two addresses of one place compare equal."""

from __future__ import annotations

import glob
import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import takewhile
from pathlib import Path, PurePosixPath

from sparkdq.files import real_path

# A scheme has two letters or more, unlike a Windows drive. Hadoop lets the host and one slash be left out.
_URL = re.compile(r"([a-zA-Z][a-zA-Z0-9+.-]+):(?://([^/]*)|(?=/))(.*)", re.DOTALL)
_SAME_STORE = {"s3a": "s3", "s3n": "s3", "abfs": "abfss", "wasb": "wasbs", "gcs": "gs"}


def local_path(address: str) -> str | None:
    """The path on this machine that a plain path or a `file:` URL names. None for any other URL."""
    if not (url := _URL.match(address)):
        return None if "://" in address else address
    return url[3] or "/" if url[1].lower() == "file" and url[2] in (None, "", "localhost") else None


def is_url(address: str) -> bool:
    """Whether it starts with a scheme, even `file:`."""
    return local_path(address) != address


def before_glob(parts: Sequence[str]) -> tuple[str, ...]:
    """The names of a path up to the first that is a pattern."""
    return tuple(takewhile(lambda part: part == glob.escape(part), parts))


def is_within(names: Sequence[str], pattern: Sequence[str]) -> bool:
    """Whether a path, or a folder that holds it, is the pattern or matches it."""
    if not (names and pattern):
        return not pattern
    if pattern[0] == "**":
        return any(is_within(names[skipped:], pattern[1:]) for skipped in range(len(names)))
    return _fits(names[0], pattern[0]) and is_within(names[1:], pattern[1:])


def _fits(name: str, pattern: str) -> bool:
    return name == pattern or fnmatchcase(name, pattern)


def _names_one_file(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Whether the shorter path is the other's start by another name: a hard link, a mount, or another letter case."""
    length = min(len(ours), len(theirs))
    try:
        return Path(*ours[:length]).samefile(Path(*theirs[:length]))
    except OSError:
        return False


@dataclass(frozen=True)
class Location:
    """A file, a folder or a glob. `file:/x`, `file:///x` and `/x` are one location, and so are `s3:` and `s3a:`."""

    scheme: str
    """Empty on this machine."""
    host: str
    parts: tuple[str, ...]

    @staticmethod
    def of(address: str) -> Location:
        url = _URL.match(address)
        path = local_path(address)
        if url and url[1].lower() == "dbfs":  # Databricks mounts it on every machine.
            path = url[3] if url[3].startswith("/Volumes/") else f"/dbfs{url[3]}"
        if path is not None:
            return Location("", "", real_path(path).parts)
        scheme, host, key = (url[1].lower(), url[2] or "", url[3]) if url else ("unknown", "", address)
        return Location(_SAME_STORE.get(scheme, scheme), host.lower(), PurePosixPath("/", key.strip("/")).parts)

    def overlaps(self, other: Location) -> bool:
        """Whether one is the other or lies inside it. `other` may be a glob."""
        # With no host or no port, a URL means the cluster's default one, which may be the other's.
        hosts = {each.host.partition(":")[0] for each in (self, other)} - {""}
        schemes = {self.scheme, other.scheme}
        if schemes <= {"az", "abfss"}:
            # A container's account may be left to the environment, and has two host names.
            accounts = {host.partition("@")[2].partition(".")[0] for host in hosts} - {""}
            if len(accounts) > 1 or len({host.partition("@")[0] for host in hosts}) > 1:
                return False
        elif len(schemes) > 1 or len(hosts) > 1:
            return False
        ours, theirs = self.parts, other.parts
        if not self.scheme and ours != theirs and _names_one_file(ours, theirs):
            return True
        for part, pattern in zip(ours, theirs, strict=False):
            if pattern == "**":
                is_folder = not PurePosixPath(self.parts[-1]).suffix
                return is_folder or _fits(self.parts[-1], other.parts[-1])
            if not _fits(part, pattern):
                return False
        return True

    def __str__(self) -> str:
        path = str(PurePosixPath(*self.parts))
        return f"{self.scheme}://{self.host}{path}" if self.scheme else path
