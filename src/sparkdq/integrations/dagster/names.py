"""Dagster's name for a check. It takes only letters, digits and underscores, and keeps a check's past by it."""

from __future__ import annotations

import hashlib
import re

GATE = "gate"
_LONGEST = 80
# `has-email` and `order_id.max-length`. Each can be read back from its name, so no two share one.
_REVERSIBLE = re.compile(r"([a-z0-9]+(_[a-z0-9]+)*\.)?[a-z0-9]+(-[a-z0-9]+)*", re.ASCII | re.IGNORECASE)


def check_name(check_id: str) -> str:
    """The name in Dagster of the check with this id. It depends on the id alone.

    Args:
        check_id: Any id of a suite.

    Returns:
        For an id such as `has-email` or `order_id.required`, the id with `_` for `-` and `__` for `.`.
        For any other, its words and a hash.

    Example:
        assert check_name("order_id.required") == "order_id__required"
    """
    if len(check_id) <= _LONGEST and check_id != GATE and _REVERSIBLE.fullmatch(check_id):
        return check_id.replace("-", "_").replace(".", "__")
    words = "_".join(re.findall("[A-Za-z0-9]+", check_id))[:_LONGEST] or "check"
    return f"{words}___{hashlib.sha256(check_id.encode(errors='surrogatepass')).hexdigest()[:10]}"
