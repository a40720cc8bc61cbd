"""Write rows so that an output appears whole or not at all. Importing this package loads no engine."""

from sparkdq.io.outputs.targets import Saved, Target, find_targets, require_apart

__all__ = ["Saved", "Target", "find_targets", "require_apart"]
