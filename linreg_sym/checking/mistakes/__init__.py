"""Naming a slip by the repair that undoes it."""
