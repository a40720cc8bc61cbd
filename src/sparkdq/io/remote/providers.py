"""How each kind of store is reached: its settings, its credentials and its client."""

from __future__ import annotations

import os
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

from sparkdq.exceptions import DataAccessError
from sparkdq.io.urls import shown

if TYPE_CHECKING:
    from obstore.store import ObjectStore, S3Credential

RETRIES = 5
# The time runs from a request's start, and one part of a large object may take a minute.
RETRY_TIME = timedelta(minutes=3)
# The default time limit is for a whole request, and would cut a long download short.
TIME_LIMITS = {"connect_timeout": "5s", "timeout": "1day", "read_timeout": "60s"}

RenewingKeys = Callable[[], tuple[dict[str, str], int | None]]
"""Gives the current keys, and the time until which they may be used."""


class Provider:
    """The way to one bucket. Everything that it gives may be secret."""

    title: ClassVar[str]
    extra: ClassVar[str] = "cloud"
    credentials_advice: ClassVar[str]
    endpoint_advice: ClassVar[str]

    def __init__(self, url: str) -> None:
        self.url = url
        self.host = url.partition("://")[2]

    @cached_property
    def settings(self) -> dict[str, str]:
        """What does not change during a run, under the names of the Rust crate object_store."""
        return {}

    def keys(self) -> dict[str, str]:
        """The current credentials, if they are not among the settings."""
        return {}

    @property
    def renewing_keys(self) -> RenewingKeys | None:
        """For Polars, if it cannot find and renew the credentials by itself."""
        return None

    @property
    def signs_urls(self) -> bool:
        """Whether the URL of a request holds a secret."""
        return False

    def connect(self) -> ObjectStore:
        config = dict(self.settings)
        client = TIME_LIMITS | {"allow_http": config.pop("allow_http", "false")}
        return self._client(
            config, client_options=client, retry_config={"max_retries": RETRIES, "retry_timeout": RETRY_TIME}
        )

    def _client(self, config: Any, **options: Any) -> ObjectStore:
        raise NotImplementedError


class S3(Provider):
    """botocore finds the settings that AWS's own tools would use."""

    title, extra = "S3", "s3"
    credentials_advice = "the AWS_* variables and the profile"
    endpoint_advice = "AWS_ENDPOINT_URL"

    @cached_property
    def settings(self) -> dict[str, str]:
        client = self._session.create_client("s3", region_name=os.environ.get("AWS_REGION")).meta
        region = "us-east-1" if client.region_name == "aws-global" else client.region_name
        unsigned = {} if self._credentials else {"skip_signature": "true"}
        return _endpoint("endpoint", client.endpoint_url) | {"region": region} | unsigned

    def keys(self) -> dict[str, str]:
        if self._credentials is None:
            return {}
        keys = self._credentials.get_frozen_credentials()
        token = {"session_token": keys.token} if keys.token else {}
        return {"access_key_id": keys.access_key, "secret_access_key": keys.secret_key} | token

    @property
    def renewing_keys(self) -> RenewingKeys | None:
        return self._keys_for_polars if self._credentials else None

    def _client(self, config: Any, **options: Any) -> ObjectStore:
        from obstore.store import S3Store

        self.keys()  # Reading them now tells a fault in them from a fault in a request.
        provider = self._keys_for_obstore if self._credentials else None
        return S3Store(self.host, config=config, credential_provider=provider, **options)

    def _keys_for_obstore(self) -> S3Credential:
        """Marked as expired, so that obstore asks again for each request, and botocore decides when to renew them."""
        keys = self.keys()
        return {
            "access_key_id": keys["access_key_id"],
            "secret_access_key": keys["secret_access_key"],
            "token": keys.get("session_token"),
            "expires_at": datetime.now(UTC),
        }

    def _keys_for_polars(self) -> tuple[dict[str, str], int | None]:
        # botocore renews keys ten minutes or more before their end.
        return {f"aws_{name}": value for name, value in self.keys().items()}, int(datetime.now(UTC).timestamp()) + 60

    @cached_property
    def _session(self) -> Any:
        from botocore.session import Session

        return Session()

    @cached_property
    def _credentials(self) -> Any:
        """botocore renews temporary ones whenever they are read near their end. None for anonymous access."""
        return self._session.get_credentials()


