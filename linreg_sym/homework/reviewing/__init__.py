"""The review page, on which a person settles what is open and overrules marks."""
