"""PostgreSQL's errors, in words that hold no password and no row's value."""

from __future__ import annotations

import re

ESCAPE = "Write @ / ? # & % and spaces in a password as %40 %2F %3F %23 %26 %25 and %20, or set PGPASSWORD."
# libpq's own messages quote parts of the URL.
_REFUSALS = {
    "authentication failed|no password supplied|role .* does not exist": "the user or the password is refused",
    "database .* does not exist": "no such database",
    "pg_hba.conf": "the server's pg_hba.conf does not admit this connection",
    "translate host name": "the host is unknown",
    "refused|timeout expired|No such file|unreachable|No route": "the server does not answer",
    "invalid URI query parameter": f"the URL has an unknown parameter, or is malformed. {ESCAPE}",
    "URI|percent-encoded|invalid .* value|unexpected spaces": f"the URL is malformed. {ESCAPE}",
    "SSL|certificate": "the TLS connection failed",
    "too many|slots are reserved": "the server has too many connections",
}
_HARMLESS = r"cannot execute [\w() ]+ in a read-only transaction|canceling statement [a-z ]+|division by zero"


def refusal(error: Exception) -> str:
    """Why a connection could not be made."""
    return next(
        (cause for pattern, cause in _REFUSALS.items() if re.search(pattern, str(error))), "the connection failed"
    )


def is_about_a_value(error: Exception) -> bool:
    """Whether a simpler statement might succeed. It would not after a time-out, or without a permission."""
    state = getattr(error, "sqlstate", None) or ""
    if isinstance(error, OSError) and error.strerror:
        return False
    return state != "42501" and state[:2] in ("", "0A", "22", "42", "54") and "canceling statement" not in str(error)


def cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    # Once rows flow, the driver gives a message alone.
    if known := re.search(_HARMLESS, str(error)):
        return known[0]
    state = getattr(error, "sqlstate", None) or ""
    message: str = dict(getattr(error, "details", ())).get(b"PG_DIAG_MESSAGE_PRIMARY", b"").decode(errors="replace")
    # These classes are about the statement. The messages of others may quote a row's value.
    if message and state[:2] in ("0A", "25", "3F", "42", "53", "54", "55", "57"):
        return message
    code = f" (SQLSTATE {state})" if state else ""
    return f"the query failed{code} while its rows were read. The server's log has the cause, which may quote a value."
