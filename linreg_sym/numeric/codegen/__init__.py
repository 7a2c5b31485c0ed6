"""From a planned formula to the source of a Python function."""
