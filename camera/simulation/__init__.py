"""A procedurally rendered line whose defects are known."""
