"""Make every rewrite apply to small test data, and see which did."""

from contextlib import ExitStack, contextmanager
from importlib import import_module
from unittest import mock

from sparkdq.plan.relations import Flag, steps


@contextmanager
def thresholds_at_zero(engine):
    """Every table counts as large, and any keys as close enough together for bitmaps."""
    with ExitStack() as stack:
        name = "spark" if engine.name == "spark" else "polars"
        stack.enter_context(mock.patch(f"sparkdq.backends.{name}.estimates.LARGE", 0))
        stack.enter_context(mock.patch("sparkdq.optimize.spark.bitmaps._SPARSE", 1))
        yield


@contextmanager
def queries_run(name):
    """A list that gets each query, as the backend of this name is given it."""
    module = import_module(f"sparkdq.backends.{name}.backend")
    backend, queries = getattr(module, f"{name.title()}Backend"), []
    run = backend.run

    def watched(self, batch):
        queries.extend(batch)
        return run(self, batch)

    with mock.patch.object(backend, "run", watched):
        yield queries


def rewrites_in(queries):
    return {name for query in queries for name in query.rewrites}


def conditions_in(queries):
    """The conditions of each query that evaluates checks."""
    return [step.conditions for query in queries for step in steps(query.input) if isinstance(step, Flag)]
