"""Moments of random variables."""
