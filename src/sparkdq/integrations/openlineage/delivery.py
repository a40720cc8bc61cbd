"""Send events, so that no fault of a server stops or stalls a run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from queue import Empty, SimpleQueue
from threading import Event, Thread

from openlineage.client import OpenLineageClient
from openlineage.client.event_v2 import RunEvent
from requests import ConnectionError, HTTPError, Timeout
from requests.exceptions import SSLError

from sparkdq.exceptions import SparkDQError, describe_without_values
from sparkdq.integrations.openlineage.destinations import client_for, file_of, shown_destination

PATIENCE = 10.0
"""The seconds that one event may take, with its retries."""
_REFUSALS_OF_ONE_EVENT = (400, 413, 422)
_NO_ANSWER = "it did not answer in time"


def deliver(events: Sequence[RunEvent], destination: str) -> list[str]:
    """A sentence for each cause that kept events from arriving."""
    try:
        client = client_for(destination)
    except SparkDQError as error:
        return [str(error)]
    # A configured transport has time-outs and retries of its own, or none. Only a thread can be left behind.
    outcomes: SimpleQueue[Exception | None] = SimpleQueue()
    given_up = Event()
    Thread(target=_send, args=(client, events, destination, outcomes, given_up), daemon=True).start()
    unsent: Counter[str] = Counter()
    for done in range(len(events)):
        try:
            failure = outcomes.get(timeout=PATIENCE)
        except Empty:
            given_up.set()
            failure = Timeout()
        if failure and _ends_delivery(failure):
            unsent[_cause(failure)] += len(events) - done
            break
        if failure:
            unsent[_cause(failure)] += 1
    place = shown_destination(destination)
    return [f"{n:,} of {len(events):,} lineage events were not sent to {place}: {why}." for why, n in unsent.items()]


def _send(
    client: OpenLineageClient,
    events: Sequence[RunEvent],
    destination: str,
    outcomes: SimpleQueue[Exception | None],
    given_up: Event,
) -> None:
    for event in events:
        try:
            if event is events[0] and (file := file_of(destination)):
                file.parent.mkdir(parents=True, exist_ok=True)
            client.emit(event)
            # A transport may only have queued them.
            if event is events[-1] and not client.close(PATIENCE):
                raise Timeout
        except Exception as error:
            outcomes.put(error)
            if _ends_delivery(error):
                return
        else:
            outcomes.put(None)
        if given_up.is_set():
            return


def _ends_delivery(error: Exception) -> bool:
    return _status_of(error) not in _REFUSALS_OF_ONE_EVENT


def _status_of(error: Exception) -> int | None:
    return error.response.status_code if isinstance(error, HTTPError) and error.response is not None else None


def _cause(error: Exception) -> str:
    """Never the error's own text, which quotes the whole URL."""
    if status := _status_of(error):
        return f"it answered with status {status}"
    if isinstance(error, Timeout):
        return _NO_ANSWER
    if isinstance(error, SSLError):
        return "a secure connection could not be made"
    if isinstance(error, ConnectionError):
        return "it cannot be reached, or did not answer"
    return describe_without_values(error.__cause__ or error)
