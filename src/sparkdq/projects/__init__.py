"""Run many tables from one project file."""
