"""Rationals, balls and matrices of them, apart from any formula."""
