"""JSON Lines and JSON arrays. Polars' own reader rounds long numbers and stops at a bad line, so it is not used."""
