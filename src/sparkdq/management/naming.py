"""Give an id to each check that has none. No id depends on a check's position, so reordering keeps its history."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from sparkdq.core.fields import kebab
from sparkdq.management.nodes import Node
from sparkdq.management.short_form import Entry

_SUBJECTS = (
    *("column", "columns", "subset-columns", "key", "determinant", "start", "metric"),
    *("allowed-values", "forbidden-values"),
)


def name_checks(entries: Sequence[Entry]) -> None:
    """Set each missing `check-id`. Where made ids are equal, a warning and a `where` are added to tell them apart."""
    made = []
    for entry in entries:
        if isinstance(keys := entry.node.value, dict) and "check" in keys:
            own = {kebab(str(key)): node for key, node in keys.items()}
            if entry.is_named or "check-id" not in own:
                made.append((keys, own, own["check-id"].value if "check-id" in own else _id_for(own)))
    uses = Counter(check_id for _, _, check_id in made)
    for keys, own, check_id in made:
        if uses[check_id] > 1:
            is_warning = "severity" in own and str(own["severity"].value).lower() == "warning"
            check_id += ".warning" if is_warning else ""
            check_id += f" where {_one_line(own['where'])}" if "where" in own else ""
        keys["check-id"] = Node(check_id, own["check"].line)


def _id_for(own: dict[str, Node]) -> str:
    if own["check"].value == "sql-check" and "condition" in own:
        return _one_line(own["condition"])
    kind = str(own["check"].value).removesuffix("-check")
    subject = next((own[key].plain() for key in _SUBJECTS if key in own), None)
    if subject is None:
        return kind
    return f"{','.join(map(str, subject)) if isinstance(subject, list | dict) else subject}.{kind}"


def _one_line(sql: Node) -> str:
    return " ".join(str(sql.value).split())
