"""A running line: cameras, positions and ends, turned into profiles and their frames."""
