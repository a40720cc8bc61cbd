"""Translate the rules of dbt, Soda and Great Expectations into suites. Each rule keeps its own tool's meaning."""
