"""Chance draws checks that could never fail. Those are refused, so a comparison of verdicts draws again."""

from sparkdq import CheckSet
from sparkdq.exceptions import InvalidCheckConfigurationError
from sparkdq.linting import lint
from sparkdq.sql.syntax.tokens import RefusedSqlError


def is_idle(entry, data, references):
    try:
        mistakes = lint(CheckSet().add_checks_from_dicts([entry]), data, references=references)
    except InvalidCheckConfigurationError:
        return True
    return any(isinstance(each, InvalidCheckConfigurationError | RefusedSqlError) for each in mistakes)


def draw_busy(draw, data, references):
    """The first drawn entry that is not refused. A kind that is always refused is a failure."""
    entries = (draw() for _ in range(20))
    return next(entry for entry in entries if not is_idle(entry, data, references))
