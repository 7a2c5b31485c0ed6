"""From the trial of one step to its finding."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from linreg_sym import expr as ex
from linreg_sym.auditing.chains import Chain, Term
from linreg_sym.auditing.excuses import (
    accusing_reading,
    differ_by_constants,
    hides_a_slip,
    may_be_partitioned,
)
from linreg_sym.auditing.findings import Finding, Status
from linreg_sym.auditing.opaque import MEANS, Call
from linreg_sym.auditing.reading import DATA, DESIGNS
from linreg_sym.auditing.steps import Reading, Trial, shown, where
from linreg_sym.auditing.symbols.assignment import rereadings
from linreg_sym.checking import EQUATION, SIDE
from linreg_sym.checking.mistakes.search import find_mistake_in_syntax
from linreg_sym.notation import to_unicode
from linreg_sym.notation.conventions import unmarked

_DROPPING = re.compile(r"\bconst|ignor|\bdrop|\bomit|up to|irrelevant|proportional", re.IGNORECASE)
_SQUARE = re.compile(r"square\b|invertible|non-?singular", re.IGNORECASE)
_CONVENTIONAL = (*DESIGNS, "y", "t", "w", "theta", "beta", "epsilon", "x", "phi_x")


def finding(status: Status, message: str, term: Term, step: str) -> Finding:
    return Finding(status, message, term.line, term.display.cell, step)


def about(trial: Trial, status: Status, message: str) -> Finding:
    return finding(status, message, trial.after.terms[-1], trial.text)


class Rulings:
    def __init__(self) -> None:
        self._borne_out: set[ex.Variable] = set()
        """The variables whose shapes have served in a step that holds."""

    def confirmed(self, trial: Trial, preamble: str = "") -> Finding | None:
        """The finding, if the step holds in one of its first readings."""
        return self._holding(trial, trial.first_readings(), preamble)

    def excused(self, trial: Trial, preamble: str = "") -> Finding | None:
        """The finding, if the step holds in any reading."""
        return self._holding(trial, _readings(trial), preamble)

    def decided(self, trial: Trial) -> Finding:
        return self.excused(trial) or self._accused(trial, accusing_reading(trial))

    def slipped(self, trial: Trial, slips: Collection[str | None]) -> Finding | None:
        """The blame for what might pass as a definition or a premise, were it not one of these slips from the truth."""
        reading = accusing_reading(trial)
        if isinstance(reading, str) or trial.slip(reading) not in slips:
            return None
        outcome = self.decided(trial)
        return outcome if outcome.is_blamed else None

    def invalid(self, chain: Chain, term: Term, step: str) -> Finding | None:
        """The blame for a side whose shapes conflict, with the slip if undoing one makes it equal a neighbour."""
        if not self._is_invalid(chain, term):
            return None
        place = chain.terms.index(term)
        nodes = [other.node for other in chain.terms[max(place - 1, 0) : place + 2] if other.node]
        references = [node for node in nodes if not ex.contains(node, Call, *MEANS) and not ex.is_zero(node)]
        slip = find_mistake_in_syntax(term.syntax, references[0], chain.symbols) if references and term.syntax else None
        blame = finding("invalid", f"{term.error} {slip.sentence if slip else ''}".strip(), term, step)
        span = slip.place if slip and slip.place else getattr(term.error, "span", None)
        return replace(blame, mistake=slip and slip.name, place=term.place_in(step, span))

    def _is_invalid(self, chain: Chain, term: Term) -> bool:
        """Whether the shapes in a side conflict, and are beyond doubt."""
        if not isinstance(term.error, ex.ShapeError) or not term.error.operands:
            return False
        operands = term.error.operands
        # The text may take X to be square in X⁻¹, and μ₁ may be another vector than μ.
        is_one_matrix = len(operands) == 1 and operands[0].shape.is_matrix and len(operands[0].variables) == 1
        is_rewriting = any(other.node and operands[0].variables <= other.node.variables for other in chain.terms)
        is_taken_square = is_one_matrix and (not is_rewriting or _SQUARE.search(term.display.prose) is not None)
        picks = [part for operand in operands for part in ex.walk(operand) if type(part) in (ex.Entry, ex.Row)]
        is_numbered = any(type(pick.args[1]) is not ex.Index for pick in picks)
        has_layout = any(ex.contains(operand, ex.Derivative) for operand in operands)
        # In w I wᵀ, the identity is 1 x 1.
        has_unit = ex.Identity in map(type, operands) and any(operand.shape.is_vector for operand in operands)
        # That uⱼ is a column of U is a guess, even if U is declared. Only a design lends its rows by convention.
        is_borrowed = any(type(p) is ex.Row and v.name not in DESIGNS for p in picks for v in p.args[0].variables)
        if is_taken_square or is_numbered or is_borrowed or has_layout or has_unit or may_be_partitioned(*operands):
            return False
        if self._are_trusted(chain, operands):
            return True
        # The conventional letters have their conventional shapes, unless another shape mends the side.
        outcomes = (outcome for _, (outcome,) in rereadings(chain, [term]))
        is_mended = any(isinstance(outcome, ex.Node) or outcome.span != term.error.span for outcome in outcomes)
        return self._are_trusted(chain, operands, _CONVENTIONAL) and not is_mended

    def _are_trusted(self, chain: Chain, nodes: Sequence[ex.Node], conventional: Collection[str] = ()) -> bool:
        has_design = any(name in chain.symbols.names for name in DESIGNS)

        def is_trusted(variable: ex.Variable) -> bool:
            is_conventional = has_design and unmarked(variable.name) in conventional
            is_conventional = is_conventional and (not variable.is_scalar or variable.name in DATA)
            is_constant = variable.is_scalar and ex.Property.POSITIVE in variable.properties
            return variable.name in chain.said or is_conventional or is_constant or variable in self._borne_out

        return all(is_trusted(variable) for node in nodes for variable in node.variables)

    def _holding(self, trial: Trial, readings: Iterable[Reading], preamble: str) -> Finding | None:
        reading = next((r for r in readings if trial.verdict(r) and not hides_a_slip(trial, r)), None)
        if reading is None:
            return None
        if reading.needs:
            return about(trial, "undecided", f"This holds only if {reading.needs}.")
        self._borne_out.update(variable for node in trial.written for variable in node.variables)
        unknown = to_unicode(trial.wrt) if trial.is_up_to_constants and trial.wrt else ""
        clauses = {
            "as a function of": unknown,
            "with": _definitions(reading),
            "given": reading.provided,
            "if": reading.convention,
        }
        ending = "".join(f", {word} {clause}" for word, clause in clauses.items() if clause)
        return about(trial, "equal", f"{preamble}It holds at random points{ending}.")

    def _accused(self, trial: Trial, reading: Reading | str) -> Finding:
        if isinstance(reading, str):
            return about(trial, "undecided", reading)
        before, after = reading.nodes
        is_misshapen = before.shape != after.shape and type(before) is not ex.Equation
        chain = trial.after.chain
        is_trusted = self._are_trusted(chain, trial.written, _CONVENTIONAL)
        if is_misshapen and before.shape != after.shape.T:
            is_trusted = all(
                variable.name in chain.said or variable.is_scalar
                for node in trial.written
                for variable in node.variables
            )
        if not is_trusted and (is_misshapen or trial.slip(reading) is None):
            return about(trial, "undecided", "The sides differ, but with shapes that are only inferred: declare them.")
        if trial.relation == "propto" and differ_by_constants(trial, reading):
            return about(trial, "undecided", "It is not plain which variable the factor is to be free of.")
        if (
            _DROPPING.search(trial.after.terms[0].display.prose)
            and type(before) is not ex.Equation
            and differ_by_constants(trial, reading)
        ):
            return about(trial, "undecided", "This holds only up to a constant.")
        verdict = trial.verdict(reading).replace(roles=EQUATION if type(before) is ex.Equation else SIDE)
        term = trial.after.terms[-1]
        is_opaque = any(ex.contains(node, Call, *MEANS) for node in reading.nodes)
        example = None if is_opaque else verdict.counterexample
        used = f" This takes {definitions}." if (definitions := _definitions(reading)) else ""
        message = verdict.message + used
        located = verdict.replace(source=term.side.source, written=None if type(before) is ex.Equation else term.syntax)
        place = term.place_in(trial.text, located.place) if located.mistake == verdict.mistake else None
        return Finding("different", message, term.line, term.display.cell, trial.text, verdict.mistake, example, place)


def _definitions(reading: Reading) -> str:
    return ", ".join(dict.fromkeys(f"{shown(d.name)} as on {where(d.term)}" for d in reading.used if d.term))


def _readings(trial: Trial) -> Iterator[Reading]:
    """From the most literal reading to the most generous."""
    yield from trial.first_readings()
    yield from trial.conventional_readings()
    if not trial.is_futile:
        yield from trial.conditional_readings()
        yield from sorted(trial.other_definitions(), key=lambda reading: bool(reading.needs))
        yield from trial.allowed_readings()
