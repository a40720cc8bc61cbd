"""Write the passed and the failed rows. Neither output shows until both are whole and hold every row."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from contextlib import ExitStack
from functools import cache, partial

from sparkdq.backends.base import Backend
from sparkdq.backends.database.selection import select_rows, table_under_test
from sparkdq.backends.stored import Stored
from sparkdq.engine.completing import is_to_be_completed
from sparkdq.engine.destination import Before
from sparkdq.engine.evaluation import Evaluation
from sparkdq.engine.holding import HeldRows, superseded
from sparkdq.engine.loads import identify_load
from sparkdq.engine.stream_limits import reads_other_rows
from sparkdq.exceptions import DataAccessError
from sparkdq.io.outputs import Saved, Target
from sparkdq.io.outputs.column_types import naming_ambiguity
from sparkdq.io.outputs.copies import copy_into
from sparkdq.io.outputs.databases.draft import TableDraft
from sparkdq.io.outputs.databases.drafting import inserted, table_drafting
from sparkdq.io.outputs.deliveries import partitions_of, with_spellings
from sparkdq.io.outputs.draft import Draft, blaming
from sparkdq.io.outputs.filling import AnyDraft, blaming_draft, draft_of, fill
from sparkdq.io.outputs.loads import Load, MovedError, Share
from sparkdq.io.outputs.replacing import Partitions
from sparkdq.io.outputs.targets import Held
from sparkdq.io.partitions import partition_in_path
from sparkdq.plan.queries import Layout, View
from sparkdq.plan.table import PASSED_REFERENCE
from sparkdq.sql import logic
from sparkdq.sql.expression import find

Drafts = Mapping[View, AnyDraft]


def write(
    evaluation: Evaluation,
    targets: Mapping[View, Target],
    load_id: str | None,
    record: Callable[[], None],
    on_published: Callable[[View], None],
    is_open: Callable[[], bool] | None = None,
    before: Before | None = None,
    held_rows: HeldRows | None = None,
) -> dict[str, Saved]:
    """`record` is called at the end, while the rows that were saved can still be read.

    `on_published` is called for each output as it shows. If `is_open` gives False, the passed rows are held back.
    """
    inputs, appends = evaluation.inputs, any(target.mode == "append" for target in targets.values())
    before = before if PASSED_REFERENCE in _columns_read(evaluation) else None
    if is_open and appends and "failed" in targets and targets["failed"].on_cluster:
        raise targets["failed"].refusal("the cluster cannot replace the rows of a held load. Run without Spark")
    with naming_ambiguity(inputs.backend.datasets[None].dataset.texts), ExitStack() as stack:
        files = {view: stack.enter_context(draft_of(each, inputs)) for view, each in targets.items() if not each.table}
        tables = stack.enter_context(
            table_drafting({view: each for view, each in targets.items() if each.table}, inputs)
        )
        drafts: Drafts = {view: tables.get(view) or files[view] for view in targets}
        reads_twice = _reads_the_input_twice(evaluation, drafts, bool(is_open) or (appends and load_id is None))
        copies = _copies(evaluation, drafts) if reads_twice else None
        is_fresh = evaluation.figures is None or copies is not None
        stack.enter_context(evaluation.afresh(copies))
        with evaluation.runner.unchanged():
            loads = _identify_loads(evaluation, targets, load_id, before and before.load) if appends else {}
            is_held = is_open is not None and not is_open()
            if any(each.replaces_partitions for each in targets.values()):
                first = targets.get("passed") or targets["failed"]
                partitions = (before and before.partitions) or partitions_of(inputs, first)
                repeated = _begin_replacing(evaluation, drafts, loads, partitions, is_held)
                if set(partitions.values.columns) == set(partition_in_path(inputs.address, first.name)):
                    held_rows = held_rows or "replace"  # Whatever was at this address was of the same partition.
            else:
                repeated = _begin_append(drafts, loads)
            if before:
                _guard(drafts["passed"], before, loads["passed"], "passed" in repeated)
            if appends and isinstance(quarantine := drafts.get("failed"), Draft):
                _supersede(quarantine, loads["failed"], held_rows, is_retry=bool(repeated))
            if len(repeated) == 1 and _is_out_of_date(evaluation, drafts, loads, repeated):
                repeated = dict.fromkeys(drafts, *repeated.values())
            pending = {view: draft for view, draft in drafts.items() if view not in repeated}
            held = _hold(evaluation, pending, loads) if is_held and "passed" in pending else None
            written = _keep_in_database(evaluation, pending)
            if rest := {view: draft for view, draft in pending.items() if view not in written}:
                _require_own_values(evaluation, rest)
                written |= _fill(evaluation, rest, is_fresh)
            _require_every_row(evaluation, written)
            for view, share in repeated.items() if pending and held is None else ():
                _require_same_split(targets[view], share, Share(_counted(evaluation, view), loads[view].suite))
            for draft in pending.values():
                with blaming_draft(draft):
                    draft.finish(partition_in_path(inputs.address, draft.target.name) if appends else {})
        written = _publish(pending, written, loads, on_published, passed_first=bool(before or is_open))
        if isinstance(quarantine := drafts.get("failed"), Draft):
            with blaming_draft(quarantine):
                quarantine.remove_superseded()
        record()
    saved: dict[str, Saved] = {
        view: Saved(each.name, written.get(view, 0), view not in written) for view, each in targets.items()
    }
    return saved if held is None else {**saved, "passed": Held.back(targets["passed"].name, held)}


def _supersede(quarantine: Draft, load: Load, choice: HeldRows | None, is_retry: bool) -> None:
    """A load with an id of its own, or one that has landed before, is no fix of another unless it is said to be."""
    with blaming_draft(quarantine):
        choice = choice or ("keep" if load.is_named or is_retry else None)
        quarantine.superseded = superseded(quarantine.held_marks(), load, choice)


def _is_out_of_date(
    evaluation: Evaluation, drafts: Drafts, loads: Mapping[View, Load], landed: Collection[View]
) -> bool:
    """Of a load that one output has. Only folders and Delta and Iceberg tables tell what has happened since."""
    passed, failed = drafts.get("passed"), drafts.get("failed")
    if type(passed) is not Draft or type(failed) is not Draft or passed.target.replaces_partitions:
        return False
    partition = partition_in_path(evaluation.inputs.address, passed.target.name)
    return not is_to_be_completed(passed, failed, loads["failed"], landed, partition)


def _hold(evaluation: Evaluation, pending: dict[View, AnyDraft], loads: Mapping[View, Load]) -> int:
    """Take the passed rows out of what is to be written, and give their number."""
    del pending["passed"]
    if loads and isinstance(quarantine := pending.get("failed"), Draft):
        quarantine.hold(loads["failed"])
    return _counted(evaluation, "passed")


def _guard(draft: AnyDraft, before: Before, load: Load, has_landed: bool) -> None:
    """Let the passed rows land only on the very rows that they were checked against."""
    assert isinstance(draft, Draft)
    if load.id != before.load.id:
        raise draft.target.refusal("the input is not the same each time that it is computed. Give the load an id")
    with blaming_draft(draft):
        if has_landed != before.has_landed:
            raise MovedError
    draft.seen = before.seen


def _publish(
    drafts: Drafts,
    rows: Mapping[View, int],
    loads: Mapping[View, Load],
    on_published: Callable[[View], None],
    passed_first: bool,
) -> dict[View, int]:
    """Gives the rows of each output, but for those to which another run has just appended the same load."""
    tables = {view: draft for view, draft in drafts.items() if isinstance(draft, TableDraft)}
    with inserted(tables, rows) as repeated:
        for view, share in repeated.items() if len(repeated) < len(drafts) else ():
            _require_same_split(drafts[view].target, share, Share(rows[view], loads[view].suite))
        written = {}
        # Should a run be killed between the two, its rows are better found missing than its findings.
        # But the commit that may lose a race goes first, and so does the one that settles how a retry splits the rows.
        for view in sorted(drafts, reverse=passed_first):
            with blaming_draft(drafts[view]):
                if drafts[view].publish() and view not in repeated:
                    written[view] = rows[view]
                    on_published(view)
    return written


def _keep_in_database(evaluation: Evaluation, drafts: Drafts) -> dict[View, int]:
    """Fill the tables whose rows need not leave the data's database. Gives the number of rows that each got."""
    backend, kept = evaluation.runner.backend, {}
    if table_under_test(backend) and all(each.snapshot.is_repeatable for each in backend.datasets.values()):
        for view, draft in drafts.items():
            if isinstance(draft, TableDraft):
                evaluation.summary()  # A user's query runs read-only before it runs anywhere else.
                if selected := select_rows(backend, evaluation.counted_view(view)):
                    with blaming_draft(draft):
                        kept[view] = draft.keep(selected)
    return {view: rows for view, rows in kept.items() if rows is not None}


