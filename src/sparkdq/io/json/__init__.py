"""JSON Lines and JSON arrays. Polars respells numbers and stops at a bad line, so msgspec parses them."""
