"""Derivations as Markdown, LaTeX and terminal text."""
