"""Users' names and queries inside our SQL."""


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def enclosed(query: str) -> str:
    """As a subquery. The line break ends any comment."""
    return "(" + query.rstrip("; \t\r\n") + "\n)"
