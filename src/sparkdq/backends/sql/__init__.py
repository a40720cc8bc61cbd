"""Write expressions as an engine's SQL. No engine is imported, so `explain` shows the same SQL everywhere."""
