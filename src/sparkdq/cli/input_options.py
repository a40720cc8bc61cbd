"""The options of every command that opens data, declared once."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sparkdq.cli import options


@dataclass(frozen=True, kw_only=True)
class InputOptions:
    """How to open the data. The fields from `table` on are the `read` options of the same names."""

    engine: options.EngineChoice = None
    remote: options.Remote = None
    time_zone: options.TimeZone = None
    format: options.Format = None
    table: options.Table = None
    query: options.Query = None
    as_of: options.AsOf = None
    branch: options.Branch = None
    sheet: options.Sheet = None
    encoding: options.Encoding = None
    delimiter: options.Delimiter = None
    quoting: options.Quoting = None
    header: options.Header = None
    decimal_mark: options.DecimalMark = None
    date_format: options.DateFormat = None
    first_year: options.FirstYear = None
    types: options.Types = None
    null_values: options.NullValues = None
    tolerance: options.ReadTolerance = None


def with_input_options(command: Callable[..., None]) -> Callable[..., None]:
    """Replace a command's `input_options` keyword with an option for each field, as Typer has no groups of options."""
    fields = inspect.signature(InputOptions).parameters

    @functools.wraps(command)
    def run(**given: Any) -> None:
        input_options = InputOptions(**{name: given.pop(name) for name in fields})
        command(input_options=input_options, **given)

    own = inspect.signature(command).parameters.values()
    shown = [each for one in own for each in (fields.values() if one.name == "input_options" else [one])]
    vars(run)["__signature__"] = inspect.Signature(shown)
    run.__annotations__ = {each.name: each.annotation for each in shown}
    return run
