"""Filling in the gradebook of Canvas or the grading worksheet of Moodle."""
