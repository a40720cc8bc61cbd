"""The catalogue of checks, made from their classes: `sparkdq list` and the reference page."""
