"""Rewriting and ordering a formula for given sizes."""
