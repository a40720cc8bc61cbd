"""Compare on a database so that nothing hides, and keep count of what ran where.

What runs embedded is compared with itself. So what the database can run whole goes apart from the rest, and a batch
that is run again embedded is split until the guilty entry stands alone.
"""

import logging
import re
from collections import defaultdict
from contextlib import contextmanager
from logging.handlers import BufferingHandler

import polars as pl

from sparkdq.engine.rules import RowRule
from sparkdq.exceptions import SparkDQError
from sparkdq.io.inputs import open_inputs
from sparkdq.management import Settings
from sparkdq.plan import Table
from tests.support.databases import DatabaseEngine
from tests.support.engines import NOW

# There is one for each database's name.
TALLIES = defaultdict(lambda: Tally())


class Tally:
    """An entry is a drawn expression or check, on one frame."""

    def __init__(self):
        self.compared = self.inside = self.left_out = 0
        self.embedded, self.run_again = [], []

    def __str__(self):
        return (
            f"{self.compared:,} pairs compared, {self.inside / max(self.compared, 1):.1%} wholly in the database, "
            f"{len(self.run_again):,} run again embedded, {self.left_out:,} left out for their types"
        )

    def lines(self):
        """Why each entry did not run wholly in the database, the commonest reason first."""
        by_reason = defaultdict(list)
        for entry, reasons in self.embedded:
            for reason in dict.fromkeys(reasons):
                by_reason[reason].append(entry)
        for reason, entries in sorted(by_reason.items(), key=lambda pair: -len(pair[1])):
            yield f"{len(entries):,} embedded for {reason}, such as {min(entries, key=len)}"
        yield from (f"{entry}  {message}" for entry, message in self.run_again)


def split_engines(engines):
    """The databases among them, and the others."""
    databases = [each for each in engines if isinstance(each, DatabaseEngine)]
    return databases, [each for each in engines if each not in databases]


def held(database, frame, entries):
    """The entries that name no column of the frame which the database cannot hold. The rest are counted."""
    lacking = set(database.lacks(frame))
    kept = [entry for entry in entries if lacking.isdisjoint(re.findall(r"\w+", _shown(entry)))]
    TALLIES[database.name].left_out += len(entries) - len(kept)
    return kept


def embedded_parts_of_sql(database, table, texts):
    """For each text, why parts of it would run embedded."""
    inputs = open_inputs(table, None, Settings(), database.time_zone, NOW)

    def reasons(text):
        try:
            return inputs.backend.embedded_parts([Table(inputs.catalog).sql(text)])
        except SparkDQError:
            return ["SQL that is refused"]

    return list(map(reasons, texts))


def embedded_parts_of_checks(result):
    """For each check of a run, why parts of it would run embedded."""
    evaluation = result._evaluation
    return [evaluation.inputs.backend.embedded_parts(*_parts(rule)) for rule in evaluation.rules.all]


def _parts(rule):
    if isinstance(rule, RowRule):
        return [rule.failing], []
    return [rule.table.scope, *rule.measures], [rule.groups.query.input] if rule.groups else []


def compare_checks_apart(database, suite, table, references, zone, compare):
    if not suite:
        return []
    reasons = embedded_parts_of_checks(database.validate(table, suite, references=references, time_zone=zone))
    return compare_apart(database, suite, reasons, compare)


def compare_apart(database, entries, reasons, compare):
    """`reasons` has each entry's embedded parts. `compare` gives the disagreements on some of the entries."""
    tally, run_again = TALLIES[database.name], {}

    def narrow(indexes):
        with queries_run_again() as messages:
            problems, error = _attempt(compare, [entries[index] for index in indexes])
        if not (error or messages):
            return problems
        if len(indexes) == 1:
            run_again.update({indexes[0]: messages[0]} if messages else {})
            return problems or ([f"{_shown(entries[indexes[0]])}  on {database.label} raised {error}"] if error else [])
        half = len(indexes) // 2
        problems += narrow(indexes[:half]) + narrow(indexes[half:])
        return problems or ([f"{len(indexes)} together on {database.label} raised {error}"] if error else [])

    inside = [index for index, each in enumerate(reasons) if not each]
    outside = [index for index, each in enumerate(reasons) if each]
    mixed = sorted(outside + inside[: len(outside)])
    problems = [problem for indexes in (inside, mixed) if indexes for problem in narrow(indexes)]
    tally.compared += len(entries)
    tally.inside += len(set(inside) - run_again.keys())
    tally.embedded += [(_shown(entries[index]), reasons[index]) for index in outside]
    tally.run_again += [(_shown(entries[index]), message) for index, message in run_again.items()]
    return list(dict.fromkeys(problems))


def _attempt(compare, entries):
    try:
        return compare(entries), None
    except (Exception, pl.exceptions.PanicException) as error:
        return [], f"{type(error).__name__}: {str(error).strip()[:300]}"


def _shown(entry):
    return str(getattr(entry, "text", entry))


@contextmanager
def queries_run_again():
    """A list that gets, at the end, the message for each query that was run again embedded."""
    logger, handler, messages = logging.getLogger("sparkdq"), BufferingHandler(capacity=10**9), []
    level, propagates = logger.level, logger.propagate
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    logger.propagate = False  # Every query is logged at this level, which would bury a failure.
    try:
        yield messages
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
        logger.propagate = propagates
        logged = (record.getMessage() for record in handler.buffer)
        messages += [message for message in logged if message.startswith("run again embedded")]
