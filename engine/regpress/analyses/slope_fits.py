"""How average slopes are named and described in a regression table or a coefficient plot."""

from collections.abc import Sequence

from regpress.analyses.derived import RowEstimates
from regpress.models.formula.design import Term
from regpress.models.results.fit import Fit
from regpress.models.results.terms import Labels, involving
from regpress.text.catalogue import phrase
from regpress.text.inline import Text


class AverageSlopes(RowEstimates):
    """The estimator of a fit that is made of average slopes, which are differences and not logarithms of ratios."""

    has_coefficients: bool = False

    # What they are slopes of, where a reader would not expect it: "link", "risk" or "odds".
    scale: str = ""
    # Whether each of them compares two levels of a variable, so that none is a derivative.
    are_contrasts: bool = False

    @property
    def written(self) -> str:
        return "`kind: slopes`"

    def _slopes_from(self, estimator: Text) -> Text:
        key = f"analyses.average_slopes_{self.scale}" if self.scale else "analyses.average_slopes"
        return phrase(key, estimator=estimator)

    def describe(self, fit: Fit, labels: Labels) -> Text:
        return self._slopes_from(self.source.estimator.describe(self.source, labels))

    def facts(self, fit: Fit, labels: Labels) -> dict[str, Text]:
        facts: dict[str, Text] = self.source.estimator.facts(self.source, labels)
        return facts | {"estimator": self._slopes_from(facts["estimator"])}

    def measure(self, fit: Fit, *, is_exponentiated: bool) -> Text:
        is_of_risks = self.source.has_binary_outcome and not self.scale and not self.source.design.offsets
        if is_of_risks and self.are_contrasts:
            return phrase("models.measure_risk_difference")
        return phrase("models.measure_average_marginal_effect")


def slopes_apart(fits: Sequence[Fit]) -> set[tuple[Fit, Term]]:
    """Return the average slopes that need a row of their own, since a coefficient of that name is only part of a slope.

    That is so where another of the fits also has the variable in a power or an interaction.
    """
    slope_fits = [fit for fit in fits if isinstance(fit.estimator, AverageSlopes)]
    of_slopes = {term.identity for fit in slope_fits for term in fit.terms}
    partial = {
        term.identity
        for fit in fits
        if fit not in slope_fits
        for term in fit.terms
        if term.identity in of_slopes and term.pieces and not _stands_alone(term.pieces[0].variable, fit)
    }
    return {(fit, term) for fit in slope_fits for term in fit.terms if term.identity in partial}


def term_label(term: Term, labels: Labels, *, is_apart: bool) -> Text:
    """Return a term's label, which says that it is an average slope if it is one of `slopes_apart`."""
    return phrase("analyses.average_slope", label=labels.term(term)) if is_apart else labels.term(term)


def _stands_alone(variable: str, fit: Fit) -> bool:
    return all([piece.variable for piece in term.pieces] == [variable] for term in involving(variable, fit.terms))
