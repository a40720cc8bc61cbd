"""Find the segments of the data in which a check's failures lie."""

from sparkdq.causes.run import find_causes
from sparkdq.causes.symptoms import Symptom

__all__ = ["Symptom", "find_causes"]
