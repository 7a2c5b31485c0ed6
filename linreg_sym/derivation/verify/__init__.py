"""Testing a derivation's claims by the evaluator, and its results on data."""
