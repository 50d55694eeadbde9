"""The estimator of results that another program computed."""

from typing import Literal

from regpress.models.results.equations import EquationNotation, ModelEquation, linear_equation
from regpress.models.results.fit import Fit, FitMethods
from regpress.models.results.response import Response
from regpress.models.results.statistics import STATISTICS, Statistic
from regpress.models.results.terms import Labels
from regpress.notices.faults import Fault
from regpress.text.catalogue import phrase
from regpress.text.inline import Text


class Supplied(FitMethods):
    """The estimator of another program's results. It fits nothing, and claims nothing about how they were made."""

    name = "supplied"

    @property
    def written(self) -> str:
        return "`results`"

    def response(self, fit: Fit) -> Response:
        raise Fault(
            "no_predictions",
            "the results of {name} are estimates alone, which make no predictions; use a model that regpress fitted",
            name=fit.name,
        )

    def describe(self, fit: Fit, labels: Labels) -> Text:
        return Text()

    def lists_effects(self, fit: Fit) -> bool:
        return bool(fit.details.get("lists_effects"))

    def default_statistics(self, fit: Fit) -> tuple[str, ...]:
        if "r_squared" in fit.statistics:
            return ("r_squared", "adj_r_squared", "nobs")
        return ("aic", "bic", "log_likelihood", "deviance", "events", "nobs")

    def statistic(self, name: str) -> Statistic:
        """Return how a statistic is shown.

        Another program's fit may have any statistic, which is then shown by its name.
        """
        style: Literal["number", "p_value"] = "p_value" if "p_value" in name else "number"
        return STATISTICS.get(name) or Statistic("models.named_statistic", style, column=name)

    def equations(self, fit: Fit, tex: EquationNotation, *, estimates: bool) -> list[ModelEquation]:
        return [linear_equation(tex.variable(fit.outcome or "y"), estimates=estimates)]


class SuppliedEffects(Supplied):
    """The estimator of another program's marginal effects, which are never shown as ratios."""

    name = "supplied_effects"
    ratios = ""

    # The options of statsmodels' `get_margeff()`.
    method: str
    at: str

    @property
    def _are_average_slopes(self) -> bool:
        return (self.method, self.at) == ("dydx", "overall")

    def describe(self, fit: Fit, labels: Labels) -> Text:
        if self._are_average_slopes:
            return phrase("models.supplied_average_effects")
        return phrase("models.supplied_effects", method=self.method, at=self.at)

    def measure(self, fit: Fit, *, is_exponentiated: bool) -> Text:
        return phrase(
            "models.measure_average_marginal_effect" if self._are_average_slopes else "models.measure_estimate"
        )
