"""Recipes: their files, their rules and the limits taught from a good profile."""
