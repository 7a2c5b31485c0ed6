"""From uploaded files to each student's answers."""
