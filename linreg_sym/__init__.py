"""Derive, compile and check the mathematics of linear regression."""

import lazy_loader

# Each part loads on first use, so that checking a formula does not pay for importing SciPy.
# The names stand in __init__.pyi.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
