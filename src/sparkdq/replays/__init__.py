"""Check quarantined rows again, and move those that now pass to their target."""

from sparkdq.replays.run import Replayed, replay

__all__ = ["Replayed", "replay"]
