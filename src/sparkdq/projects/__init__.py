"""Run many tables from one project file."""

from sparkdq.projects.running import run

__all__ = ["run"]
