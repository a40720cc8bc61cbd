"""Users' names and queries inside our SQL."""

import re

from sparkdq.backends.sql.common.dialect import quoted


def name_parts(name: str) -> list[str]:
    """Of `table` or `schema.table`. A part that holds a dot is written in double quotes."""
    parts = re.findall(r'"((?:[^"]|"")+)"(?=\.|$)|([^.]+)', name)
    return [plain or inner.replace('""', '"') for inner, plain in parts]


def qualified(name: str) -> str:
    return ".".join(map(quoted, name_parts(name)))


def enclosed(query: str) -> str:
    """The query in brackets, as a subquery. A line break ends any trailing comment."""
    return "(" + query.rstrip("; \t\r\n") + "\n)"
