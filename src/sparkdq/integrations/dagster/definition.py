"""Define a suite's checks in Dagster, as one step."""

# Dagster reads the step's annotations, so they cannot be postponed with `from __future__`.
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from copy import copy
from typing import TYPE_CHECKING, Any, Unpack

import dagster as dg

from sparkdq.core import BaseCheck, Severity
from sparkdq.core.declarative import DeclarativeCheck
from sparkdq.engine.attempts import attempt
from sparkdq.engine.batch import RunOptions, prepare
from sparkdq.exceptions import InvalidCheckConfigurationError
from sparkdq.integrations.dagster.names import GATE, check_name
from sparkdq.integrations.dagster.results import as_text, check_result, gate_result
from sparkdq.management.check_set import Checks, CheckSet

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

Context = dg.AssetCheckExecutionContext
_FIXED_OPTIONS = ("tags", "fail_levels")


def asset_checks(
    asset: dg.AssetsDefinition | dg.AssetSpec | dg.AssetKey | str,
    suite: Checks,
    data: Any = None,
    *,
    load_as: type | None = None,
    per_run: Callable[[Context], RunOptions] | None = None,
    samples: int = 0,
    blocking: bool = True,
    gate: str = GATE,
    spark: "SparkSession | None" = None,
    **options: Unpack[RunOptions],
) -> dg.AssetChecksDefinition:
    """A Dagster check for each of a suite's checks, and one for its gate. One run gives them all.

    Args:
        asset: The asset to check, or its key.
        suite: What `validate` takes as checks.
        data: What `validate` takes as data, or a function of the step's context that returns it. By default the
            asset's IO manager loads it.
        load_as: The type to ask the IO manager for, such as `pl.LazyFrame`, if it can load several.
        per_run: A function of the step's context that returns more options, such as a partition's `variables` and
            `now`. It cannot change `tags` or `fail_levels`.
        samples: How many failing rows a check's metadata shows. With none, it holds no row's value.
        blocking: Whether a closed gate or an error stops the downstream assets.
        gate: The name of the check for the whole verdict. Two suites on one asset need two names.
        spark: A session on which to run paths.
        **options: Those of `validate`. A history keeps the runs under the asset's key.

    Returns:
        A definition for `Definitions(asset_checks=...)`.

    Raises:
        SparkDQError: For a mistake in the suite.

    Example:
        defs = dg.Definitions(assets=[orders], asset_checks=[asset_checks(orders, "orders.yml")])
    """
    variables, tags = options.pop("variables", None), options.pop("tags", ())
    key = dg.AssetKey.from_coercible(getattr(asset, "key", asset))  # type: ignore[arg-type]
    # Assets may share a suite and a history, so runs are not kept under the suite's own name.
    run_name = key.to_user_string() if gate == GATE else f"{key.to_user_string()} ({gate})"
    checks = _named(CheckSet.of(suite, variables, tags), run_name)
    prepare(checks, **options)  # A wrong option is refused when the definitions load, and not at night.
    names = [check_name(check.check_id) for check in checks]
    if gate in names:
        raise InvalidCheckConfigurationError(f'a check has the name "{gate}" in Dagster. Give `gate` another.')

    def results(context: Context, rows: object) -> Iterator[dg.AssetCheckResult]:
        own = copy(per_run(context)) if per_run else RunOptions()
        if fixed := own.keys() & _FIXED_OPTIONS:
            raise InvalidCheckConfigurationError(f'per_run cannot change "{min(fixed)}". Give it to asset_checks.')
        filled = own.pop("variables", None)
        current = _named(CheckSet.of(suite, {**(variables or {}), **filled}, tags), run_name) if filled else checks
        report = attempt(current, lambda: nullcontext({"data": rows, "spark": spark}), samples=samples, **options | own)
        selected = {key.name for key in context.selected_asset_check_keys}
        # By position, as an id may hold a variable.
        for name, check in zip(names, current, strict=True):
            if name in selected:
                yield check_result(name, check, current, report)
        if gate in selected:
            yield gate_result(gate, report)

    def on_loaded_data(context: Context, loaded: Any) -> Iterator[dg.AssetCheckResult]:
        yield from results(context, loaded)

    def on_given_data(context: Context) -> Iterator[dg.AssetCheckResult]:
        yield from results(context, data(context) if callable(data) else data)

    common: dict[str, Any] = {"asset": key, "partitions_def": getattr(asset, "partitions_def", None)}
    levels = Severity.parse_all(options.get("fail_levels"))
    specs = [
        dg.AssetCheckSpec(name, blocking=blocking and check.severity in levels, **_about(check), **common)
        for name, check in zip(names, checks, strict=True)
    ]
    specs.append(dg.AssetCheckSpec(gate, blocking=blocking, description="The whole suite's verdict.", **common))
    on_loaded_data.__annotations__["loaded"] = load_as or Any  # An IO manager sees the annotation.
    define = dg.multi_asset_check(
        name=f"{key.to_python_identifier()}_sparkdq_{gate}",
        specs=specs,
        can_subset=True,
        ins={"loaded": dg.AssetIn(key)} if data is None else None,
    )
    return define(on_loaded_data if data is None else on_given_data)


def _named(checks: CheckSet, name: str) -> CheckSet:
    named = copy(checks)
    named.settings = checks.settings.model_copy(update={"name": name})
    return named


def _about(check: BaseCheck) -> dict[str, Any]:
    expectation = check.expectation if isinstance(check, DeclarativeCheck) else type(check).__name__
    description = as_text([check._dq_options().description or expectation])
    return {"description": description, "metadata": {"check_id": check.check_id}}
