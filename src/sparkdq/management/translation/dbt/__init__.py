"""Read the rules of dbt."""

from sparkdq.management.translation.model import Tool

TOOL = Tool("dbt", lambda document: False, lambda documents, dialect: [])
