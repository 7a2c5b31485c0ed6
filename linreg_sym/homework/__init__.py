"""Auto-checked homework: from an assignment's file to the notebook that is handed out, and on to the marks."""

import lazy_loader

# Modules load on first use, so that a student's notebook does not pay for the pages and the pool.
# The names stand in __init__.pyi.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
