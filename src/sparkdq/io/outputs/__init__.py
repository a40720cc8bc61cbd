"""Write rows so that an output appears whole or not at all. Importing this package loads no engine."""

from sparkdq.io.outputs.targets import Target, find_targets, require_apart

__all__ = ["Target", "find_targets", "require_apart"]
