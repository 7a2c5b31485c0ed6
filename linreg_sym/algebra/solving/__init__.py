"""Solving equations, and finding where a formula is least."""
