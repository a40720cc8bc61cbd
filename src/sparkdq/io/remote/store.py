"""Objects in S3, by their URLs. Every failure is a `DataAccessError` that holds no secret."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

from sparkdq.exceptions import DataAccessError, needs_extra
from sparkdq.io.urls import shown

if TYPE_CHECKING:
    from obstore.store import S3Credential, S3Store

MAX_SINGLE_UPLOAD_BYTES = 64 << 20
MAX_PARTS = 10_000
"""S3's limit for one object."""
_MIN_PART_BYTES, _MAX_BYTES_IN_FLIGHT, _PARTS_AT_ONCE = 5 << 20, 512 << 20, 4
_RETRIES = 3


def is_s3(path: object) -> bool:
    return isinstance(path, str) and path.lower().startswith("s3://")


def locate(url: str) -> tuple[Bucket, str]:
    """The bucket and the key of `s3://bucket/key`. The key is taken literally, with no `%` escapes."""
    name, _, key = url.partition("://")[2].partition("/")
    if not re.fullmatch(r"[\w.-]+", name) or shown(url) != url:
        raise DataAccessError(
            "an S3 address is s3://bucket/key. Give credentials in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
        )
    return Bucket(name), key.strip("/")


def upload_plan(size: int) -> tuple[int, int]:
    """The bytes in each part of a multipart upload, and how many parts to send at once. Those are held in memory."""
    part = max(_MIN_PART_BYTES, -(-size // MAX_PARTS))
    return part, max(1, min(_PARTS_AT_ONCE, _MAX_BYTES_IN_FLIGHT // part))


class Bucket:
    """An S3 bucket. Its errors give the cause alone, and the caller adds the place."""

    def __init__(self, name: str) -> None:
        self.name = name

    def listing(self, folder: str = "") -> dict[str, tuple[int, str]]:
        """The size and the ETag of every object below a folder, at any depth, in the order of their keys."""
        with explained():
            entries = [entry for page in self._store.list(folder or None) for entry in page]
        # Consoles and Hadoop mark a folder with an empty `name/`, which is listed without its slash.
        folders = {str(parent) for entry in entries for parent in PurePosixPath(entry["path"]).parents}
        return {
            entry["path"]: (entry["size"], entry["e_tag"] or "")
            for entry in sorted(entries, key=lambda entry: entry["path"])
            if entry["size"] or (entry["path"] not in folders and self.exists(entry["path"]))
        }

    def keys(self, folder: str = "") -> list[str]:
        """Every key below a folder, at any depth."""
        return list(self.listing(folder))

    def stat(self, key: str) -> tuple[int, str] | None:
        """The size and the ETag of the object that has exactly this key, if there is one."""
        with explained():
            try:
                entry = self._store.head(key)
            except FileNotFoundError:
                return None
        return entry["size"], entry["e_tag"] or ""

    def exists(self, key: str) -> bool:
        """Whether an object has exactly this key."""
        return self.stat(key) is not None

    def download(self, key: str, file: Path, etag: str | None = None) -> None:
        """Download an object. With an ETag, raises unless the object is still that version."""
        with file.open("wb") as stream, explained():
            from obstore.exceptions import PreconditionError

            try:
                found = self._store.get(key, options={"if_match": etag} if etag else {})
                stream.writelines(found.stream(min_chunk_size=1 << 20))
            except (PreconditionError, FileNotFoundError):
                if not etag:
                    raise
                raise DataAccessError("it changed while it was being read. Run again.") from None

    def upload(self, file: Path, key: str, *, overwrite: bool = False) -> None:
        """Upload a file. The object appears whole or not at all."""
        size = file.stat().st_size
        part, at_once = upload_plan(size)
        # The server can guard only a single request, which is held in memory. A larger file is guarded by asking first.
        guarded = not overwrite and size <= MAX_SINGLE_UPLOAD_BYTES
        if not overwrite and self.exists(key):
            raise DataAccessError("it exists already")
        with explained():
            self._store.put(
                key, file, mode="create" if guarded else "overwrite", chunk_size=part, max_concurrency=at_once
            )

    def read(self, key: str) -> bytes:
        with explained():
            return bytes(self._store.get(key).bytes())

    def write(self, key: str, content: bytes) -> None:
        """A small object, in one request, in place of any that is there."""
        with explained():
            self._store.put(key, content, use_multipart=False)

    @property
    def options(self) -> dict[str, str]:
        """The endpoint, region and current keys, as `storage_options`. Secret.

        A library cannot renew these keys, so ask for them anew just before each call.
        """
        with explained():
            if self._credentials is None:
                return dict(self._settings)
            keys = self._credentials.get_frozen_credentials()
            options = self._settings | {"access_key_id": keys.access_key, "secret_access_key": keys.secret_key}
        return options | ({"session_token": keys.token} if keys.token else {})

    @cached_property
    def _aws(self) -> Any:
        """The settings that AWS's own tools would use."""
        from botocore.session import Session

        return Session()

    @cached_property
    def _credentials(self) -> Any:
        """botocore renews temporary ones whenever they are read near their end. None for anonymous access."""
        return self._aws.get_credentials()

    @cached_property
    def _settings(self) -> dict[str, str]:
        client = self._aws.create_client("s3", region_name=os.environ.get("AWS_REGION")).meta
        return {
            "endpoint": client.endpoint_url,
            "region": "us-east-1" if client.region_name == "aws-global" else client.region_name,
            "allow_http": str(client.endpoint_url.startswith("http://")).lower(),
        } | ({} if self._credentials else {"skip_signature": "true"})

    @cached_property
    def _store(self) -> S3Store:
        from obstore.store import S3Store

        # Reading the keys now tells a fault in them from a fault in a request.
        config: Any = {name: value for name, value in self.options.items() if name in self._settings}
        # The default time limit is for a whole request, and would cut a long download short.
        client: Any = {"allow_http": config.pop("allow_http"), "connect_timeout": "5s", "timeout": "1day"}
        return S3Store(
            self.name,
            config=config,
            client_options=client | {"read_timeout": "60s"},
            # The time runs from a request's start, and one part of a large object may take a minute.
            retry_config={"max_retries": _RETRIES, "retry_timeout": timedelta(minutes=3)},
            credential_provider=self._credentials and partial(_current_keys, self._credentials),
        )


def _current_keys(credentials: Any) -> S3Credential:
    """Marked as expired, so that obstore asks again for each request, and botocore decides when to renew them."""
    keys = credentials.get_frozen_credentials()
    return {
        "access_key_id": keys.access_key,
        "secret_access_key": keys.secret_key,
        "token": keys.token,
        "expires_at": datetime.now(UTC),
    }


@contextmanager
def explained() -> Iterator[None]:
    """Replace a client's errors, whose text repeats the request and the server's answer."""
    try:
        yield
    except DataAccessError:
        raise
    except Exception as error:
        raise DataAccessError(_cause(error)) from None


def _cause(error: Exception) -> str:
    kind, text = type(error).__name__, str(error)
    code = found[1] if (found := re.search(r"<Code>(\w+)</Code>", text)) else None
    if isinstance(error, ImportError):
        return needs_extra("S3", "s3")
    if type(error).__module__.startswith("botocore"):
        return f"the AWS settings cannot be used ({kind}). Check the AWS_* variables and the profile."
    if code == "NoSuchBucket":
        return "no such bucket"
    if kind in ("AlreadyExistsError", "PreconditionError"):
        return "it exists already"
    if isinstance(error, FileNotFoundError):
        return "no such object"
    if kind in ("PermissionDeniedError", "UnauthenticatedError") or re.search("40[13] (Unauthorized|Forbidden)", text):
        return f"access is denied{f' ({code})' if code else ''}. Check the AWS_* variables and the profile."
    if "redirect" in text.lower():
        return "the bucket is in another region. Set AWS_REGION."
    if "error sending request" in text.lower():
        return "the S3 server does not answer. Check AWS_ENDPOINT_URL and the network."
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return f"the S3 request failed ({code or kind})"
