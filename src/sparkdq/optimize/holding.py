"""An engine that can keep a frame need not join two tables again for each piece of a diff's evidence."""

from __future__ import annotations

from sparkdq.optimize.rewrite import Rewrite

HOLD_DIFFERENCES = Rewrite("hold-differences", lambda plan, facts: None, on_steps=False, for_any_rows=False)
"""It spans several plans, so it changes none by itself: `Runner.hold` applies it."""
