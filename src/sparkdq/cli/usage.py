"""Usage errors, which quote the arguments that they refuse."""

from typing import Any

from typer.core import TyperGroup


class DiscreetGroup(TyperGroup):
    """A command group whose usage errors quote a misplaced URL without its password."""

    def make_context(self, info_name: str | None, args: list[str], *rest: Any, **keywords: Any) -> Any:
        self._arguments = list(args)
        return super().make_context(info_name, args, *rest, **keywords)

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except Exception as error:
            if hasattr(error, "message"):  # Typer's versions keep the class of usage errors in different places.
                from sparkdq.io.urls import shown

                for argument in self._arguments:
                    error.message = error.message.replace(argument, shown(argument))
            raise
