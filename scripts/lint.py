"""Checks the code's style, format, types and layers."""

import subprocess
import sys

from environments import ROOT, environment

LINTERS = ["ruff check .", "ruff format --check .", "mypy --strict src", "lint-imports"]

if __name__ == "__main__":
    programs = environment("spark4", "test", "spark4", "integrations", "lint")
    failed = []
    for linter in LINTERS:
        print(f"== {linter}", flush=True)
        program, *arguments = linter.split()
        if subprocess.call([programs / program, *arguments], cwd=ROOT):
            failed.append(linter)
    sys.exit(f"Failed: {'; '.join(failed)}" if failed else 0)
