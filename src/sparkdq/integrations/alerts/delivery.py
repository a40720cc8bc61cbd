"""Hand messages to Apprise, within a time limit, and keep the addresses out of every log."""

from __future__ import annotations

import logging
import string
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from sparkdq.exceptions import InvalidCheckConfigurationError, needs_extra
from sparkdq.integrations.alerts.message import Message
from sparkdq.reports.wording import cut

if TYPE_CHECKING:
    from apprise import NotifyBase

TIME_LIMIT = 30.0
"""Seconds, for all addresses together."""
LONGEST_MESSAGE = 4000
# Apprise and its clients log addresses, whole or in part, when they fail and when they debug.
_LOGGERS = ("apprise", "urllib3", "requests", "oauthlib", "slixmpp")
_handles_address = ContextVar("handles_address", default=False)


def require_address(address: str) -> None:
    """Check that alerts can be sent to an address. Nothing is sent.

    Args:
        address: One of Apprise's URLs.

    Raises:
        InvalidCheckConfigurationError: If Apprise is not installed, or cannot parse it. The address is not quoted.

    Example:
        require_address(os.environ["SLACK_URL"])
    """
    with _silenced_apprise():
        _service(address)


def deliver(messages: Mapping[str, Message]) -> dict[str, str]:
    """Send each address its message, all at once. Returns the cause for each address that may not have got it."""
    outcomes: dict[str, str | None] = {}

    def send(address: str) -> None:
        try:
            with _silenced_apprise():
                outcomes[address] = None if _send(address, messages[address]) else "the service is down, or refused it"
        except InvalidCheckConfigurationError as error:
            outcomes[address] = str(error).rstrip(".")
        except Exception as error:  # Its text may quote the address.
            outcomes[address] = f"Apprise raised {type(error).__name__}"

    # A pool's threads would keep the process alive for as long as a server stalls.
    threads = [threading.Thread(target=send, args=[address], daemon=True) for address in messages]
    deadline = time.monotonic() + TIME_LIMIT
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(max(0, deadline - time.monotonic()))
    causes = {address: outcomes.get(address, f"no answer within {TIME_LIMIT:g} s") for address in messages}
    return {address: cause for address, cause in causes.items() if cause}


def _service(address: str) -> NotifyBase:
    import apprise

    # With a time-out of its own, Apprise sends from a pool. The masks would link each message to a picture on the web.
    asset = apprise.AppriseAsset(async_mode=False, service_timeout=0, image_url_mask="", image_url_logo="")
    try:
        service = apprise.Apprise.instantiate(address, asset)
    except Exception:  # Its text may quote the address.
        service = None
    if service is None:
        raise InvalidCheckConfigurationError(
            "Apprise cannot use this address. It takes URLs such as slack://..., mailtos://... or jsons://host/path."
        )
    return service


def _send(address: str, message: Message) -> bool:
    import apprise

    service = _service(address)
    # The message is made to fit, so Apprise must not split it, whatever the address asks.
    service.overflow_mode = apprise.OverflowMode.UPSTREAM
    longest = min(service.body_maxlen or LONGEST_MESSAGE, LONGEST_MESSAGE)
    title = cut(message.title, service.title_maxlen or longest)

    def fits(body: str) -> bool:
        lines = body.count("\n") + 2
        return _size(f"{title}\n\n{body}") <= longest and lines <= (service.body_max_line_count or lines)

    kind = apprise.NotifyType.SUCCESS if message.status == "open" else apprise.NotifyType.FAILURE
    sender = apprise.Apprise(service, asset=service.asset)
    return bool(sender.notify(message.body(fits), title, kind, body_format=apprise.NotifyFormat.TEXT))


def _size(text: str) -> int:
    """Some services count bytes, and for some Apprise puts a backslash before each sign."""
    return len(text.encode()) + sum(map(text.count, string.punctuation + "\n"))


@contextmanager
def _silenced_apprise() -> Iterator[None]:
    """Load Apprise, and drop what it and its clients log from this thread. Other threads log as before."""
    try:
        import apprise  # noqa: F401  (The import makes the loggers.)
    except ImportError:
        raise InvalidCheckConfigurationError(needs_extra("sending alerts", "alerts")) from None
    for name in list(logging.root.manager.loggerDict):
        if name.startswith(_LOGGERS):
            logging.getLogger(name).addFilter(_may_be_logged)
    token = _handles_address.set(True)
    try:
        yield
    finally:
        _handles_address.reset(token)


def _may_be_logged(_: logging.LogRecord) -> bool:
    return not _handles_address.get()
