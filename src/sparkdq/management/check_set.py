"""An ordered set of checks, with the settings of the suite that it came from."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from typing import Any, Self, TypeAlias

from sparkdq.core import BaseAggregateCheck, BaseCheck, BaseCheckConfig, BaseRowCheck
from sparkdq.core.registry import build_config
from sparkdq.exceptions import InvalidCheckConfigurationError, did_you_mean
from sparkdq.management.fitting import fitted, stands_for
from sparkdq.management.loading import load_data, load_file
from sparkdq.management.mentions import named_columns, named_references, names_in_sql, reference_columns
from sparkdq.management.settings import Settings
from sparkdq.management.suite import Suite, as_check
from sparkdq.plugin.loading import load_installed
from sparkdq.sql.schema import Schema


class CheckSet:
    """An ordered set of checks, with the settings that a run of them needs.

    Build one check by check, or load one with `from_file`. Iterating over it gives its checks.

    Example:
        checks = CheckSet().add_check(NullCheckConfig(check_id="has-email", columns=["email"]))
        result = sparkdq.validate(orders, checks)
    """

    def __init__(self) -> None:
        self.settings = Settings()
        self.skipped: tuple[str, ...] = ()
        """The ids that were skipped, and a data contract's service levels, which are never checked."""
        self.tags: tuple[str, ...] = ()
        """The tags that these checks were chosen by, if they are only a part of their suite."""
        self._checks: list[BaseCheck] = []
        self._left_out: list[BaseCheck] = []
        self._origins: dict[str, str] = {}

    @classmethod
    def from_file(
        cls,
        path: str | os.PathLike[str],
        variables: Mapping[str, object] | None = None,
        *,
        model: str | None = None,
        skip: Collection[str] = (),
        tags: Collection[str] = (),
    ) -> Self:
        """Load a YAML or JSON suite, or one table of a data contract.

        Args:
            path: The suite file or the contract.
            variables: Values for its `${name}` variables, in place of their defaults.
            model: The contract's table to check. Needed only if it has several.
            skip: The ids of checks to leave out.
            tags: If any are given, only the checks that have one of them are kept.

        Returns:
            The checks in the file's order, with its settings.

        Raises:
            InvalidCheckConfigurationError: One error that lists every mistake in the file, each with its line.

        Example:
            checks = CheckSet.from_file("checks.yml", {"day": "2024-01-31"}, tags=["hourly"])
        """
        return cls._from_suite(load_file(path, variables or {}, model, skip)).select(tags=tags, skip=skip)

    @classmethod
    def of(cls, checks: Checks, variables: Mapping[str, object] | None = None, tags: Collection[str] = ()) -> CheckSet:
        """Turn whatever `validate` takes as checks into a set.

        Args:
            checks: A `CheckSet`, the path of a suite file or a data contract, or the list or mapping that one holds.
            variables: Values for its `${name}` variables. A `CheckSet` has had its own filled in, and takes none.
            tags: If any are given, only the checks that have one of them are kept.

        Returns:
            The same object if it is a set already and no tags are given, and otherwise a new set.

        Raises:
            InvalidCheckConfigurationError: For a mistake in the checks, or an argument of any other type.

        Example:
            checks = CheckSet.of([{"check": "null-check", "check-id": "has-email", "columns": ["email"]}])
        """
        if tags:
            return cls.of(checks, variables).select(tags=[tags] if isinstance(tags, str) else tags)
        if isinstance(checks, CheckSet):
            if variables:
                raise InvalidCheckConfigurationError(
                    "a CheckSet's variables are filled in already. Give them to from_file."
                )
            return checks
        if isinstance(checks, str | os.PathLike):
            return cls.from_file(checks, variables)
        if not isinstance(checks, list | tuple | Mapping):
            kind = type(checks).__name__
            raise InvalidCheckConfigurationError(f"checks are a CheckSet, a path, a list or a mapping, not {kind}.")
        return cls._from_suite(load_data(checks, variables or {}))

    @classmethod
    def _from_suite(cls, suite: Suite) -> Self:
        check_set = cls()
        check_set._checks, check_set.settings, check_set._origins, check_set.skipped = suite
        return check_set

    def add_check(self, config: BaseCheckConfig | BaseCheck) -> Self:
        """Add one check at the end.

        Args:
            config: A check, or its config.

        Returns:
            This set, so that calls can be chained.

        Raises:
            TypeError: If it is neither a check nor a config.

        Example:
            checks.add_check(NumericMinCheckConfig(check_id="positive", columns=["total"], min_value=0))
        """
        self._checks.append(as_check(config))
        return self

    def add_checks_from_dicts(self, configs: Iterable[Mapping[str, Any]]) -> Self:
        """Add a check for each mapping. If one of them is wrong, none is added.

        Args:
            configs: Mappings like the entries of a suite file: `check`, `check-id` and the check's parameters.

        Returns:
            This set, so that calls can be chained.

        Raises:
            CheckConfigurationError: If `check` is missing or unknown, or a parameter's value is impossible.
            pydantic.ValidationError: If a parameter is missing, unknown or of the wrong type.

        Example:
            checks.add_checks_from_dicts([{"check": "null-check", "check-id": "has-email", "columns": ["email"]}])
        """
        entries = list(configs)
        load_installed(entry["check"] for entry in entries if "check" in entry)
        self._checks += [build_config(entry).to_check() for entry in entries]
        return self

    def get_all(self) -> list[BaseCheck]:
        """Every check, in order, as a new list."""
        return list(self._checks)

    def get_row_checks(self) -> list[BaseRowCheck]:
        """The checks that judge each row, in order."""
        return [check for check in self._checks if isinstance(check, BaseRowCheck)]

    def get_aggregate_checks(self) -> list[BaseAggregateCheck]:
        """The checks that judge the rows as a whole, in order."""
        return [check for check in self._checks if isinstance(check, BaseAggregateCheck)]

    def clear(self) -> None:
        """Remove every check. The settings stay."""
        self._checks, self._origins = [], {}

    def origin(self, check_id: str) -> str | None:
        """The `file:line` of the check with this id, or None if it did not come from a file."""
        return self._origins.get(check_id)

    def fitted_to(self, schema: Schema) -> list[tuple[BaseCheck, str | None]]:
        """The checks that data of this schema gets, with their origins. A name with `*` gives one for each match."""
        return list(fitted([(check, self.origin(check.check_id)) for check in self._checks], schema, self.skipped))

    def run_settings(self, read: Mapping[str, Any] | None = None) -> Settings:
        """The settings for opening a run's data: the suite's, with the `read` options in place of its own."""
        columns = [*named_columns(self), *names_in_sql(self)]
        return self.settings.with_read(read).expecting(columns, reference_columns(self))

    def idle_references(self, given: Iterable[str] = ()) -> set[str]:
        """The references, of the suite's and those given, that only checks which were left out name."""
        known = {*self.settings.references, *given}
        return named_references(self._left_out, known) - named_references(self._checks, known)

    def require_unique_ids(self) -> None:
        """Raise `InvalidCheckConfigurationError` if two checks have the same id."""
        counts = Counter(check.check_id for check in self._checks)
        problems = [f'{count} checks have the id "{name}".' for name, count in counts.items() if count > 1]
        if problems:
            raise InvalidCheckConfigurationError(" ".join([*problems, "Give each check an id of its own."]))

    def select(self, *, tags: Collection[str] = (), skip: Collection[str] = ()) -> Self:
        """Choose some of the checks. This set is not changed.

        Args:
            tags: If any are given, only the checks that have one of them are kept.
            skip: The ids of checks to leave out. Reports list them as skipped.

        Returns:
            A new set with the same settings.

        Raises:
            InvalidCheckConfigurationError: If no check has one of the tags or ids, or if no check would be left.

        Example:
            hourly = checks.select(tags=["hourly"], skip=["plane-known"])
        """
        _require_known("tag", tags, {tag for check in self._checks for tag in check._dq_options().tags})
        of_wildcards = {id for id in skip for check in self._checks if stands_for(check, id)}
        _require_known(
            "id",
            [id for id in skip if id not in of_wildcards],
            {*self.skipped, *(check.check_id for check in self._checks)},
        )
        tagged = (check for check in self._checks if not tags or set(tags) & set(check._dq_options().tags))
        chosen = [check for check in tagged if check.check_id not in skip]
        if self._checks and not chosen:
            raise InvalidCheckConfigurationError("every check is skipped, so there is nothing to run.")
        skipped = tuple(dict.fromkeys([*skip, *self.skipped]))
        selection = self._from_suite(Suite(chosen, self.settings, self._origins, skipped))
        selection.tags = tuple(sorted({*self.tags, *tags}))
        kept = set(map(id, chosen))
        selection._left_out = [*self._left_out, *(check for check in self._checks if id(check) not in kept)]
        return selection

    def __copy__(self) -> Self:
        """A copy that later changes to this set, or to lists among its checks' parameters, do not affect."""
        copied = self.select()
        copied._checks = [
            each.model_copy(update=deepcopy(each._dq_parameters())) if isinstance(each, BaseCheckConfig) else each
            for each in self._checks
        ]
        return copied

    def __iter__(self) -> Iterator[BaseCheck]:
        return iter(self._checks)

    def __repr__(self) -> str:
        return f"CheckSet({', '.join(repr(check.check_id) for check in self._checks)})"


Checks: TypeAlias = (
    CheckSet | str | os.PathLike[str] | Sequence[Mapping[str, Any] | BaseCheckConfig | BaseCheck] | Mapping[str, Any]
)


def _require_known(what: str, names: Iterable[str], known: set[str]) -> None:
    for name in names:
        if name not in known:
            raise InvalidCheckConfigurationError(f'no check has the {what} "{name}".{did_you_mean(name, known)}')
