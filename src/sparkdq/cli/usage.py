"""Usage errors, which quote the arguments that they refuse, and leave no earlier report standing."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from typer.core import TyperGroup

from sparkdq.cli.report_files import ReportFiles, project_error, suite_error
from sparkdq.exceptions import SparkDQError


class DiscreetGroup(TyperGroup):
    """A command group whose usage errors quote a misplaced URL without its password."""

    def make_context(self, info_name: str | None, args: list[str], *rest: Any, **keywords: Any) -> Any:
        self._arguments = list(args)
        with self._handling_usage_errors():
            return super().make_context(info_name, args, *rest, **keywords)

    def invoke(self, ctx: Any) -> Any:
        with self._handling_usage_errors():
            return super().invoke(ctx)

    @contextmanager
    def _handling_usage_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if hasattr(error, "message"):  # Typer's versions keep the class of usage errors in different places.
                from sparkdq.io.urls import shown

                for argument in self._arguments:
                    error.message = error.message.replace(argument, shown(argument))
                command = next((each for each in self._arguments if each in self.commands), None)
                if command in ("check", "run"):
                    _replace_earlier_reports(command, self._arguments)
            raise


def _replace_earlier_reports(command: str, arguments: Sequence[str]) -> None:
    """What the arguments mean is in doubt, so no new file is made, and one that another argument names is left."""
    words = [word for argument in arguments for word in argument.split("=", 1)]
    named = list(zip(["", *words], words, strict=False))
    reports = [word for option, word in named if option == "--report" and os.path.exists(os.path.expanduser(word))]  # noqa: PTH110, PTH111
    others = [word.rpartition("=")[2] for option, word in named if option != "--report"]
    files = [word for word in others if os.path.isfile(os.path.expanduser(word))]  # noqa: PTH111, PTH113
    project = next((word for option, word in named if option == "--project"), None)
    earlier = ReportFiles(
        reports, suite_error if command == "check" else partial(project_error, project=project), files
    )
    # The parser's own message may quote a secret that was typed in the wrong place.
    earlier.save_error(SparkDQError("the command's arguments are wrong. Its standard error says how."))
