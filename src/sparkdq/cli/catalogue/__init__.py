"""The catalogue of checks, made from their classes: `sparkdq list`, `sparkdq schema` and the reference pages."""
