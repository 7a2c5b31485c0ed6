"""Proofs of inequalities: a search backwards from the difference of the sides, over a table of rules.

Each rule reduces a goal to others. An oracle that knows values cuts off the goals that are false and checks each
identity, so the rules only have to propose. No goal is ever accepted on the oracle's word.
"""

from linreg_sym.algebra.inequalities.goals import Goal, Inference, Oracle
from linreg_sym.algebra.inequalities.search import prove

__all__ = ["Goal", "Inference", "Oracle", "prove"]
