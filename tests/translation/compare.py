"""Have the real tools confirm the cases' verdicts. Each runs as a black box, in an environment of its own.

python -m tests.translation.compare [TOOL ...] [--kind TEXT]
"""

import argparse
import sys

from tests.translation.cases import TOOLS, adapter, runs_of


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tools", nargs="*", default=TOOLS)
    parser.add_argument("--kind", default="", help="only the kinds that hold this text")
    options, disagreements = parser.parse_args(), 0
    for tool in options.tools:
        runs = [run for run in runs_of(tool) if options.kind in run.case["kind"]]
        wrong = [(run, got) for run, got in zip(runs, adapter(tool).verdicts(runs), strict=True) if got != run.verdict]
        for run, got in wrong:
            print(f"{tool}: {run.name}: the case says {run.verdict}, and the tool says {got}")
        kinds = len({run.case["kind"] for run in runs})
        print(f"{tool}: {len(runs) - len(wrong)} of {len(runs)} runs agree, over {kinds} kinds of rule.")
        disagreements += len(wrong)
    return 1 if disagreements else 0


if __name__ == "__main__":
    sys.exit(main())
