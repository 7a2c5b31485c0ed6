"""The limits on what is read, far above real use. docs/notation.md states them."""

MAX_LENGTH = 50_000
MAX_NESTING = 60
MAX_DEPTH = 130
MAX_NODES = 100_000
MAX_READINGS = 32
MAX_DIGITS = 400
MAX_LITERAL_SIZE = 1_000_000
