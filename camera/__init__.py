"""Frames in: image files, replay and the simulated line."""
