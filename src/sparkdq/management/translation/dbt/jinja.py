"""Work out the Jinja that only names tables and variables, or chooses by them. It is parsed, and never run."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterator, Mapping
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
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "eq": operator.eq,
    "ne": operator.ne,
    "gt": operator.gt,
    "gteq": operator.ge,
    "lt": operator.lt,
    "lteq": operator.le,
    "in": lambda item, items: item in items,
    "notin": lambda item, items: item not in items,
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
        return list(_Evaluator(self.functions).output(parse(template).body))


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

    def output(self, statements: list[nodes.Node]) -> Iterator[Any]:
        for statement in statements:
            match statement:
                case nodes.Output():
                    yield from map(self.evaluate, statement.nodes)
                case nodes.Assign(target=nodes.Name(name=name)):
                    self.names[name] = self.evaluate(statement.node)
                case nodes.If():
                    yield from self.output(self._branch(statement))
                case _:
                    kind = type(statement).__name__.lower()
                    raise UntranslatableError(f"its Jinja has {{% {kind} %}}, which is not run")

    def calls(self, node: nodes.Node) -> Iterator[nodes.Call]:
        """Those within it, but for any in a branch that is not known to be taken."""
        if isinstance(node, nodes.Call):
            yield node
        with suppress(UntranslatableError):
            for child in self._branch(node) if isinstance(node, nodes.If) else node.iter_child_nodes():
                yield from self.calls(child)

    def _branch(self, choice: nodes.If) -> list[nodes.Node]:
        return next((each.body for each in (choice, *choice.elif_) if self.evaluate(each.test)), choice.else_)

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
            case nodes.Compare(ops=[other]):
                sides = [self.evaluate(node.expr), self.evaluate(other.expr)]
                return _apply("a comparison", _COMPARISONS[other.op], sides, {})
            case nodes.And():
                return self.evaluate(node.left) and self.evaluate(node.right)
            case nodes.Or():
                return self.evaluate(node.left) or self.evaluate(node.right)
            case nodes.Not():
                return not self.evaluate(node.node)
            case nodes.CondExpr(expr2=nodes.Expr() as otherwise):
                return self.evaluate(node.expr1 if self.evaluate(node.test) else otherwise)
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
    for call in evaluator.calls(parse(template)):
        for each in call.kwargs if called_name(call.node) == "config" else ():
            with suppress(UntranslatableError):
                found[each.key] = evaluator.evaluate(each.value)
    return found
