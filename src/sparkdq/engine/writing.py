"""Write the passed and the failed rows. Neither output shows until both are whole and hold every row."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import partial
from typing import Any

from sparkdq.backends.base import Layout, View
from sparkdq.engine.copies import on_copies
from sparkdq.engine.evaluation import Evaluation
from sparkdq.engine.inputs import Inputs
from sparkdq.engine.loads import identify_load
from sparkdq.engine.stream_limits import reads_other_rows
from sparkdq.exceptions import DataAccessError
from sparkdq.io.outputs import Saved, Target, many_errors, spark
from sparkdq.io.outputs.cluster import ClusterDraft, cluster_drafting
from sparkdq.io.outputs.copies import copy_into
from sparkdq.io.outputs.draft import Draft, blaming, drafting
from sparkdq.io.outputs.loads import Load, Share
from sparkdq.io.partitions import partition_in_path
from sparkdq.sql import logic

Drafts = Mapping[View, Draft | ClusterDraft]


def write(
    evaluation: Evaluation, targets: Mapping[View, Target], load_id: str | None, record: Callable[[], None]
) -> dict[str, Saved]:
    """`record` is called at the end, while the rows that were saved can still be read."""
    inputs = evaluation.rules.inputs
    appends = any(target.mode == "append" for target in targets.values())
    with ExitStack() as stack:
        drafts = {view: stack.enter_context(_drafting(each, inputs)) for view, each in targets.items()}
        if _reads_the_input_twice(evaluation, drafts, hashes_rows=appends and load_id is None):
            stack.enter_context(_held_still(evaluation, drafts))
        with inputs.unchanged():
            load = identify_load(evaluation, load_id) if appends else None
            repeated = _begin_append(drafts, load) if load else {}
            pending = {view: draft for view, draft in drafts.items() if view not in repeated}
            written = _fill(evaluation, pending) if pending else {}
            _require_every_row(evaluation, written)
            if load and pending:
                for view, share in repeated.items():
                    _require_same_split(targets[view], share, Share(_counted(evaluation, view), load.suite))
            for draft in pending.values():
                with _blaming(draft):
                    draft.finish(partition_in_path(inputs.address, draft.target.name) if appends else {})
        # Should a run be killed between the two, its rows are better found missing than its findings.
        for view in sorted(pending):
            with _blaming(pending[view]):
                if not pending[view].publish():
                    del written[view]
        record()
    return {view: Saved(each.name, written.get(view, 0), view not in written) for view, each in targets.items()}


def _drafting(target: Target, inputs: Inputs) -> AbstractContextManager[Draft | ClusterDraft]:
    return cluster_drafting(target, inputs.session) if target.on_cluster else drafting(target)


def _reads_the_input_twice(evaluation: Evaluation, drafts: Drafts, hashes_rows: bool) -> bool:
    """Whether what is published would rest on more than the one pass that writes it."""
    rules = evaluation.rules
    if hashes_rows or any(map(_writes_when_published, drafts.values())):
        return True
    if "passed" not in drafts:
        return False
    crosses_rows = bool(rules.aggregate_rules) or any(reads_other_rows(rule.failing) for rule in rules.row_rules)
    return crosses_rows or evaluation.is_counted or rules.inputs.session is not None


def _writes_when_published(draft: Draft | ClusterDraft) -> bool:
    return isinstance(draft, ClusterDraft) and draft.writes_when_published


def _held_still(evaluation: Evaluation, drafts: Drafts) -> AbstractContextManager[None]:
    draft = drafts.get("passed") or drafts["failed"]
    # Once Spark's own commit has begun, it is too late to find that a file has changed.
    copies_files = any(map(_writes_when_published, drafts.values()))

    def copy(frame: Any, columns: Any) -> Any:
        with blaming(draft.target):
            return copy_into(draft, frame, columns)

    return on_copies(evaluation, copy, lambda each: not each.is_repeatable or (copies_files and bool(each.files)))


def _begin_append(drafts: Drafts, load: Load) -> dict[View, Share]:
    """The outputs that hold this load already, and what each has of it."""
    shares = {}
    for view, draft in drafts.items():
        with _blaming(draft):
            shares[view] = draft.begin_append(load)
    return {view: share for view, share in shares.items() if share}


def _fill(evaluation: Evaluation, drafts: Drafts) -> dict[View, int]:
    """Gives the number of rows that each draft got."""
    inputs = evaluation.rules.inputs
    # Polars counts as it writes. Spark reads the input once for each output, and gains from counting first.
    marks = evaluation.marks_for_now(count_first=inputs.session is not None)
    layouts = {view: _layout(evaluation, view, draft.target) for view, draft in drafts.items()}
    has_many = inputs.session is None and "failed" in drafts and many_errors.may_have_many_errors(marks)
    frames = inputs.backend.export(marks._replace(numbers_errors=has_many), layouts)
    separator = str(inputs.source.description.get("delimiter", ",") if inputs.source else ",").replace("\t", ",")

    def sink(draft: Draft, rows: Any) -> Any:
        dataset = inputs.backend.datasets[None].dataset
        null_texts = {name: each.null_text for name, each in dataset.texts.items() if each.null_text}
        unquoted = {**(inputs.source.unquoted if inputs.source else {}), **dict.fromkeys(dataset.nested, r"^[\[{]")}
        return draft.sink(rows, null_texts, separator, unquoted)

    if inputs.session is None:
        local = {view: draft for view, draft in drafts.items() if isinstance(draft, Draft)}
        run = partial(evaluation.count_during, marks=marks)
        with blaming(*(draft.target for draft in drafts.values()), ours_too=False):
            if has_many:
                counts = many_errors.write_in_two_steps(local, frames, marks, sink, run)
            else:
                counts = run([sink(draft, frames[view]) for view, draft in local.items()])
        return {view: counts[view] for view in drafts}
    written = {}
    for view, draft in drafts.items():
        expected = _counted(evaluation, view)
        with _blaming(draft):
            written[view] = (
                spark.fill(draft, frames[view], sink)
                if isinstance(draft, Draft)
                else draft.fill(frames[view], expected)
            )
    return written


def _layout(evaluation: Evaluation, view: View, target: Target) -> Layout:
    inputs = evaluation.rules.inputs
    stored = inputs.backend.datasets[None]
    if target.keeps_text:
        return stored.as_text(view)
    if view != "passed":
        shown = stored.outputs(view)
        return stored.with_json_text(shown) if target.format in ("jsonl", "excel") else shown
    # A column whose strays have all been quarantined can have its type after all.
    strays = {name: logic.is_stray(value) for name, value in stored.schema.columns.items() if logic.has_strays(value)}
    typed = stored.outputs(view, without_strays=evaluation.never_passed(strays))
    if target.format != "jsonl" or not inputs.source:
        return stored.with_json_text(typed) if target.format in ("jsonl", "excel") else typed
    # JSON has types of its own, which only a declared one overrides.
    own = {name for name in inputs.source.unquoted if not stored.dataset.texts[name].declared}
    texts = {name: index for index, name in stored.as_text(view) if name in own or name in stored.dataset.nested}
    return [(texts.get(name, index), name) for index, name in typed]


def _counted(evaluation: Evaluation, view: View) -> int:
    return evaluation.summary.passed_records if view == "passed" else evaluation.summary.failed_records


def _require_every_row(evaluation: Evaluation, written: Mapping[View, int]) -> None:
    for view, count in written.items():
        if count != (counted := _counted(evaluation, view)):
            raise DataAccessError(
                f"{counted:,} rows {view} when the input was counted, but {count:,} when it was written, so nothing "
                "was saved. The input changed, or is not the same each time that it is computed."
            )


def _require_same_split(target: Target, held: Share, now: Share) -> None:
    """A retry that completes the other output must part the rows as the first run did."""
    if held != now:
        raise target.refusal(
            f"it holds {held.rows:,} rows of this input, but the checks or their results have changed since, so "
            "completing the other output would lose or repeat rows. Run the suite that it was appended with"
        )


@contextmanager
def _blaming(draft: Draft | ClusterDraft) -> Iterator[None]:
    with blaming(draft.target), spark.in_plain_words() if isinstance(draft, ClusterDraft) else nullcontext():
        yield
