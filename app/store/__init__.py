"""The SQLite database, evidence images and exports."""
