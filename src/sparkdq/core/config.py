"""A check's parameters, as Python keywords or as a mapping from a suite file."""

from __future__ import annotations

import inspect
from collections.abc import Mapping
from functools import lru_cache
from typing import Annotated, Any, ClassVar, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ModelWrapValidatorHandler,
    ValidationError,
    model_validator,
)
from pydantic_core import InitErrorDetails, PydanticCustomError

from sparkdq.core.base import BaseCheck
from sparkdq.core.fields import Name, OneOrMore, SqlText, Tolerance, kebab
from sparkdq.core.options import Options
from sparkdq.core.severity import Severity
from sparkdq.exceptions import CheckConfigurationError, did_you_mean


class Model(BaseModel):
    """A model that takes kebab-case or snake_case keys, and suggests the nearest known key for an unknown one."""

    model_config = ConfigDict(extra="forbid", alias_generator=kebab, populate_by_name=True, defer_build=True)

    @model_validator(mode="wrap")
    @classmethod
    def _suggest_keys(cls, data: Any, handler: ModelWrapValidatorHandler[Self]) -> Self:
        try:
            return handler(data)
        except ValidationError as error:
            if not any(line["type"] == "extra_forbidden" for line in error.errors()):
                raise
            lines = [cls._reword(line) for line in error.errors()]
            raise ValidationError.from_exception_data(error.title, lines) from None

    @classmethod
    def _reword(cls, line: Mapping[str, Any]) -> InitErrorDetails:
        message, place = line["msg"], line["loc"]
        if line["type"] == "extra_forbidden" and len(place) == 1:
            keys = [field.alias or name for name, field in cls.model_fields.items()]
            message = f'unknown key "{place[0]}".{did_you_mean(str(place[0]), keys)}'
        problem = PydanticCustomError(line["type"], "{message}", {"message": message})
        return {"type": problem, "loc": place, "input": line["input"]}


class BaseCheckConfig(Model):
    """The parameters of a check, as a pydantic model.

    A subclass sets `check_class`, and declares a field for each keyword of that class's `__init__`.

    Raises:
        pydantic.ValidationError: If a parameter is missing, unknown or of the wrong type.
        CheckConfigurationError: If a parameter's value is impossible.

    Example:
        @register_check_config(check_name="positive-check")
        class PositiveCheckConfig(BaseRowCheckConfig):
            check_class = PositiveCheck
            column: str
    """

    check_class: ClassVar[type[BaseCheck]]

    check_id: Name = Field(description="The check's name in results. Unique in its set.")
    severity: Annotated[Severity, BeforeValidator(Severity.parse)] = Field(
        default=Severity.CRITICAL, description="`critical` fails a row; `warning` only records the error."
    )
    where: SqlText | None = Field(default=None, description="SQL. The check sees only the rows where it is true.")
    quarantine: bool = Field(
        default=True, description="With `false`, a failure is reported and closes the gate as usual, but marks no row."
    )
    description: str | None = Field(default=None, description="Shown in reports.")
    tags: OneOrMore = Field(default=[], description="Labels that select checks on the command line.")

    def __init__(self, /, **parameters: Any) -> None:
        try:
            super().__init__(**parameters)
        except CheckConfigurationError as error:
            if (check_id := parameters.get("check_id", parameters.get("check-id"))) is not None:
                error.within(f'check "{check_id}"')
            raise

    def to_check(self) -> BaseCheck:
        """Build the check that these parameters describe."""
        options = self._options()
        own = {name: getattr(self, name) for name in type(self).model_fields if name not in options}
        check = self.check_class(**own)
        if isinstance(check, BaseCheckConfig):
            return check.model_copy(update=options)
        vars(check)["_dq_configured"] = Options(**options)
        return check

    def _options(self) -> dict[str, Any]:
        """The common options, less any whose name a subclass has taken for a parameter of its own."""
        return {name: getattr(self, name) for name in _option_names(type(self))}


@lru_cache(maxsize=1024)
def _option_names(config: type[BaseCheckConfig]) -> list[str]:
    users = (cls for cls in config.__mro__ if cls.__module__ != __name__)
    taken = {name for cls in users for name in inspect.get_annotations(cls)}
    return [name for name in Options._fields if name in config.model_fields and name not in taken]


class BaseRowCheckConfig(BaseCheckConfig):
    """The parameters of a row check: those of `BaseCheckConfig`, and `tolerance`."""

    tolerance: Tolerance = Field(
        default=0,
        description='How many failing rows leave the gate open: a count, or a share such as `"0.5%"`.',
    )


class BaseAggregateCheckConfig(BaseCheckConfig):
    """The parameters of an aggregate check: those of `BaseCheckConfig`, and `group_by`."""

    group_by: OneOrMore = Field(
        default=[],
        description="Columns. Each group is judged by itself, and only a failing group's rows get the error.",
    )
