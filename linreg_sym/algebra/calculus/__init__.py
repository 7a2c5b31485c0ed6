"""Derivatives, found from the rules in `differentials`."""