class Google(Provider):
    """Each library finds and renews the application default credentials by itself."""

    title = "Google Cloud Storage"
    credentials_advice = "GOOGLE_APPLICATION_CREDENTIALS and the other GOOGLE_* variables"
    endpoint_advice = "GOOGLE_BASE_URL"

    @cached_property
    def settings(self) -> dict[str, str]:
        names = ("service_account", "service_account_key", "application_credentials", "skip_signature")
        given = {name: value for name in names if (value := os.environ.get(f"GOOGLE_{name.upper()}"))}
        return given | _endpoint("base_url", os.environ.get("GOOGLE_BASE_URL"))

    def _client(self, config: Any, **options: Any) -> ObjectStore:
        from obstore.store import GCSStore

        return GCSStore(self.host, config=config, **options)


class Azure(Provider):
    """Each library finds and renews an identity's tokens by itself, but none reads a connection string."""

    title = "Azure"
    credentials_advice = "the AZURE_* variables"
    endpoint_advice = "the account's name, AZURE_STORAGE_ENDPOINT"

    @cached_property
    def settings(self) -> dict[str, str]:
        pairs = (each.partition("=") for each in os.environ.get("AZURE_STORAGE_CONNECTION_STRING", "").split(";"))
        given = {name.strip().lower(): value.strip() for name, _, value in pairs}
        account = self.host.partition("@")[2].partition(".")[0]
        if account and given.get("accountname", account) != account:
            given = {}  # It is for another account, whose container of this name holds other data.
        account = account or given.get("accountname") or _azure_variable("ACCOUNT_NAME", "ACCOUNT")
        if not account:
            raise DataAccessError(
                "it names no account. Set AZURE_STORAGE_ACCOUNT_NAME, or write "
                "abfss://container@account.dfs.core.windows.net/path"
            )
        endpoint = given.get("blobendpoint") or _azure_variable("ENDPOINT")
        if not endpoint and "endpointsuffix" in given:
            endpoint = f"https://{account}.blob.{given['endpointsuffix']}"
        secrets = {"account_key": given.get("accountkey"), "sas_key": given.get("sharedaccesssignature")}
        if not any(secrets.values()):
            secrets = {
                "account_key": _azure_variable("ACCOUNT_KEY", "KEY"),
                "sas_key": _azure_variable("SAS_TOKEN", "SAS_KEY"),
            }
        found = {name: value for name, value in secrets.items() if value}
        return {"account_name": account} | found | _endpoint("endpoint", endpoint)

    def _client(self, config: Any, **options: Any) -> ObjectStore:
        from obstore.store import AzureStore

        if ".fabric." in self.host:
            config["use_fabric_endpoint"] = "true"
        return AzureStore(self.host.partition("@")[0], config=config, **options)


class Web(Provider):
    """One file, whose whole URL stands for the bucket."""

    title = "HTTP"
    credentials_advice = "the URL, and whether its signature has expired"
    endpoint_advice = "the URL"

    @cached_property
    def settings(self) -> dict[str, str]:
        return {"allow_http": str(self.url.startswith("http://")).lower()}

    @property
    def signs_urls(self) -> bool:
        return shown(self.url) != self.url

    def _client(self, config: Any, **options: Any) -> ObjectStore:
        from obstore.store import HTTPStore

        return HTTPStore(self.url, **options)


PROVIDERS: dict[str, type[Provider]] = {"s3": S3, "gs": Google, "az": Azure, "abfss": Azure, "http": Web, "https": Web}


def _azure_variable(*names: str) -> str:
    return next(filter(None, (os.environ.get(f"AZURE_STORAGE_{name}") for name in names)), "")


def _endpoint(setting: str, url: str | None) -> dict[str, str]:
    return {setting: url, "allow_http": str(url.startswith("http://")).lower()} if url else {}
