"""The station, its records, its window and its command line."""
