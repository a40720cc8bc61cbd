"""Sets of checks, and the suite files and data contracts that describe them."""

import sparkdq.checks  # noqa: F401  (Registers the built-in checks.)
from sparkdq.management.check_set import Checks, CheckSet
from sparkdq.management.settings import Reference, Settings

__all__ = ["CheckSet", "Checks", "Reference", "Settings"]
