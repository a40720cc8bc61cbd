"""Compare drawn expressions row by row."""

import re

from tests.differential import evaluation
from tests.differential.evaluation import Failure, same
from tests.differential.expressions import draw
from tests.differential.frames import ZONES, draw_frame, plain
from tests.differential.on_databases import compare_apart, embedded_parts_of_sql, held, split_engines
from tests.support.engines import Engine

_YEAR_0, _YEAR_10000 = -719_528, 2_932_897


def compare_expressions(random, engines, forms, depth, rows=150):
    """Draw one frame, one zone and one expression from each form. Gives a line for each disagreement."""
    frame, zone = draw_frame(random, rows), random.choice(ZONES)
    (databases, sparks), problems = split_engines(engines), []
    for aggregates in (False, True):
        drawn = [draw(random, form, depth) for form in forms if (form.word == "aggregate") == aggregates]
        if drawn and (sparks or not databases):
            problems += _compare(frame, zone, drawn, sparks, aggregates)
        for database in databases if drawn else []:
            problems += _compare_on_database(database, frame, zone, drawn, aggregates)
    return problems


def _compare_on_database(database, frame, zone, drawn, aggregates):
    drawn, frame = held(database, frame, drawn), database.fit(frame)
    with database.active(), database.in_zone(zone):
        table = database.load(frame)

        def compare(batch):
            answers = {database.label: evaluation.ours(database, table, [each.text for each in batch])}
            return _differences(frame, zone, batch, answers, aggregates)

        reasons = embedded_parts_of_sql(database, table, [each.text for each in drawn])
        return compare_apart(database, drawn, reasons, compare)


def _compare(frame, zone, drawn, sparks, aggregates):
    texts, answers = [each.text for each in drawn], {}
    for spark in sparks:
        with spark.active(), spark.in_zone(zone):
            loaded = spark.load(frame)
            answers[spark.label] = evaluation.ours(spark, loaded, texts)
            if spark.is_authority:
                answers["plain Spark"] = evaluation.plain_spark(
                    spark, loaded, [_plain_text(each, aggregates) for each in drawn], aggregates
                )
    return _differences(frame, zone, drawn, answers, aggregates)


def _differences(frame, zone, drawn, answers, aggregates):
    embedded = Engine()
    with embedded.in_zone(zone):
        expected = evaluation.ours(embedded, frame, [each.text for each in drawn])
    found = (
        (
            each,
            label,
            _difference(each, expected[index], answer[index], label == "plain Spark", None if aggregates else frame),
        )
        for label, answer in answers.items()
        for index, each in enumerate(drawn)
    )
    against = {}
    for each, label, problem in found:
        if problem:
            against.setdefault(f"{each.text}  [{zone}]  {problem}", []).append(label)
    return [f"{problem}  (Polars against {', '.join(labels)})" for problem, labels in against.items()]


def _plain_text(drawn, aggregates):
    return drawn.text if not drawn.departs else "count(1)" if aggregates else "1"


def _raised_on_a_value(failure):
    # A bad LIKE pattern in a column is found on a row, but raised as an analysis error.
    return not failure.startswith(("Analysis", "Parse")) or "INVALID_FORMAT.ESC_" in failure


def _is_a_signed_year(drawn, type, ours, theirs):
    """A stated departure: our `yyyy` reads four digits, and plain Spark's also `-2147` and `+12345`."""
    if "yyyy" not in drawn.text or ours is not None or theirs is None or not type.startswith(("date", "timestamp")):
        return False
    days = theirs if type == "date" else theirs // 86_400_000_000
    return not _YEAR_0 <= days < _YEAR_10000


def _difference(drawn, embedded, other, is_plain, frame):
    # Plain Spark may raise where no TryEval can reach: in an aggregate, in a window, or while it plans.
    if is_plain and (drawn.departs or (isinstance(other, Failure) and _raised_on_a_value(other))):
        return None
    if isinstance(embedded, Failure) or isinstance(other, Failure):
        return f"Polars raised {embedded}" if isinstance(embedded, Failure) else f"it raised {other}"
    if embedded[0] != other[0]:
        return f"the types are {embedded[0]} and {other[0]}"
    for row, (one, two) in enumerate(zip(embedded[1], other[1], strict=True)):
        if is_plain and _is_a_signed_year(drawn, other[0], one, two):
            continue
        # Where a part raises, plain Spark has no answer for the whole.
        if not same(one, two, drawn.rough) and not (is_plain and two is None and not drawn.simple):
            names = [] if frame is None else dict.fromkeys(re.findall(r"\b[a-z]+_[12]\b", drawn.text))
            inputs = ", ".join(f"{name}={plain(frame[name])[row]!r}" for name in names)
            return f"{one!r} and {two!r} at row {row} ({inputs})"
    return None