def _require_own_values(evaluation: Evaluation, drafts: Drafts) -> None:
    """Rows that pass through this machine, from one table to another, must arrive as they left."""
    source = evaluation.inputs.source
    target = next((each.target for each in drafts.values() if isinstance(each, TableDraft)), None)
    if target and source and source.altered_column and (name := source.altered_column()) is not None:
        raise target.refusal(
            f'these rows pass through this machine, which would change a value of "{name}": an infinite time, an '
            "interval with months, or an array that has several dimensions or does not start at 1. Cast the column "
            "to text in a query"
        )


def _reads_the_input_twice(evaluation: Evaluation, drafts: Drafts, looks_first: bool) -> bool:
    """Whether what is published would rest on more than the one pass that writes it."""
    rules = evaluation.rules
    if looks_first or any(draft.writes_when_published for draft in drafts.values()):
        return True
    if "passed" not in drafts:
        return False
    crosses_rows = rules.counts_before_writing or any(reads_other_rows(rule.failing) for rule in rules.row_rules)
    return crosses_rows or evaluation.figures is not None or not evaluation.inputs.backend.shares_scans


def _copies(evaluation: Evaluation, drafts: Drafts) -> Backend | None:
    """A backend on private copies of the inputs that could differ from pass to pass. None if none could."""
    backend, draft = evaluation.inputs.backend, drafts.get("passed") or drafts["failed"]
    # Once the cluster's own commit has begun, it is too late to find that a file has changed.
    copies_files = any(each.writes_when_published for each in drafts.values())
    given = {name: each for name, each in backend.datasets.items() if name not in backend.derivations}

    def copied(stored: Stored, columns: Collection[str] | None = None) -> Stored:
        return stored.on_copy(copy_into(draft, stored.frame, columns))

    copies = {}
    with evaluation.runner.unchanged(), blaming(draft.target):
        for name, columns in _columns_read(evaluation).items():
            stored = given.get(name)
            if stored and (not stored.snapshot.is_repeatable or (copies_files and stored.snapshot.files)):
                copies[name] = copied(stored, columns)
        if not copies and all(backend.datasets[name].snapshot.is_repeatable for name in backend.derivations):
            return None
        on_copies = type(backend)({**given, **copies}, backend.time_zone)
        for derivation in backend.derivations.values():
            on_copies.derive(derivation, copied)
    return on_copies


