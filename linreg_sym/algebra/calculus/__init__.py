"""Derivatives, found from the rules in `algebra.differentials`."""
