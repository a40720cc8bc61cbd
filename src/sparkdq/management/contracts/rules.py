"""A contract's rules as they are found: each becomes a check, or a mistake, or is skipped by its id."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from decimal import Decimal
from functools import partial
from typing import Any, NoReturn

from pydantic import ValidationError

from sparkdq.core import BaseCheck
from sparkdq.exceptions import InvalidCheckConfigurationError, SparkDQError, did_you_mean
from sparkdq.management.contracts.variables import require_filled
from sparkdq.management.nodes import Mistakes, Node
from sparkdq.management.scalars import read_number


class Rules:
    def __init__(self, mistakes: Mistakes, skip: Collection[str]) -> None:
        self.mistakes, self._skip = mistakes, skip
        self.checks: list[BaseCheck] = []
        self.origins: dict[str, str] = {}
        self.skipped: list[str] = []
        """The rules that cannot be enforced, and that the user has named."""
        self._uses = Counter[str]()

    def add(self, name: str, node: Node, translate: Callable[..., BaseCheck | None], *arguments: Any) -> None:
        """Add the check that `translate` makes of an id and the arguments. It gives None for an empty rule."""
        check_id = name
        while check_id in self.origins:
            self._uses[name] += 1
            check_id = f"{name}-{self._uses[name] + 1}"
        self.origins[check_id] = self.mistakes.place(node.line) or ""
        try:
            require_filled(node)
            check = translate(check_id, *arguments)
        except (SparkDQError, ValidationError) as error:
            cause = f"{error.errors()[0]['msg']}." if isinstance(error, ValidationError) else str(error)
            if check_id in self._skip:
                self.skipped.append(check_id)
            else:
                cause = cause.removeprefix(f'check "{check_id}": ')
                self.mistakes.add(node.line, f'rule "{check_id}" cannot be enforced: {cause}')
        else:
            self.checks += [check] if check else []

    def skip_if_named(self, checks: Iterable[BaseCheck]) -> None:
        """Skip those of these checks that the user has named. It is for rules that only some data can enforce."""
        named = [check.check_id for check in checks if check.check_id in self._skip]
        self.checks = [check for check in self.checks if check.check_id not in named]
        self.skipped += named

    def refuse_unknown(self, prefix: str, node: Node, known: Collection[str]) -> None:
        """Refuse each key that the standard lacks, as it may be a misspelled constraint."""
        for key, value in node.value.items():
            if key not in known:
                self.add(prefix + key, value, partial(_unknown, key, known))

    def mappings(self, parent: Node, key: str) -> list[Node]:
        listed = get(parent, key) or Node([])
        if not isinstance(listed.value, list) or not all(isinstance(each.value, dict) for each in listed.value):
            self.mistakes.add(listed.line, f'"{key}" must be a list of mappings, each starting with "- ".')
            return []
        return listed.value


def _unknown(key: str, known: Collection[str], _: str) -> NoReturn:
    refuse(f'unknown key "{key}".{did_you_mean(key, known)}')


def refuse(cause: str) -> NoReturn:
    raise InvalidCheckConfigurationError(cause)


def require_known(node: Node, known: Collection[str]) -> None:
    if not isinstance(node.value, dict):
        refuse("a mapping is needed.")
    for key in node.value:
        if key not in known:
            _unknown(key, known, "")


def get(parent: Node, key: str) -> Node | None:
    """The node under a key. None if it is absent or has no value."""
    node: Node | None = parent.value.get(key)
    return None if node is None or node.value is None else node


def text(node: Node) -> str:
    if isinstance(node.value, dict | list | None):
        refuse("text is needed.")
    return node.spelling or str(node.value)


def label(parent: Node, key: str) -> str | None:
    """A key's text, if it has any."""
    node = get(parent, key)
    return None if node is None or isinstance(node.value, dict | list) else text(node)


def items(node: Node) -> list[Node]:
    return node.value if isinstance(node.value, list) else [node]


def number(node: Node) -> Decimal:
    if isinstance(node.value, dict | list | None) or (found := read_number(text(node))) is None:
        refuse("a number is needed.")
    return Decimal(str(found))


def count(node: Node) -> int:
    if (found := number(node)) < 0 or found != int(found):
        refuse("a whole number, 0 or more, is needed.")
    return int(found)


def flag(node: Node) -> bool:
    if not isinstance(node.value, bool):
        refuse("true or false is needed.")
    return node.value
