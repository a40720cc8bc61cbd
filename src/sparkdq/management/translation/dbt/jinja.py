"""Work out the Jinja that only names a table or a variable. It is parsed, and never run."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from jinja2 import Environment, TemplateSyntaxError, nodes

from sparkdq.management.translation.model import UntranslatableError

# In a test's arguments, dbt takes these calls without braces.
_BARE_CALL = re.compile(r"\s*(?:env_var|ref|var|source|doc)\s*\(.+\)\s*", re.DOTALL)
_COMMENT = re.compile(r"\{#.*?(?:#\}|\Z)", re.DOTALL)
# Words of SQL that tables are often named for. dbt's schema in front of them saved them from quotes.
_RESERVED = ("case", "check", "column", "end", "group", "order", "references", "table", "user", "values", "window")
_FILTERS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(["as_native", "as_number", "as_bool"], lambda value: value),
    **dict.fromkeys(["as_text", "string"], str),
    "int": int,
    "float": float,
    "lower": lambda value: str(value).lower(),
    "upper": lambda value: str(value).upper(),
    "trim": lambda value: str(value).strip(),
}


@dataclass(frozen=True)
class Relation:
    """What `ref` and `source` give: a table, by its name among ours."""

    name: str

    def __str__(self) -> str:
        is_bare = self.name.isidentifier() and self.name.lower() not in _RESERVED
        return self.name if is_bare else '"' + self.name.replace('"', '""') + '"'


@dataclass(frozen=True)
class Scope:
    functions: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    """Those that may be called, such as `ref`, by their names with any package."""

    def with_functions(self, **functions: Callable[..., Any]) -> Scope:
        return Scope({**self.functions, **functions})

    def value(self, written: Any) -> Any:
        """A value of a properties file. Text that is one expression gives that expression's own type."""
        if isinstance(written, dict):
            return {key: self.value(each) for key, each in written.items()}
        if isinstance(written, list):
            return [self.value(each) for each in written]
        if not isinstance(written, str):
            return written
        parts = self.parts(f"{{{{ {written} }}}}" if _BARE_CALL.fullmatch(written) else written)
        return parts[0] if len(parts) == 1 else "".join(map(str, parts))

    def text(self, template: str) -> str:
        return "".join(map(str, self.parts(template)))

    def parts(self, template: str) -> list[Any]:
        """Its pieces of text, and the values between them."""
        if "{" not in template:
            return [template]
        scope = _Evaluator(self.functions)
        parts: list[Any] = []
        for statement in parse(template).body:
            if isinstance(statement, nodes.Output):
                parts += map(scope.evaluate, statement.nodes)
            elif isinstance(statement, nodes.Assign) and isinstance(statement.target, nodes.Name):
                scope.names[statement.target.name] = scope.evaluate(statement.node)
            else:
                raise UntranslatableError(f"its Jinja has {{% {type(statement).__name__.lower()} %}}, which is not run")
        return parts


def parse(template: str) -> nodes.Template:
    try:
        return Environment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"]).parse(template)
    except (TemplateSyntaxError, RecursionError) as error:
        raise UntranslatableError(f"its Jinja cannot be parsed: {error}") from None


def without_comments(template: str) -> str:
    return _COMMENT.sub("", template)


def called_name(node: nodes.Node) -> str:
    if isinstance(node, nodes.Getattr):
        return f"{called_name(node.node)}.{node.attr}"
    return node.name if isinstance(node, nodes.Name) else "..."


@dataclass
class _Evaluator:
    functions: Mapping[str, Callable[..., Any]]
    names: dict[str, Any] = field(default_factory=dict)

    def evaluate(self, node: nodes.Node) -> Any:
        match node:
            case nodes.TemplateData():
                return node.data
            case nodes.Const():
                return node.value
            case nodes.Neg(node=nodes.Const(value=int() | float() as number)):
                return -number
            case nodes.List() | nodes.Tuple():
                return [self.evaluate(each) for each in node.items]
            case nodes.Dict():
                return {str(self.evaluate(pair.key)): self.evaluate(pair.value) for pair in node.items}
            case nodes.Name() if node.name in self.names:
                return self.names[node.name]
            case nodes.Filter(node=nodes.Expr() as inner, args=[], kwargs=[]) if node.name in _FILTERS:
                return _apply(node.name, _FILTERS[node.name], [self.evaluate(inner)], {})
            case nodes.Call(dyn_args=None, dyn_kwargs=None) if (name := called_name(node.node)) in self.functions:
                named = {each.key: self.evaluate(each.value) for each in node.kwargs}
                return _apply(name, self.functions[name], [self.evaluate(each) for each in node.args], named)
            case nodes.Call():
                raise UntranslatableError(f"its Jinja calls {called_name(node.node)}(), which is not run")
            case nodes.Name() | nodes.Getattr():
                raise UntranslatableError(f"its Jinja reads {called_name(node)}, which only dbt knows")
        raise UntranslatableError("its Jinja computes a value, and is not run")


def _apply(name: str, function: Callable[..., Any], arguments: list[Any], named: dict[str, Any]) -> Any:
    try:
        return function(*arguments, **named)
    except UntranslatableError:
        raise
    except (TypeError, ValueError, OverflowError):
        raise UntranslatableError(f"its Jinja gives {name} arguments that it does not take") from None


def config_in(template: str, scope: Scope) -> dict[str, Any]:
    """What a model's `config(...)` sets, less the values that only dbt can work out."""
    found, evaluator = {}, _Evaluator(scope.functions)
    for call in parse(template).find_all(nodes.Call):
        for each in call.kwargs if called_name(call.node) == "config" else ():
            with suppress(UntranslatableError):
                found[each.key] = evaluator.evaluate(each.value)
    return found
