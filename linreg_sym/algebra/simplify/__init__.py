"""Operations that change the form of a formula and keep its value."""
