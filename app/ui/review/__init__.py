"""The quality engineer's screens."""
