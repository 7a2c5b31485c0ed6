"""An assignment's file, read and validated."""
