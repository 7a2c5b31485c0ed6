"""Densities and moments."""
