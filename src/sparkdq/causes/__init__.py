"""Find the segments of the data in which a check's failures lie."""

from sparkdq.causes.discretion import Discretion
from sparkdq.causes.guard import guarded
from sparkdq.causes.run import Diagnosis, find_causes
from sparkdq.causes.symptoms import Symptom

__all__ = ["Diagnosis", "Discretion", "Symptom", "find_causes", "guarded"]
