"""The long mode: `python -m tests.differential --help`."""

import sys
import tempfile
from argparse import ArgumentParser
from contextlib import ExitStack
from itertools import cycle
from pathlib import Path
from random import Random

from tests.differential.compare_expressions import compare_expressions
from tests.differential.compare_rewrites import compare_rewrites
from tests.differential.compare_suites import compare_suites
from tests.differential.expressions import FORMS
from tests.differential.forms import FAMILIES
from tests.differential.suites import DRAWS
from tests.oracle import draws as oracle
from tests.oracle.compare import compare_with_oracle
from tests.support import sessions
from tests.support.engines import Engine


def batches(random, choices, total, size):
    """Every choice comes up before any is repeated."""
    queue = [each for _ in range(total // len(choices) + 1) for each in random.sample(choices, len(choices))][:total]
    return [queue[start : start + size] for start in range(0, total, size)]


def disagreements(options, sparks):
    random = Random(options.seed)
    if options.expressions:
        forms = [form for form in FORMS if form.family in (options.family or FAMILIES) and options.match in form.text]
        for batch, depth in zip(batches(random, forms, options.expressions, 120), cycle(options.depth)):
            yield from compare_expressions(random, sparks, batch, depth)
    if options.checks:
        names = [name for name in DRAWS if options.match in name]
        for batch, rows in zip(batches(random, names, options.checks, 100), cycle([60, 60, 150, 1, 60, 8, 60, 0])):
            yield from compare_suites(random, sparks, batch, rows)
    if options.rewrites:
        names = [name for name in DRAWS if options.match in name]
        # Some rewrites need a suite in which only one check can fail.
        for engine in [Engine(), *sparks]:
            sizes = [(options.rewrites * 9 // 10, 30), (options.rewrites // 10, 1)]
            suites = [batch for total, size in sizes for batch in batches(random, names, total, size)]
            for batch, rows in zip(suites, cycle([60, 8, 150, 1, 3, 60, 0])):
                yield from compare_rewrites(random, engine, batch, rows)
    if options.oracle:
        names = [name for name in oracle.DRAWS if options.match in name]
        shapes = cycle([40, 8, 3, 40, 0, 1, 12]), cycle([True, True, False])
        for batch, rows, ties in zip(batches(random, names, options.oracle, 35), *shapes, strict=False):
            yield from compare_with_oracle(random, [Engine(), *sparks], batch, rows, ties=ties)


def main():
    parser = ArgumentParser(description="Compare Polars, real Spark and the oracle on drawn SQL and drawn suites.")
    parser.add_argument("--expressions", type=int, default=0, help="how many expressions to draw")
    parser.add_argument("--checks", type=int, default=0, help="how many pairs of a check and a frame to draw")
    parser.add_argument("--oracle", type=int, default=0, help="how many such pairs to hold to the oracle")
    parser.add_argument("--rewrites", type=int, default=0, help="how many to run with and without rewrites")
    parser.add_argument("--family", choices=FAMILIES, action="append", help="start each expression from these only")
    parser.add_argument("--match", default="", help="draw only the forms or the checks that hold this text")
    parser.add_argument("--depth", type=int, nargs="+", default=[0, 1, 2], help="how deep forms nest, taken in turn")
    parser.add_argument("--engines", nargs="*", choices=sessions.KINDS, default=["ansi", "legacy"])
    parser.add_argument("--seed", type=int, default=0)
    options, count = parser.parse_args(), 0
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        spark = stack.enter_context(sessions.local_spark(Path(folder))) if options.engines else None
        for problem in disagreements(options, [sessions.engine(kind, spark, Path(folder)) for kind in options.engines]):
            print(problem, flush=True)
            count += 1
        drawn = f"{options.expressions:,} expressions, {options.checks:,} checks, {options.oracle:,} for the oracle"
        drawn += f" and {options.rewrites:,} for the rewrites"
        engines = f"Spark {spark.version} ({', '.join(options.engines)})" if spark else "Polars alone"
        print(f"{engines}: {drawn}, {count} disagreements")
    return bool(count)


if __name__ == "__main__":
    sys.exit(main())
