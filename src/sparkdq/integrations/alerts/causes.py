"""What an alert says of an error.

An error may quote a database, a partition's folder, or a first row that was read as a header. So an alert never repeats
one. It gives a cause from the list here, and at most a path or a column that the project itself names.
"""

import hashlib
import re
from typing import NamedTuple

_MISSING_COLUMN = re.compile(r'missing column "(.+?)"\.', re.DOTALL)
_MISSING_INPUT = re.compile(
    r"(?:^|: )(?P<path>(?:(?!: ).)+): "
    r"(?P<cause>no such (?:file or folder|file|folder|object or prefix|partition)|no (?:file|object) matches it"
    r"|it holds no data files)\.?$",
    re.MULTILINE,
)
_KNOWN_CAUSE = re.compile(
    r"no such (?:table|database|bucket|object|file|folder)|permission denied|no space left on device"
    r"|the user or the password is refused|the server does not answer|the connection was lost"
    r"|is damaged or cut short|cannot (?:read|write) the history"
)
_WRITE_ERROR = re.compile(r": cannot write it: |when the input was counted, but [\d,]+ when it was written")
_UNKNOWN_CAUSE = "the run's report gives the cause"
# A path, and a word with a digit, such as a date, a line or a count.
_VARYING = re.compile(r"[/\\\d]")


class Cause(NamedTuple):
    kind: str
    """The same for two errors that differ only in a path, a date or a count."""
    text: str


def causes_of(error: str) -> list[Cause]:
    if _WRITE_ERROR.search(error):
        # Which column did not fit the output may differ each night.
        known = _KNOWN_CAUSE.search(error)
        text = "its rows could not be saved" + (f": {known[0].removeprefix('is ')}" if known else "")
        return [Cause(text, text)]
    if columns := _MISSING_COLUMN.findall(error):
        return [Cause(f"missing column {name}", f'missing column "{name}"') for name in columns]
    if missing := _MISSING_INPUT.search(error):
        # A database's address may name a host and a user.
        is_path = missing["path"].startswith(("s3://", "gs://", "az://", "abfss://")) or "://" not in missing["path"]
        return [Cause("missing input", f"{missing['path']}: {missing['cause']}" if is_path else missing["cause"])]
    if known := _KNOWN_CAUSE.search(error):
        return [Cause(known[0], known[0].removeprefix("is "))]
    words = [word for word in error.split() if not _VARYING.search(word)]
    return [Cause(hashlib.sha256(ascii(words).encode()).hexdigest()[:8], _UNKNOWN_CAUSE)]
