"""What is handed out: the students' notebook with its self-check, and the autograder."""
