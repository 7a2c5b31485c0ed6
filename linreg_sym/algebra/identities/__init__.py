"""Rewrites that hold only under conditions, which they prove or else report as assumptions."""
