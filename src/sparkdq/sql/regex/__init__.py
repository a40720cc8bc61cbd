"""Java's regular expressions, rewritten for Rust's regex crate with the same meaning or refused by name."""

from sparkdq.sql.regex.capture import Translated, for_capture
from sparkdq.sql.regex.outcomes import always_matches, never_matches
from sparkdq.sql.regex.parser import count_groups, for_java, validate
from sparkdq.sql.regex.search import search_plan

__all__ = [
    "Translated",
    "always_matches",
    "count_groups",
    "for_capture",
    "for_java",
    "never_matches",
    "search_plan",
    "validate",
]
