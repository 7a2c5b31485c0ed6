"""Formulas, syntax and declarations as text."""
