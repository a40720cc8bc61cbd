"""Read the rules of dbt."""

from sparkdq.management.translation.dbt.reading import claims, read
from sparkdq.management.translation.model import Tool

TOOL = Tool("dbt", claims, read)
