"""The `sparkdq` command: arguments in, exit status out."""

from sparkdq.cli.commands import main

__all__ = ["main"]
