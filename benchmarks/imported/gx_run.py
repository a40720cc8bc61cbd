"""Great Expectations on a Parquet file, through pandas. Prints the number of expectations that fail."""

import json
import sys
from pathlib import Path

import great_expectations as gx
from great_expectations.data_context.types.base import ProgressBarsConfig

context = gx.get_context(mode="ephemeral")
context.variables.progress_bars = ProgressBarsConfig(globally=False)
suite = gx.ExpectationSuite(**json.loads(Path(sys.argv[1]).read_text()))
result = context.data_sources.pandas_default.read_parquet(sys.argv[2]).validate(suite, result_format="BOOLEAN_ONLY")
assert not any(each.exception_info.get("raised_exception") is not False for each in result.results)
print(sum(not each.success for each in result.results))
