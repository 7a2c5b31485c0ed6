"""A marks folder: the automatic marks, a person's decisions on them, and the files that show both."""
