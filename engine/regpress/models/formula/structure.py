"""A formula read against a dataset's columns: its sides expanded, and the variables that it evaluates."""

from functools import lru_cache
from typing import NamedTuple

from regpress.expressions.scope import match_column, no_such_column
from regpress.expressions.syntax import Tree
from regpress.models.formula.design import INTERCEPT, Coder, Term
from regpress.models.formula.parser import EffectTerm, Terms, operands, parse_formula
from regpress.notices.faults import Fault
from regpress.notices.phrases import listed


class Structure(NamedTuple):
    outcome: Tree
    regressors: Terms
    endogenous: Terms | None
    instruments: Terms | None
    effects: dict[str, EffectTerm]
    # The outcome, the offsets and the variables that make columns, by their text.
    variables: dict[str, Tree]

    def coded(self, coder: Coder, *, has_intercept: bool) -> tuple[list[Term], list[Term], list[Term]]:
        """Return all the model's terms, the endogenous ones among them, and the instruments."""
        side = self.regressors
        # Fixed effects, thresholds or a baseline can stand where the intercept would.
        has_other_constant = bool(self.effects) or not has_intercept
        exogenous = coder.terms(side, has_constant=side.intercept or has_other_constant)
        endogenous, instruments = (
            coder.terms(part, has_constant=True, earlier=side.products) if part else []
            for part in (self.endogenous, self.instruments)
        )
        if self.endogenous and not endogenous:
            raise Fault(
                "nothing_instrumented",
                "no variable is instrumented; name one between the last `|` and its `~`, or delete the formula "
                "from that `|` on",
            )
        terms = endogenous + exogenous
        if side.intercept and not has_other_constant:
            terms.insert(0, Term(INTERCEPT))
        if not terms and has_intercept and not side.special_terms:
            raise nothing_to_estimate()
        names = [term.name for term in terms]
        if len(set(names)) < len(names):
            raise Fault(
                "repeated_term",
                "two terms are named {name:quoted}; put an instrumented term only after the last `|`, or rename one",
                name=next(name for name in names if names.count(name) > 1),
            )
        if both := {term.name for term in endogenous} & {term.name for term in instruments}:
            raise Fault(
                "own_instrument",
                "{terms} cannot be its own instrument; remove it from the instruments",
                terms=listed(sorted(both)),
            )
        return terms, endogenous, instruments


def nothing_to_estimate() -> Fault:
    return Fault("nothing_to_estimate", "the formula has nothing to estimate; add a term")


@lru_cache(maxsize=256)
def structure_of(text: str, columns: tuple[str, ...]) -> Structure:
    formula = parse_formula(text)
    assert formula.outcome is not None
    others = [part for part in formula.parts() if part is not formula.regressors]
    taken = {name.casefold() for part in (*others, *formula.special_terms()) for name in part.names()}
    regressors = Terms(formula.regressors, dot=[name for name in columns if name.casefold() not in taken])
    for name in (name for node in regressors.absent for name in node.names()):
        # What `.` leaves out need not be removed, but a misspelling would leave its column in.
        if name not in columns:
            close = match_column(name, dict.fromkeys(columns))
            raise no_such_column(name, dict.fromkeys([close] if close else columns))
    regressors.products = [product for product in regressors.products if product != {formula.outcome.text}]
    endogenous = Terms(formula.endogenous) if formula.endogenous else None
    instruments = Terms(formula.instruments) if formula.instruments else None

    nodes = [formula.outcome]
    for side in filter(None, (regressors, endogenous, instruments)):
        nodes += [part for product in side.products for node in side.ordered(product) for part in operands(node)]
    nodes += regressors.offsets
    effects = {effect.name: effect for effect in formula.effect_terms()}
    return Structure(formula.outcome, regressors, endogenous, instruments, effects, {node.text: node for node in nodes})
