"""Read the rules of Soda."""

from sparkdq.management.translation.model import Tool

TOOL = Tool("Soda", lambda document: False, lambda documents, dialect: [])
