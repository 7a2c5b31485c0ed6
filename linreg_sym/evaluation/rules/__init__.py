"""The value of each kind of node."""
