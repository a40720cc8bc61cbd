"""Write the passed and the failed rows. Neither output shows until both are whole and hold every row."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

from sparkdq.backends.base import Layout, View
from sparkdq.engine.evaluation import Evaluation
from sparkdq.exceptions import DataAccessError
from sparkdq.io.outputs import Target
from sparkdq.io.outputs.draft import Draft, blaming, drafting
from sparkdq.sql import logic


def write(evaluation: Evaluation, targets: Mapping[View, Target]) -> None:
    inputs = evaluation.rules.inputs
    # Polars counts as it writes. Spark reads the input once for each output, and gains from counting first.
    is_embedded = inputs.backend.name == "polars"
    marks = evaluation.marks_for_now(count_first=not is_embedded)
    layouts = {view: _layout(evaluation, view, target) for view, target in targets.items()}
    frames = inputs.backend.export(marks, layouts)
    separator = str(inputs.source.description.get("delimiter", ",") if inputs.source else ",").replace("\t", ",")

    def sink(draft: Draft, rows: Any) -> Any:
        texts = inputs.backend.datasets[None].dataset.texts
        null_texts = {name: each.null_text for name, each in texts.items() if each.null_text}
        return draft.sink(rows, null_texts, separator, inputs.source.unquoted if inputs.source else {})

    with ExitStack() as stack:
        if is_embedded:
            drafts = {view: stack.enter_context(drafting(target)) for view, target in targets.items()}
            with blaming(*targets.values()):
                jobs = [sink(draft, frames[view]) for view, draft in drafts.items()]
                written = evaluation.count_during(jobs, marks)
        else:
            from sparkdq.io.outputs import spark

            session = next(iter(frames.values())).sparkSession
            far = {view: each for view, each in targets.items() if spark.is_for_the_cluster(each, session)}
            drafts = {view: stack.enter_context(drafting(each)) for view, each in targets.items() if view not in far}
            written = {view: spark.fill(draft, frames[view], sink) for view, draft in drafts.items()}
            spark.write_on_cluster({target: frames[view] for view, target in far.items()})
        _require_every_row(evaluation, written)
        for draft in drafts.values():
            with blaming(draft.target):
                draft.finish()
        # Should a run be killed between the two, its rows are better found missing than its findings.
        for view in sorted(drafts):
            with blaming(drafts[view].target):
                drafts[view].publish()


def _layout(evaluation: Evaluation, view: View, target: Target) -> Layout:
    inputs = evaluation.rules.inputs
    stored = inputs.backend.datasets[None]
    if target.keeps_text:
        return stored.as_text(view)
    if view != "passed":
        return stored.outputs(view)
    # A column whose strays have all been quarantined can have its type after all.
    strays = {name: logic.is_stray(value) for name, value in stored.schema.columns.items() if logic.has_strays(value)}
    typed = stored.outputs(view, without_strays=evaluation.never_passed(strays))
    if target.format != "jsonl" or not inputs.source:
        return typed
    # JSON has types of its own, which only a declared one overrides.
    own = {name for name in inputs.source.unquoted if not stored.dataset.texts[name].declared}
    texts = {name: index for index, name in stored.as_text(view) if name in own}
    return [(texts.get(name, index), name) for index, name in typed]


def _require_every_row(evaluation: Evaluation, written: Mapping[View, int]) -> None:
    for view, count in written.items():
        summary = evaluation.summary
        if count != (counted := summary.passed_records if view == "passed" else summary.failed_records):
            raise DataAccessError(
                f"{counted:,} rows {view} when the input was counted, but {count:,} when it was written, so nothing "
                "was saved. The input changed, or is not the same each time that it is computed."
            )
