"""Objects in S3, Google Cloud Storage, Azure or on the web. Every failure is a `DataAccessError` with no secret."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple
from urllib.parse import quote

from sparkdq.exceptions import DataAccessError, needs_extra
from sparkdq.io.remote.providers import PROVIDERS, RETRIES, RETRY_TIME, TIME_LIMITS, Provider, Web
from sparkdq.io.urls import shown

if TYPE_CHECKING:
    from obstore import GetResult, ObjectMeta
    from obstore.store import ObjectStore

MAX_SINGLE_UPLOAD_BYTES = 64 << 20
MAX_PARTS = 10_000
"""The limit for one object in S3 and in Google Cloud Storage."""
_MIN_PART_BYTES, _MAX_BYTES_IN_FLIGHT, _PARTS_AT_ONCE = 5 << 20, 512 << 20, 4
_NO_LENGTH = "the server does not say where it ends, so rows could be missed. Download it, and give the file."
_DENIED = "access is denied"
_OF_A_REQUEST = re.compile(r"(?i)object.?store|Generic \w+ error|Error performing \w+ ")
_FORMS = {
    "s3": (
        r"[\w.-]+",
        "an S3 address is s3://bucket/key. Give credentials in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.",
    ),
    "gs": (r"[\w.-]+", "such an address is gs://bucket/key. Give credentials in GOOGLE_APPLICATION_CREDENTIALS."),
    "az": (r"[\w$-]+", "such an address is az://container/path. Give a SAS token in AZURE_STORAGE_SAS_TOKEN."),
    "abfss": (
        r"[\w$-]+(@\w+\.(dfs|blob)\.(core\.windows\.net|fabric\.microsoft\.com))?",
        "such an address is abfss://container@account.dfs.core.windows.net/path. "
        "Give a SAS token in AZURE_STORAGE_SAS_TOKEN.",
    ),
}
"""For each scheme, the pattern of a bucket's name, and what to say of a URL that has another form."""


class Version(NamedTuple):
    """One content of an object."""

    size: int
    etag: str
    """Empty for a file on the web that can only be downloaded whole."""
    modified: object = None
    """An ETag may be a digest, which would not show that an object was replaced and then put back."""

    @property
    def id(self) -> str:
        """Its size and its ETag, which Azure lists without the quotes that it has in a header."""
        return f"{self.size} {self.etag}".replace('"', "")

    @staticmethod
    def of(entry: ObjectMeta) -> Version:
        return Version(entry["size"], entry["e_tag"] or "", entry["last_modified"])


class DeniedError(DataAccessError):
    """The store refuses a request with these credentials."""


def is_in_bucket(path: object) -> bool:
    """Whether it is a URL of S3, Google Cloud Storage or Azure, where objects can be listed and written."""
    return _scheme(path) in _FORMS


def is_on_web(path: object) -> bool:
    return PROVIDERS.get(_scheme(path)) is Web


def is_remote(path: object) -> bool:
    """Whether `locate` takes it."""
    return _scheme(path) in PROVIDERS


def _scheme(path: object) -> str:
    return path.partition("://")[0].lower() if isinstance(path, str) and "://" in path else ""


def locate(url: str) -> tuple[Bucket, str]:
    """The store of a URL, and the key in it. `Bucket.options` has the settings for other libraries.

    The key is taken literally, with no `%` escapes. A URL of the web is a store of one object, whose key is empty.
    """
    scheme, rest = _scheme(url), url.partition("://")[2]
    name, _, key = rest.partition("/")
    if is_on_web(url):
        if not re.fullmatch(r"([\w.-]+|\[[\w:]+\])(:\d+)?", name.partition("?")[0]):
            raise DataAccessError("such an address is https://host/file, with no user and no password.")
        return Bucket(Web(f"{scheme}://{rest.partition('#')[0]}")), ""
    pattern, advice = _FORMS[scheme]
    if not re.fullmatch(pattern, name) or shown(url) != url:
        raise DataAccessError(advice)
    return Bucket(PROVIDERS[scheme](f"{scheme}://{name}")), key.strip("/")


