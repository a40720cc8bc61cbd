"""Read the rules of dbt."""

from sparkdq.management.translation.dbt.project import open_yaml
from sparkdq.management.translation.dbt.reading import claims, read
from sparkdq.management.translation.model import Tool

__all__ = ["TOOL", "open_yaml"]

TOOL = Tool("dbt", claims, read)
