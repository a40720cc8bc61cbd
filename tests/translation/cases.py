"""Rules of the other tools, each with small tables and the verdict that its own tool gives on them.

A file of `cases/TOOL/` is a list of cases:

    - kind: not_null            # Its line in the manual's table, which shows a kind's first case.
      rule: ...                 # In the form that `tools/TOOL.py` takes. It is about the table `t`.
      columns: a int, b string
      others: {u: {columns: a int, rows: [[1]]}}    # Optional: the tables that it refers to.
      runs:
        - {verdict: pass, rows: [[1, x]]}           # pass, warn or fail

A time in `rule` or `rows` may be written `<now-3h>`, `<now-2d>` or `<today-2d>`.
`python -m tests.translation.compare` has the real tools confirm every verdict.
"""

import datetime as dt
import re
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from tests.support.engines import polars_frame

TOOLS = ("dbt", "soda", "gx")
TABLE = "t"
_UNITS = {"m": "minutes", "h": "hours", "d": "days"}


class Run(NamedTuple):
    tool: str
    name: str
    case: dict[str, Any]
    frames: dict[str, Any]
    """Each table as a Polars frame, `t` first."""
    verdict: str


def adapter(tool):
    """Its module has `files(case)`, the tool's files by name with the one to load first, and `verdicts(runs)`."""
    return import_module(f"tests.translation.tools.{tool}")


def cases_of(tool):
    now = dt.datetime.now(dt.UTC).replace(microsecond=0, tzinfo=None)

    def time(mark):
        then = now + dt.timedelta(**{_UNITS[mark[3]]: int(mark[2])})
        return str(then if mark[1] == "now" else then.date())

    for file in sorted((Path(__file__).parent / "cases" / tool).glob("*.yml")):
        text = re.sub(r"<(now|today)([-+]\d+)([mhd])>", time, file.read_text(encoding="utf-8"))
        yield from yaml.load(text, _Loader)


class _Loader(yaml.CSafeLoader):
    """Leaves dates and times as text, as `polars_frame` takes them."""


_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)


def runs_of(tool):
    for number, case in enumerate(cases_of(tool)):
        others = {name: polars_frame(each["columns"], each["rows"]) for name, each in case.get("others", {}).items()}
        for index, run in enumerate(case["runs"]):
            frames = {TABLE: polars_frame(case["columns"], run["rows"]), **others}
            yield Run(tool, f"{case['kind']}-{number}-{index}", case, frames, run["verdict"])


def write_files(tool, case, folder):
    """Gives the path of the file to load."""
    files = adapter(tool).files(case)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder / next(iter(files))


def verdict_of(report):
    return "fail" if not report.passed else "warn" if any(each.status == "failed" for each in report.checks) else "pass"
