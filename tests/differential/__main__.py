"""The long mode: `python -m tests.differential --help`."""

import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path
from random import Random

from tests.differential.compare_expressions import compare_expressions
from tests.differential.expressions import FORMS
from tests.differential.forms import FAMILIES
from tests.support import sessions


def main():
    parser = ArgumentParser(description="Compare Polars with real Spark on drawn SQL and drawn suites.")
    parser.add_argument("--expressions", type=int, default=2500)
    parser.add_argument("--family", choices=FAMILIES, action="append", help="start each expression from these only")
    parser.add_argument("--match", default="", help="start only from forms that hold this text")
    parser.add_argument("--depth", type=int, nargs="+", default=[0, 1, 2], help="how deep forms nest, taken in turn")
    parser.add_argument("--engines", nargs="+", choices=sessions.KINDS, default=["ansi", "legacy"])
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    random, problems = Random(options.seed), []
    forms = [form for form in FORMS if form.family in (options.family or FAMILIES) and options.match in form.text]
    queue = [form for _ in range(options.expressions // len(forms) + 1) for form in random.sample(forms, len(forms))]
    with tempfile.TemporaryDirectory() as folder, sessions.local_spark(Path(folder)) as spark:
        sparks = [sessions.engine(kind, spark, Path(folder)) for kind in options.engines]
        for turn, start in enumerate(range(0, options.expressions, 120)):
            batch = queue[start : min(start + 120, options.expressions)]
            found = compare_expressions(random, sparks, batch, options.depth[turn % len(options.depth)])
            print(*found, sep="\n", end="\n" * bool(found), flush=True)
            problems += found
        print(f"Spark {spark.version}: {options.expressions:,} expressions, {len(problems)} disagreements")
    return bool(problems)


if __name__ == "__main__":
    sys.exit(main())