def _columns_read(evaluation: Evaluation) -> Mapping[str | None, Collection[str] | None]:
    """In lower case, those that checks read of each reference. The data and a query's tables keep them all."""
    columns: dict[str, set[str]] = {}
    for table in (rule.table for rule in evaluation.rules.all):
        for name, reference in table.references.items():
            # SQL that joins a row to its match records the columns of both in the data's table.
            read = find([*reference.used.values(), *table.used.values()], "column")
            columns.setdefault(name, set()).update(each.value.lower() for each in read)
    queried = (source.dataset for each in evaluation.inputs.backend.derivations.values() for source in each.sources)
    return dict([(None, None), *columns.items(), *((name, None) for name in queried)])


def _identify_loads(
    evaluation: Evaluation, targets: Mapping[View, Target], load_id: str | None, known: Load | None
) -> dict[View, Load]:
    is_in_place = known is None and table_under_test(evaluation.runner.backend) is not None
    identify = cache(partial(identify_load, evaluation, load_id, known))
    return {view: identify(is_in_place and each.table is not None) for view, each in targets.items()}


def _begin_append(drafts: Drafts, loads: Mapping[View, Load]) -> dict[View, Share]:
    """The outputs that hold their load already, and what each has of it."""
    shares = {}
    for view, load in loads.items():
        with blaming_draft(drafts[view]):
            shares[view] = drafts[view].begin_append(load)
    return {view: share for view, share in shares.items() if share}


def _begin_replacing(
    evaluation: Evaluation, drafts: Drafts, loads: Mapping[View, Load], partitions: Partitions, is_held: bool
) -> dict[View, Share]:
    """A replacement is made again by a retry. Only a held load leaves out a quarantine that has it already."""
    repeated: dict[View, Share] = {}
    for view, draft in drafts.items():
        assert isinstance(draft, Draft)
        own = with_spellings(evaluation.inputs, partitions) if view == "failed" else partitions
        with blaming_draft(draft):
            if draft.begin_replacing(loads[view], own, view) and is_held and view == "failed":
                repeated[view] = Share(0, loads[view].suite)
    return repeated


def _fill(evaluation: Evaluation, drafts: Drafts, is_fresh: bool) -> dict[View, int]:
    """Gives the number of rows that each draft got."""
    if not evaluation.inputs.backend.shares_scans:
        evaluation.summary()  # Each output then reads the input again, and can leave out the checks that held.
    layouts = {view: _with_own_quotes(evaluation, view, draft.target) for view, draft in drafts.items()}
    return evaluation.write(layouts, partial(fill, drafts, evaluation.inputs, partial(_counted, evaluation)), is_fresh)


def _with_own_quotes(evaluation: Evaluation, view: View, target: Target) -> Layout:
    """A view's layout. From JSON to JSON Lines, a column that mixes strings with other values is its JSON text."""
    inputs, layout = evaluation.inputs, _layout(evaluation, view, target)
    hidden = inputs.source.json_texts if inputs.source and target.format == "jsonl" else {}
    positions = inputs.backend.datasets[None].positions
    return [(positions[hidden[name]] if name in hidden else index, name) for index, name in layout]


def _layout(evaluation: Evaluation, view: View, target: Target) -> Layout:
    inputs = evaluation.inputs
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
    return evaluation.summary().passed_records if view == "passed" else evaluation.summary().failed_records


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
