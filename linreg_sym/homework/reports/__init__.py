"""Feedback pages and the summary of a class."""
