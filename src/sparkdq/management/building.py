"""Build a pydantic model from a node, and say in the suite's terms whatever is wrong."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from sparkdq.core.fields import kebab
from sparkdq.core.read_options import ReadOptions
from sparkdq.exceptions import SparkDQError, did_you_mean
from sparkdq.management.nodes import Mistakes, Node
from sparkdq.management.scalars import read_number

Built = TypeVar("Built")

# By the first word of pydantic's name for an error.
_KINDS = {
    "int": "a whole number",
    "float": "a number",
    "decimal": "a number",
    "string": "text",
    "bool": "true or false",
    "list": "a list",
    "tuple": "a list",
    "dict": "a mapping",
    "model": "a mapping",
}


def build(make: Callable[[dict[str, Any]], Built], node: Node, mistakes: Mistakes) -> Built | None:
    """What `make` gives for a mapping, or None once its mistakes are noted."""
    set_aside: set[str] = set()
    while True:
        try:
            built = make({key: item.plain() for key, item in node.value.items() if key not in set_aside})
        except ValidationError as error:
            retyped = [_retype(node, line) for line in error.errors()]
            if not any(retyped):
                _explain(node, error.errors(), set(map(kebab, set_aside)), mistakes)
                return None
        except SparkDQError as error:
            # It ends the validation, so we go again without its key, to find the other mistakes.
            causes = ((key, _fails_alone(make, node, key)) for key in node.value if key not in set_aside)
            own = str(error).removeprefix(f"{mistakes.subject}: ")
            key, problem = next(((key, cause) for key, cause in causes if cause == own), (None, ""))
            if key is None:
                mistakes.add(node.line, own)
                return None
            mistakes.add(node.value[key].line, problem)
            set_aside.add(key)
        else:
            return None if set_aside else built


def _fails_alone(make: Callable[[dict[str, Any]], object], node: Node, key: str) -> str:
    """Why one key's value is impossible whatever the others are. Empty if it is not."""
    try:
        with suppress(ValidationError):
            make({key: node.value[key].plain()})
    except SparkDQError as error:
        return str(error)
    return ""


def _retype(root: Node, line: ErrorDetails) -> bool:
    """Read a value without quotes as its parameter needs it: `check-id: 2024`, `min-count: 1e6`."""
    node, _ = root.follow(line["loc"])
    if node.spelling is None:
        return False
    if line["type"] == "string_type" and not isinstance(node.value, str):
        node.value = node.spelling
    elif line["type"] == "int_parsing" and (number := read_number(node.spelling)) is not None:
        node.value = number
    else:
        return False
    node.spelling = None
    return True


def _explain(root: Node, lines: list[ErrorDetails], set_aside: set[str], mistakes: Mistakes) -> None:
    unknown = [line for line in lines if line["type"] == "extra_forbidden"]
    offers = " ".join(_unknown_key(line).partition("Did you mean")[2] for line in unknown)
    # A union fails once for each of its members, which is one mistake.
    by_place: dict[tuple[str | int, ...], list[ErrorDetails]] = {}
    for line in lines:
        node, steps = root.follow(line["loc"])
        if line["type"] == "extra_forbidden":
            mistakes.add(node.line, _unknown_key(line))
        elif line["type"] == "missing" and isinstance(key := line["loc"][-1], str):
            if key not in set_aside and f'"{key}"' not in offers:
                mistakes.add(node.line, f'the key "{key}" is missing.')
        else:
            by_place.setdefault(tuple(steps), []).append(line)
    for place, failures in by_place.items():
        mistakes.add(root.follow(place)[0].line, _wrong_value(place, failures))


def _unknown_key(line: ErrorDetails) -> str:
    if line["msg"].startswith("unknown key"):
        return line["msg"]
    key = str(line["loc"][-1])
    known = map(kebab, ReadOptions.model_fields) if line["loc"][-2:-1] == ("read",) else ()
    return f'unknown key "{key}".{did_you_mean(key, known)}'


def _wrong_value(place: tuple[str | int, ...], failures: list[ErrorDetails]) -> str:
    name = ".".join(step for step in place if isinstance(step, str))
    subject = f'item {place[-1] + 1} of "{name}"' if place and isinstance(place[-1], int) else f'"{name}"'
    kinds = dict.fromkeys(_kind(line["type"]) for line in failures)
    if "a number" in kinds:
        kinds.pop("a whole number", None)
    if None not in kinds:
        return f"{subject} must be {' or '.join(map(str, kinds))}."
    line = next(line for line in failures if _kind(line["type"]) is None)
    message = "it has too few items" if line["type"] == "missing" else line["msg"].rstrip(".")
    if message.startswith("Input should "):
        return f"{subject} must {message.removeprefix('Input should ')}."
    message = message.removeprefix("Value error, ")
    return f"{subject}: {message}." if place else f"{message}."


def _kind(error_type: str) -> str | None:
    kind, _, fault = error_type.partition("_")
    return _KINDS.get(kind) if fault in ("type", "parsing", "from_float") else None
