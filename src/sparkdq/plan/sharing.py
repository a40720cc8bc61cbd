"""Equal plans are one object, as equal expressions are. None is kept for longer than its last user keeps it."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast
from weakref import WeakValueDictionary

Planner = TypeVar("Planner", bound=Callable[..., Any])


def shared_while_in_use(planner: Planner) -> Planner:
    """For a pure function of relations and of lists of expressions, whose result nobody changes."""
    plans: WeakValueDictionary[object, Any] = WeakValueDictionary()

    @wraps(planner)
    def shared(*args: Any) -> Any:
        key = tuple(tuple(arg) if isinstance(arg, list) else arg for arg in args)
        if (plan := plans.get(key)) is None:
            plan = plans[key] = planner(*args)
        return plan

    return cast(Planner, shared)
