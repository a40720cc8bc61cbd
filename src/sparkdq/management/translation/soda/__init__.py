"""Read SodaCL, the rules of Soda Core 3."""

from sparkdq.management.translation.model import Tool
from sparkdq.management.translation.soda.reading import read
from sparkdq.management.translation.soda.sections import claims

TOOL = Tool("Soda", claims, read)
