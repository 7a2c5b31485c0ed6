"""`Syntax` to nodes with checked shapes: one table of rules, by subject."""
