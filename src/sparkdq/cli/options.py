"""The arguments and options that commands share."""

from enum import StrEnum
from typing import Annotated, Literal

from typer import Argument, Option


class Engine(StrEnum):
    POLARS = "polars"
    SPARK = "spark"


class Level(StrEnum):
    CRITICAL = "critical"
    WARNING = "warning"


_DATA = Argument(metavar="DATA", help="A file, a folder, a glob, a table, a database, or - for standard input.")

Suite = Annotated[
    str, Argument(metavar="SUITE", help="A suite, a data contract, or rules of dbt, Soda or Great Expectations.")
]
Data = Annotated[str, _DATA]
OptionalData = Annotated[str | None, Argument(metavar="[DATA]", help=_DATA.help)]
References = Annotated[
    list[str] | None,
    Option("--reference", metavar="NAME=PATH", help="A dataset that checks name. Repeatable."),
]
Variables = Annotated[
    list[str] | None,
    Option("--var", metavar="NAME=VALUE", help="A value for a suite's variable. Repeatable."),
]
Plugins = Annotated[
    list[str] | None,
    Option("--plugin", metavar="MODULE", help="A module or a .py file that defines custom checks. Repeatable."),
]
Tags = Annotated[
    list[str] | None, Option("--tag", metavar="TAG", help="Run only the checks with this tag. Repeatable.")
]
Skips = Annotated[list[str] | None, Option("--skip", metavar="ID", help="Leave out this check. Repeatable.")]
Model = Annotated[
    str | None, Option("--model", metavar="NAME", help="The table to check, if SUITE has rules for several.")
]
EngineChoice = Annotated[
    Engine | None,
    Option(
        "--engine", case_sensitive=False, help="What runs the checks. Default: a table's own database, or else polars."
    ),
]
Remote = Annotated[
    str | None,
    Option("--remote", metavar="URL", help="Run on the Spark Connect server at sc://host:port."),
]
TimeZone = Annotated[
    str | None,
    Option("--time-zone", metavar="ZONE", help="The zone of times with no offset. Default: the suite's, or UTC."),
]
Now = Annotated[
    str | None,
    Option("--now", metavar="TIMESTAMP", help="The run's time, in ISO form. Default: the clock's."),
]
Format = Annotated[
    str | None,
    Option(
        "--format",
        metavar="FORMAT",
        help="csv, tsv, jsonl, json, parquet, arrow, excel, delta or iceberg. Default: by name.",
    ),
]
Table = Annotated[
    str | None,
    Option("--table", metavar="NAME", help="The table to read, if DATA is a database or Spark's catalog://."),
]
Query = Annotated[str | None, Option("--query", metavar="SQL", help="A SELECT to read, in place of a table.")]
AsOf = Annotated[
    str | None,
    Option("--as-of", metavar="VERSION", help="A Delta table's version, or an Iceberg table's snapshot id or tag."),
]
Branch = Annotated[str | None, Option("--branch", metavar="NAME", help="The branch of an Iceberg table to read.")]
Publish = Annotated[
    bool, Option("--publish", help="If the gate is open, move main up to the --branch that was checked.")
]
NullValues = Annotated[
    list[str] | None,
    Option("--null-value", metavar="TEXT", help="A text that means NULL, in place of the usual ones. Repeatable."),
]
Types = Annotated[
    list[str] | None,
    Option("--type", metavar="NAME=TYPE", help="A column's working type, such as zip=string. Repeatable."),
]
Delimiter = Annotated[str | None, Option("--delimiter", metavar="CHAR", help="The character between fields.")]
Quoting = Annotated[
    str | None, Option("--quoting", metavar="BOOL", help="true if quotes enclose fields, false if they are plain text.")
]
Encoding = Annotated[str | None, Option("--encoding", metavar="NAME", help="Such as cp1252 or utf-16. Default: UTF-8.")]
Header = Annotated[
    str | None,
    Option("--header", metavar="LINE", help="The number of the header's line, true for the first, or false for none."),
]
DecimalMark = Annotated[str | None, Option("--decimal-mark", metavar="CHAR", help="A point or a comma.")]
DateFormat = Annotated[
    str | None, Option("--date-format", metavar="PATTERN", help="A Spark date pattern, such as dd/MM/yyyy.")
]
FirstYear = Annotated[
    str | None, Option("--first-year", metavar="YEAR", help="The earliest year that yy stands for. Default: 1970.")
]
Sheet = Annotated[str | None, Option("--sheet", metavar="NAME", help="The sheet to read, if DATA is a workbook.")]
ReadTolerance = Annotated[
    str | None,
    Option("--read-tolerance", metavar="N", help="How many unreadable rows leave the gate open, such as 10 or 0.5%."),
]
FailOn = Annotated[Level, Option("--fail-on", case_sensitive=False, help="The lowest severity that closes the gate.")]
AllowEmpty = Annotated[bool, Option("--allow-empty", help="Leave the gate open if DATA has no rows.")]
Passed = Annotated[str | None, Option("--passed", metavar="PATH", help="Save the passed rows, to a file or a table.")]
Failed = Annotated[str | None, Option("--failed", metavar="PATH", help="Save the failed rows, with their errors.")]
OutputFormat = Annotated[
    str | None,
    Option("--output-format", metavar="FORMAT", help="parquet, csv, tsv, jsonl, excel or delta. Default: by name."),
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace outputs that exist.")]
Append = Annotated[bool, Option("--append", help="Add to Parquet folders or tables, each input once.")]
OnlyIfOpen = Annotated[bool, Option("--only-if-open", help="Hold the passed rows back if the gate is closed.")]
HeldRows = Annotated[
    Literal["replace", "keep"] | None,
    Option("--held", help="Whether DATA replaces the delivery that was held back at its address."),
]
OverwritePartitions = Annotated[
    bool, Option("--overwrite-partitions", help="Append in place of the partitions that DATA has.")
]
LoadId = Annotated[
    str | None,
    Option("--load-id", metavar="ID", help="What --append knows this input by. Default: its address and content."),
]
Reports = Annotated[
    list[str] | None, Option("--report", metavar="FILE", help="Save the report: .html, .json, .md or .xml. Repeatable.")
]
History = Annotated[
    str | None,
    Option("--history", metavar="DIR", help="A folder of earlier runs, here or in a store. This one is added."),
]
NoRecord = Annotated[bool, Option("--no-record", help="Read the history, and add nothing to it.")]
Incremental = Annotated[
    bool, Option("--incremental", help="Read only the files that are new to the history, and merge its state.")
]
Samples = Annotated[
    int | None,
    Option(
        "--samples",
        metavar="N",
        min=0,
        help="Failing rows or groups to show for each check. Default: 2 on a terminal, 5 in HTML, else none.",
    ),
]
Lineage = Annotated[
    str | None,
    Option("--lineage", metavar="DESTINATION", help="Send OpenLineage events: to a URL, a .jsonl file, or default."),
]
NoOptimize = Annotated[bool, Option("--no-optimize", help="Turn off every rewrite. The results are the same.")]
Verbose = Annotated[bool, Option("--verbose", help="Show each query, with its reason and time, on standard error.")]
