"""The long mode: `python -m tests.differential --help`."""

import signal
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
from tests.differential.on_databases import TALLIES
from tests.differential.suites import DRAWS
from tests.oracle import draws as oracle
from tests.oracle.compare import compare_with_oracle
from tests.support import databases, sessions
from tests.support.engines import Engine
from tests.support.servers import local_postgres


def batches(random, choices, total, size):
    """Every choice comes up before any is repeated."""
    queue = [each for _ in range(total // len(choices) + 1) for each in random.sample(choices, len(choices))][:total]
    return [queue[start : start + size] for start in range(0, total, size)]


def disagreements(options, engines):
    random = Random(options.seed)
    if options.expressions:
        forms = [form for form in FORMS if form.family in (options.family or FAMILIES) and options.match in form.text]
        for batch, depth in zip(batches(random, forms, options.expressions, 120), cycle(options.depth)):
            yield from compare_expressions(random, engines, batch, depth)
    if options.checks:
        names = [name for name in DRAWS if options.match in name]
        for batch, rows in zip(batches(random, names, options.checks, 100), cycle([60, 60, 150, 1, 60, 8, 60, 0])):
            yield from compare_suites(random, engines, batch, rows)
    if options.rewrites:
        names = [name for name in DRAWS if options.match in name]
        # Some rewrites need a suite in which only one check can fail.
        for engine in [Engine(), *engines]:
            sizes = [(options.rewrites * 9 // 10, 30), (options.rewrites // 10, 1)]
            suites = [batch for total, size in sizes for batch in batches(random, names, total, size)]
            for batch, rows in zip(suites, cycle([60, 8, 150, 1, 3, 60, 0])):
                yield from compare_rewrites(random, engine, batch, rows)
    if options.oracle:
        names = [name for name in oracle.DRAWS if options.match in name]
        shapes = cycle([40, 8, 3, 40, 0, 1, 12]), cycle([True, True, False])
        for batch, rows, ties in zip(batches(random, names, options.oracle, 35), *shapes, strict=False):
            yield from compare_with_oracle(random, [Engine(), *engines], batch, rows, ties=ties)


def start_sparks(stack, kinds):
    if not kinds:
        return []
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    spark = stack.enter_context(sessions.local_spark(folder))
    return [sessions.engine(kind, spark, folder) for kind in kinds]


def start_databases(stack, kinds, addresses):
    def own_postgres():
        return stack.enter_context(local_postgres())

    return [stack.enter_context(databases.engine(kind, addresses, own_postgres)) for kind in kinds]


def main():
    # So that `timeout` and `kill` also stop our server and drop our schema.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    parser = ArgumentParser(
        description="Compare Polars, Spark, databases and the oracle on drawn SQL and drawn suites."
    )
    parser.add_argument("--expressions", type=int, default=0, help="how many expressions to draw")
    parser.add_argument("--checks", type=int, default=0, help="how many pairs of a check and a frame to draw")
    parser.add_argument("--oracle", type=int, default=0, help="how many such pairs to hold to the oracle")
    parser.add_argument("--rewrites", type=int, default=0, help="how many to run with and without rewrites")
    parser.add_argument("--family", choices=FAMILIES, action="append", help="start each expression from these only")
    parser.add_argument("--match", default="", help="draw only the forms or the checks that hold this text")
    parser.add_argument("--depth", type=int, nargs="+", default=[0, 1, 2], help="how deep forms nest, taken in turn")
    parser.add_argument("--engines", nargs="*", choices=[*sessions.KINDS, *databases.KINDS], help="besides Polars")
    parser.add_argument("--database", action="append", default=[], metavar="URL", help="use this one, or a DuckDB file")
    parser.add_argument("--embedded", action="store_true", help="list what did not run in a database, and why")
    parser.add_argument("--seed", type=int, default=0)
    options, count = parser.parse_args(), 0
    given = [databases.kind_of(address) for address in options.database]
    kinds = (given or ["ansi", "legacy"]) if options.engines is None else dict.fromkeys(options.engines + given)
    with ExitStack() as stack:
        sparks = start_sparks(stack, [kind for kind in kinds if kind in sessions.KINDS])
        started = start_databases(stack, [kind for kind in kinds if kind in databases.KINDS], options.database)
        for problem in disagreements(options, sparks + started):
            print(problem, flush=True)
            count += 1
        for name, tally in TALLIES.items() if options.embedded else []:
            sys.stdout.writelines(f"{name}: {line}\n" for line in tally.lines())
        drawn = f"{options.expressions:,} expressions, {options.checks:,} checks, {options.oracle:,} for the oracle"
        drawn += f" and {options.rewrites:,} for the rewrites"
        names = [f"Spark {sparks[0].session.version} ({', '.join(each.label for each in sparks)})"] if sparks else []
        names += [f"{each.name} ({TALLIES[each.name]})" for each in started]
        print(f"{'; '.join(names) or 'Polars alone'}: {drawn}, {count} disagreements")
    return bool(count)


if __name__ == "__main__":
    sys.exit(main())
