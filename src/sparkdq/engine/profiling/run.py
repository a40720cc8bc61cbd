"""The passes of a profile."""

from __future__ import annotations

from sparkdq.engine.inputs import Inputs
from sparkdq.reports.profiles import Profile


def profile_inputs(inputs: Inputs) -> Profile:
    raise NotImplementedError
