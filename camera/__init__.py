"""Frames in: GenICam cameras, image files and the simulated line."""
