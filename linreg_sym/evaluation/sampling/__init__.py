"""Choosing the points at which formulas are compared."""
