"""Read the rules of Great Expectations."""

from sparkdq.management.translation.model import Tool

TOOL = Tool("Great Expectations", lambda document: False, lambda documents, dialect: [])
