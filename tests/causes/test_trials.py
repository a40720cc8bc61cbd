"""Planted causes are found, and none is made up. `python -m tests.causes.trials` runs more."""

from tests.causes.trials import KINDS, successes


def test_the_first_cause_is_the_planted_one():
    assert successes(KINDS, trials=30, rows=10_000).total() >= 27


def test_random_failures_have_no_cause():
    assert successes([None], trials=50, rows=5_000).total() >= 49
