"""The OpenLineage client for what a user gives as a destination."""

from __future__ import annotations

import re
from pathlib import Path
from urllib.parse import urlsplit

from openlineage.client import OpenLineageClient
from openlineage.client.transport import Transport
from openlineage.client.transport.file import FileConfig, FileTransport
from openlineage.client.transport.http import HttpConfig, HttpTransport

from sparkdq.exceptions import DataAccessError, SparkDQError, system_cause
from sparkdq.files import real_path
from sparkdq.io.urls import shown
from sparkdq.locations import is_url

DEFAULT = "default"
_ONE_RETRY = {"total": 1, "status_forcelist": [502, 503, 504], "allowed_methods": ["POST"], "raise_on_status": False}
_HEAD_BYTES = 1 << 20


def shown_destination(destination: str) -> str:
    """A URL is cut to its host, as its path may be a token."""
    return re.sub(r"(://[^/]*)/.*", r"\1", shown(destination))


def file_of(destination: str) -> Path | None:
    return real_path(destination) if destination.lower().endswith(".jsonl") and not is_url(destination) else None


def client_for(destination: str) -> OpenLineageClient:
    transport = None if destination == DEFAULT else _transport(destination)
    try:
        client = OpenLineageClient(transport=transport)
    except Exception as error:  # Its text may quote a key.
        raise _refusal(destination, f"the client's configuration is wrong ({type(error).__name__})") from None
    # With no configuration, the client falls back on a log that nobody reads.
    if client.transport.kind == "console" and not (client.config.transport or {}).get("type"):
        raise _refusal(destination, "the client is not configured. Set OPENLINEAGE_URL, or write an openlineage.yml")
    return client


def _transport(destination: str) -> Transport:
    if file := file_of(destination):
        _require_events_only(file, destination)
        return FileTransport(FileConfig(str(file), append=True))
    if not destination.lower().startswith(("http://", "https://")):
        raise _refusal(destination, f'give an http:// or https:// URL, a local .jsonl file, or "{DEFAULT}"')
    try:
        endpoint = "" if urlsplit(destination).path.strip("/") else "api/v1/lineage"
        return HttpTransport(HttpConfig(destination, endpoint, retry=_ONE_RETRY))
    except ValueError:
        raise _refusal(destination, "the URL is malformed") from None


def _require_events_only(file: Path, destination: str) -> None:
    """Data comes as `.jsonl` too, and a slip must not add events to it."""
    try:
        with file.open("rb") as stream:
            head = stream.readline(_HEAD_BYTES)
    except FileNotFoundError:
        return
    except OSError as error:
        raise _refusal(destination, str(system_cause(error))) from None
    if head and b"openlineage.io/spec/" not in head:
        raise _refusal(destination, "the file holds something other than events")


def _refusal(destination: str, cause: str) -> SparkDQError:
    return DataAccessError(f"cannot send lineage to {shown_destination(destination)}: {cause}.")
