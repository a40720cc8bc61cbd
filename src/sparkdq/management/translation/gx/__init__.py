"""Read the suites of Great Expectations, in the JSON of 0.18 and of 1.x."""

from sparkdq.management.translation.gx.reading import is_suite, read_suites
from sparkdq.management.translation.model import Tool

TOOL = Tool("Great Expectations", is_suite, read_suites)
