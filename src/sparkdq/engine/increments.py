"""Start an incremental run, and say in `explain` what it will read."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from sparkdq.engine.privacy import Secrets, mask_partitions
from sparkdq.engine.rules import RowRule, Rule
from sparkdq.engine.suite_history import require_name
from sparkdq.exceptions import RuntimeCheckConfigurationError
from sparkdq.incremental.files import Privacy
from sparkdq.incremental.runner import IncrementalRunner
from sparkdq.incremental.state import StateFile
from sparkdq.sql.functions.aggregates import count_if

if TYPE_CHECKING:
    from sparkdq.engine.batch import Path
    from sparkdq.engine.evaluation import Evaluation
    from sparkdq.management import CheckSet


def open_state(history: Path | None, checks: CheckSet) -> StateFile:
    if history is None:
        raise RuntimeCheckConfigurationError(
            "an incremental run keeps its state in a history. Give one, with --history."
        )
    mask = partial(mask_partitions, sensitive=checks.settings.sensitive)
    return StateFile(history, require_name(checks), checks.tags, mask)


def make_incremental(evaluation: Evaluation, state: StateFile, checks: CheckSet) -> None:
    inputs, misfits = evaluation.inputs, evaluation.rules.misfits
    if inputs.backend.datasets[None].dataset.data_files is None:
        raise RuntimeCheckConfigurationError(
            "an incremental run needs the path of Parquet files, or of a Delta or an Iceberg table that it can read "
            "file by file. Check this data in full."
        )
    secrets = Secrets(inputs.catalog, checks.settings.sensitive, has_misfits=bool(misfits and misfits.found))
    privacy = Privacy(
        lambda value: secrets.may_be_renamed or secrets.covers(value),
        partial(mask_partitions, sensitive=secrets.suspects),
        sorted(set(checks.settings.sensitive)),
    )
    evaluation.runner = evaluation.increment = IncrementalRunner(
        inputs.backend, evaluation.runner.optimizes, state, privacy
    )


def what_is_read(rule: Rule, runner: IncrementalRunner) -> str:
    measures = [count_if(rule.table.scope)]
    if isinstance(rule, RowRule):
        reasons = runner.reasons_to_read_all(rule.failing, measures, ())
    elif rule.passes_if is None:
        reasons = ["it runs code of its own"]
    else:
        reasons = runner.reasons_to_read_all(
            None, [*measures, *rule.measures], [rule.groups.query] if rule.groups else []
        )
    if reasons:
        return f"reads its columns in every file: {'; '.join(reasons)}"
    return "is merged from each file's state"
