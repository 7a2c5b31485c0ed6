"""The limits on submissions, far above real use. docs/marks.md states them."""

MEGABYTE = 1_000_000
MAX_FILE = 30 * MEGABYTE
MAX_TEXT = 2 * MEGABYTE
"""Of one file, without a notebook's outputs and images."""
MAX_STUDENT = 100 * MEGABYTE
"""All that is read or unpacked for one student."""
MAX_STUDENT_FILES = 2_000
MAX_ZIP_DEPTH = 3
MAX_CLASS_FILES = 200_000
MAX_ANSWER = 20_000
"""In characters."""
MAX_FORMULAS = 200
"""In one answer."""
SECONDS = 30.0
"""For reading one student's files, or for marking one answer."""
