"""A repeat must not profit from the run before it, unless it says that it does."""

import gc
import sys

# What sparkdq remembers of checks that are gone: parsed SQL, translated patterns and Polars expressions.
_MEMOS = {
    "sparkdq.sql.syntax.parser": ["parse"],
    "sparkdq.sql.regex.search": ["search_plan"],
    "sparkdq.sql.regex.capture": ["for_capture"],
    "sparkdq.sql.regex.charset": ["span", "any_case"],
    "sparkdq.backends.polars.compiler": ["compiler_for"],
}


def forget_checks() -> None:
    """The process stays warm, but the next checks are new to it. The rest goes with the last run's garbage."""
    for module, names in _MEMOS.items():
        for name in names if module in sys.modules else ():
            getattr(sys.modules[module], name).cache_clear()
    gc.collect()
