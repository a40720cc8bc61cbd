"""Run a plan. A backend knows relations and expressions, and no check."""
