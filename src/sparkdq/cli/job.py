"""From a command's arguments to what the engine takes."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stdout
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from sparkdq.cli.options import Engine
from sparkdq.cli.output import progress
from sparkdq.exceptions import InvalidCheckConfigurationError, SparkDQError

if TYPE_CHECKING:
    from sparkdq.cli.input_options import InputOptions
    from sparkdq.core.read_options import ReadOptions
    from sparkdq.management import CheckSet, Settings

_READ_KEY = re.compile(r'(?m)^"(?:read\.)?([a-z-]+)[^"]*"')
_FLAGS = {"types": "--type", "null-values": "--null-value", "tolerance": "--read-tolerance", "read": "the options"}
"""The `read` keys whose flag is not `--` and the key. A mistake in two of them together is one of `read` itself."""


def load_plugins(names: Sequence[str] | None, *, installed: bool = False) -> None:
    import sparkdq.checks  # noqa: F401  (The built-in checks take their names first.)
    from sparkdq.plugin import loading

    # What a plugin prints must not end up in `sparkdq schema > file`.
    with redirect_stdout(sys.stderr):
        for name in names or ():
            loading.load_plugin(name)
        if installed:
            loading.load_installed()


def load_suite(
    path: str,
    plugins: Sequence[str] | None,
    variables: Sequence[str] | None,
    tags: Sequence[str] | None = None,
    skip: Sequence[str] | None = None,
    model: str | None = None,
) -> CheckSet:
    from sparkdq.management import CheckSet

    if "://" in path:  # It is not repeated, as it may hold a password.
        raise InvalidCheckConfigurationError("SUITE is a local file, and comes before DATA.")
    load_plugins(plugins)
    given = read_pairs("--var", "VALUE", variables)
    return CheckSet.from_file(path, given, model=model, skip=skip or (), tags=tags or ())


def read_pairs(option: str, what: str, arguments: Sequence[str] | None) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for argument in arguments or ():
        name, equals, value = argument.partition("=")
        # The argument is not repeated, as it may be a URL with a password.
        if not (name and equals and (value or what == "VALUE")) or "://" in name:
            raise InvalidCheckConfigurationError(f"{option} takes NAME={what}.")
        if name in pairs:
            raise InvalidCheckConfigurationError(f'{option} gives "{name}" twice.')
        pairs[name] = value
    return pairs


def read_options(input_options: InputOptions) -> dict[str, Any]:
    """The `read` options that the command line gives."""
    from sparkdq.core.fields import kebab
    from sparkdq.core.read_options import ReadOptions

    table, query = input_options.table, input_options.query
    if (table, query) != (None, None) and bool(table) == bool(query):
        raise InvalidCheckConfigurationError("give either --table NAME or --query SQL.")
    read = {kebab(key): getattr(input_options, key) for key in ReadOptions.model_fields}
    read["types"] = read_pairs("--type", "TYPE", input_options.types)
    return {key: value for key, value in read.items() if value not in (None, [])}


def settings_for(checks: CheckSet, input_options: InputOptions) -> Settings:
    """The suite's settings, with the command line's `read` options in place of its own."""
    read = read_options(input_options)
    try:
        return checks.run_settings(read)
    except InvalidCheckConfigurationError as error:
        error.args = (_READ_KEY.sub(lambda key: _FLAGS.get(key[1], f"--{key[1]}"), str(error)),)
        raise


@dataclass(frozen=True)
class Job:
    checks: CheckSet
    data: str
    input_options: InputOptions
    references: Sequence[str] | None = None
    now: str | None = None
    is_incremental: bool = False

    @contextmanager
    def opened(self, *, for_attempt: bool = False) -> Iterator[dict[str, Any]]:
        """The keywords for `validate` or `lint`. Spark starts last, so a bad path need not wait for it.

        With `for_attempt`, a reference that cannot be opened is given as its error, which is not raised.
        """
        from sparkdq.engine.privacy import private_errors
        from sparkdq.io import is_for_spark, may_be_for_spark, open_source
        from sparkdq.io.databases.table_addresses import BESIDE_THE_DATA
        from sparkdq.io.inputs import blaming_reference
        from sparkdq.io.opening import table_at
        from sparkdq.management.mentions import named_references

        input_options = self.input_options
        settings = self.checks.settings = settings_for(self.checks, input_options)
        paths = read_pairs("--reference", "PATH", self.references)
        on_spark = input_options.engine is Engine.SPARK or input_options.remote is not None

        def opened(path: str, options: ReadOptions, format: str | None = None) -> object:
            path, options = settings.filled(path, options)
            if on_spark and may_be_for_spark(path, format):
                return path
            return table_at(path, options) or open_source(path, options, format=format)

        with private_errors(settings.sensitive), progress("Opening the data"):
            # The run opens it, once it has the state that saves reading the old files' footers.
            is_left_to_run = self.is_incremental and not (on_spark or input_options.format)
            data = self.data if is_left_to_run else opened(self.data, settings.read, input_options.format)
            references: dict[str, object] = {}
            idle = (
                paths.keys() - named_references(self.checks, paths)
                if for_attempt
                else self.checks.idle_references(paths)
            )
            for name, path in paths.items():
                try:
                    with private_errors(settings.sensitive), blaming_reference(name):
                        is_later = name in idle or path.startswith(BESIDE_THE_DATA)
                        references[name] = path if is_later else opened(path, settings.reference_options(name))
                except SparkDQError as error:
                    if not for_attempt:
                        raise
                    references[name] = error
        keywords = {"references": references, "time_zone": input_options.time_zone, "now": self.now}
        if not on_spark:
            yield keywords | {"data": data, "engine": input_options.engine and input_options.engine.value}
            return
        from sparkdq.backends.spark.session import own_session

        with ExitStack() as stack:
            with progress("Starting Spark"):
                zone = input_options.time_zone or settings.time_zone or "UTC"
                session = stack.enter_context(own_session(zone, input_options.remote))
            if isinstance(data, str) and not is_for_spark(data, session, input_options.format):
                with private_errors(settings.sensitive), progress("Opening the data"):
                    data = open_source(*settings.filled(data, settings.read), format=input_options.format)
            yield keywords | {"data": data, "spark": session}
