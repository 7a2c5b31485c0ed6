"""Values that satisfy the declared equations and bounds, on which random points would never lie."""
