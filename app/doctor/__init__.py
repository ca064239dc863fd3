"""Finds out what keeps this PC from inspecting, and says how to mend it."""
