"""Users' names and queries inside our SQL."""


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def enclosed(query: str) -> str:
    """The query in brackets, as a subquery. A line break ends any trailing comment."""
    return "(" + query.rstrip("; \t\r\n") + "\n)"
