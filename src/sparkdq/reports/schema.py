"""The JSON Schema of a stored report. `python -m sparkdq.reports.schema > docs/report.schema.json` publishes it."""

from __future__ import annotations

import json
from typing import Any, get_args

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from sparkdq.reports.loading import FORMAT_VERSION
from sparkdq.reports.model import CheckReport, Gate, Report


class _AsStored(GenerateJsonSchema):
    def float_schema(self, schema: object) -> JsonSchemaValue:
        return {"anyOf": [{"type": "number"}, {"enum": ["NaN", "Infinity", "-Infinity"]}]}

    def field_title_should_be_set(self, schema: object) -> bool:
        return False


def report_schema() -> dict[str, Any]:
    schema = TypeAdapter(Report).json_schema(schema_generator=_AsStored)
    # `to_dict` adds keys to the model's, and lifts the time out of the summary.
    summary = schema["$defs"]["ValidationSummary"]
    summary["required"].remove("timestamp")
    added = {
        "format_version": {"enum": list(range(1, FORMAT_VERSION + 1))},
        "passed": {"type": "boolean", "description": "Whether the gate is open."},
        "timestamp": summary["properties"].pop("timestamp"),
    }
    judged = {"type": "boolean", "description": CheckReport.judged.__doc__}
    schema["$defs"]["CheckReport"]["properties"]["judged"] = judged
    return {
        "$schema": _AsStored.schema_dialect,
        "title": "sparkdq report",
        "description": "The report of one run. Keys may be added without a new format_version.",
        "type": "object",
        "required": [*added, *schema["required"]],
        "properties": added | {"status": {"enum": list(get_args(Gate))}} | schema["properties"],
        "$defs": schema["$defs"],
    }


if __name__ == "__main__":
    print(json.dumps(report_schema(), indent=2))