def upload_plan(size: int) -> tuple[int, int]:
    """The bytes in each part of a multipart upload, and how many parts to send at once. Those are held in memory."""
    part = max(_MIN_PART_BYTES, -(-size // MAX_PARTS))
    return part, max(1, min(_PARTS_AT_ONCE, _MAX_BYTES_IN_FLIGHT // part))


class Bucket:
    """A bucket or a container. Its errors give the cause alone, and the caller adds the place."""

    def __init__(self, provider: Provider) -> None:
        self.provider = provider
        self.url = shown(provider.url)
        self.can_list = not isinstance(provider, Web)

    @property
    def file_name(self) -> str:
        """That of the file on the web."""
        return shown(self.provider.url.partition("?")[0]).rstrip("/").rpartition("/")[2]

    def url_of(self, key: str) -> str:
        """An object's address, as it may be shown."""
        return f"{self.url}/{key}" if key else self.url

    def table_url(self, key: str) -> str:
        """A prefix's address for deltalake, which takes `%` for an escape."""
        return self.url_of(quote(key, safe="/="))

    def listing(self, folder: str = "") -> dict[str, Version]:
        """Every object below a folder, at any depth, in the order of their keys."""
        entries = self.entries(folder)
        # Consoles and Hadoop mark a folder with an empty `name/`, which is listed without its slash.
        folders = {str(parent) for key in entries for parent in PurePosixPath(key).parents}
        return {
            key: version
            for key, version in sorted(entries.items())
            if version.size or (key not in folders and self.exists(key))
        }

    def entries(self, folder: str = "") -> dict[str, Version]:
        """As `listing`, in any order and with the marks of folders, which take a request each to tell."""
        with self.explained():
            return {entry["path"]: Version.of(entry) for page in self._store.list(folder or None) for entry in page}

    def keys(self, folder: str = "") -> list[str]:
        """Every key below a folder, at any depth."""
        return list(self.listing(folder))

    def stat(self, key: str) -> Version | None:
        """The size and the ETag of the object that has exactly this key, if there is one."""
        with self.explained():
            try:
                entry = self._store.head(key)
            except FileNotFoundError:
                return None
        return Version.of(entry)

    def exists(self, key: str) -> bool:
        """Whether an object has exactly this key."""
        return self.stat(key) is not None

    def probe(self) -> Version:
        """The version of the file on the web. A signed URL allows only GET, so this asks for its first byte."""
        try:
            with self.explained():
                found = self._store.get("", options={"range": (0, 1)}).meta
        except DataAccessError:  # The server may have no ranges. If it is anything else, the download will say.
            return Version(0, "")
        etag = found["e_tag"] or ""
        return Version(found["size"], "" if etag.startswith("W/") else etag)

    def download(self, key: str, file: Path, etag: str | None = None) -> None:
        """Download an object. With an ETag, raises unless the object is still that version."""
        with file.open("wb") as stream:
            try:
                with self._getting(key, etag) as found:
                    stream.writelines(found.stream(min_chunk_size=1 << 20))
            except DataAccessError as error:
                if self.can_list or str(error) != _NO_LENGTH:
                    raise
                self._download_chunks(stream)

    def _download_chunks(self, stream: BinaryIO) -> None:
        """obstore needs a length, which a server that makes the file as it sends it cannot give."""
        from shutil import copyfileobj
        from urllib.request import urlopen

        with self.explained(), urlopen(self.provider.url, timeout=60) as response:
            if not response.chunked:  # Only the last chunk tells the end from a broken connection.
                raise DataAccessError(_NO_LENGTH)
            copyfileobj(response, stream)

    def read_range(self, key: str, start: int, end: int, etag: str) -> bytes:
        with self._getting(key, etag, range=(start, end)) as found:
            return bytes(found.bytes())

    @contextmanager
    def _getting(self, key: str, etag: str | None, **options: Any) -> Iterator[GetResult]:
        with self.explained():
            from obstore.exceptions import PreconditionError

            conditions: Any = options | ({"if_match": etag} if etag else {})
            try:
                yield self._store.get(key, options=conditions)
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
        with self.explained():
            self._store.put(
                key, file, mode="create" if guarded else "overwrite", chunk_size=part, max_concurrency=at_once
            )

    def delete(self, key: str) -> None:
        with self.explained():
            self._store.delete(key)

    def read(self, key: str) -> bytes:
        with self.explained():
            return bytes(self._store.get(key).bytes())

    def write(self, key: str, content: bytes) -> None:
        """A small object, in one request, in place of any that is there."""
        with self.explained():
            self._store.put(key, content, use_multipart=False)

    @property
    def options(self) -> dict[str, str]:
        """The settings and the current keys, as `storage_options` for deltalake, Polars or obstore. Secret.

        A library cannot renew these keys, so ask for them anew just before each call.
        """
        with self.explained():
            return self.provider.settings | self.provider.keys()

    @cached_property
    def scan_options(self) -> dict[str, Any]:
        """The arguments with which a scan of Polars retries, and renews its keys however late it runs. Secret."""
        retries = {"max_retries": RETRIES, "retry_timeout_ms": int(RETRY_TIME.total_seconds() * 1000)}
        with self.explained():
            return {
                "storage_options": self.provider.settings | TIME_LIMITS | retries,
                "credential_provider": self.provider.renewing_keys,
            }

    @cached_property
    def _store(self) -> ObjectStore:
        return self.provider.connect()

    def failed_request(self, error: BaseException) -> str | None:
        """The cause of an error of Polars or deltalake, if that is a request which failed."""
        return _cause(error, self.provider) if _OF_A_REQUEST.search(str(error)) else None

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Replace a client's errors, whose text repeats the request and the server's answer."""
        try:
            yield
        except DataAccessError:
            raise
        except Exception as error:
            cause = _cause(error, self.provider)
            raise (DeniedError if cause.startswith(_DENIED) else DataAccessError)(cause) from None


def _cause(error: BaseException, provider: Provider) -> str:
    """Why a request failed, in words of our own."""
    kind, text = type(error).__name__, str(error)
    code = found[1] if (found := re.search(r"<Code>(\w+)</Code>", text)) else None
    if isinstance(error, ImportError):
        return needs_extra(provider.title, provider.extra)
    if type(error).__module__.startswith("botocore"):
        return f"the AWS settings cannot be used ({kind}). Check {provider.credentials_advice}."
    if code in ("NoSuchBucket", "ContainerNotFound"):
        return "no such bucket" if code == "NoSuchBucket" else "no such container"
    if kind in ("AlreadyExistsError", "PreconditionError"):
        return "it exists already"
    if isinstance(error, FileNotFoundError) or "404 Not Found" in text:
        return "no such object"
    if kind in ("PermissionDeniedError", "UnauthenticatedError") or re.search("40[13] (Unauthorized|Forbidden)", text):
        return f"{_DENIED}{f' ({code})' if code else ''}. Check {provider.credentials_advice}."
    if re.search("token request|credential|service account|access key|SAS ", text, re.IGNORECASE) and not code:
        return f"no credentials can be had. Check {provider.credentials_advice}."
    if "redirect" in text.lower() and provider.title == "S3":
        return "the bucket is in another region. Set AWS_REGION."
    if kind == "InvalidPathError":
        return "a key has an empty part, as in a//b, or a part that is . or .., or a control character. Rename it."
    if "error sending request" in text.lower():
        return f"the {provider.title} server does not answer. Check {provider.endpoint_advice} and the network."
    if "Content-Length Header missing" in text:
        return _NO_LENGTH
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    status = found[1] if (found := re.search(r"status code: (\d{3})", text)) else None
    return f"the {provider.title} request failed ({code or status or kind})"
