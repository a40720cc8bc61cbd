"""Say which input a run appends, so that an output can tell a retry from a new load."""

from __future__ import annotations

from dataclasses import replace

from sparkdq.backends.database.selection import table_under_test
from sparkdq.backends.runner import Runner
from sparkdq.engine.evaluation import Evaluation
from sparkdq.engine.rules import marks_rows
from sparkdq.io.inputs import Inputs
from sparkdq.io.opening import STANDARD_INPUT
from sparkdq.io.outputs.databases.drafting import digest_in_database
from sparkdq.io.outputs.loads import Load, describe_files, digest
from sparkdq.locations import Location
from sparkdq.plan.queries import Digest
from sparkdq.plan.relations import Scan


def identify_load(evaluation: Evaluation, load_id: str | None, known: Load | None, in_database: bool = False) -> Load:
    """The input with the checks that split it. `known` is the input, if it was identified as the run began."""
    checks = [
        (type(each).__name__, each._dq_parameters(), each._dq_options().where, each._dq_options().group_by)
        for each in (rule.check for rule in evaluation.rules.all)
        if each.severity in evaluation.rules.fail_levels and marks_rows(each)
    ]
    inputs = evaluation.inputs
    if known is None or not inputs.backend.datasets[None].snapshot.is_repeatable:
        known = identify_input(inputs, evaluation.runner, load_id, in_database)
    return replace(known, suite=digest(repr(checks)))


def identify_input(inputs: Inputs, runner: Runner, load_id: str | None, in_database: bool = False) -> Load:
    """Plain files are known by their addresses and bytes, and any other input by its addresses and rows.

    With `in_database`, a table that is checked in its database is hashed there too.
    """
    load = _by_content(inputs, runner, in_database) if load_id is None else Load(digest(load_id), "", is_named=True)
    about = inputs.source.description if inputs.source else {}
    if inputs.address is None or inputs.address == STANDARD_INPUT:
        return load
    return replace(load, address=digest(Location.of(inputs.address), *map(about.get, ("sheet", "table", "query"))))


def _by_content(inputs: Inputs, runner: Runner, in_database: bool) -> Load:
    about = inputs.source.description if inputs.source else {}
    is_table = about.get("format") in ("delta", "iceberg")
    files = describe_files(inputs.source.files if inputs.source else {}, str(about.get("sheet", "")), not is_table)
    if files and not is_table:
        return Load(digest(sorted(files)), "", files)
    places = [Location.of(inputs.address)] if inputs.address else inputs.locations_of(None) or ()
    if in_database and (table := table_under_test(runner.backend)):
        rows = digest_in_database(table)
    else:
        (rows,) = runner.answers(Digest(Scan(), reason="tell this input from those appended before"))
    return Load(digest(sorted(set(map(str, places))), about.get("table"), rows), "", files)
