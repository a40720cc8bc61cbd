"""Java's regular expressions, rewritten for Rust's regex crate with the same meaning or refused by name."""

from sparkdq.sql.regex.capture import Translated, for_capture
from sparkdq.sql.regex.parser import count_groups, for_java, validate
from sparkdq.sql.regex.search import search_plan

__all__ = ["Translated", "count_groups", "for_capture", "for_java", "search_plan", "validate"]
