"""Tokens, or NumPy text, to the untyped `Syntax` tree."""
