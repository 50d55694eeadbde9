"""The statistics of a fit that several estimators have: what each is called, and how it is printed."""

from typing import Literal, NamedTuple

from regpress.models.results.terms import Labels
from regpress.text.catalogue import phrase
from regpress.text.inline import Text


class Statistic(NamedTuple):
    # A key of the catalogue. Its `{column}`, if it has one, is filled with the label of `column`.
    title: str
    style: Literal["number", "count", "p_value"] = "number"
    column: str = ""

    def label(self, labels: Labels) -> Text:
        if self.column:
            return phrase(self.title, column=labels.expression(self.column))
        return phrase(self.title)


# These take the rows for independent draws and grow with the weights, so a survey's fit has none.
LIKELIHOOD_STATISTICS = ("log_likelihood", "aic", "bic", "deviance")

# These assume independent errors of one variance, whatever the model's `se`.
CLASSICAL_STATISTICS = ("cragg_donald",)
STATISTICS = {
    "r_squared": Statistic("models.r_squared"),
    "adj_r_squared": Statistic("models.adj_r_squared"),
    "within_r_squared": Statistic("models.within_r_squared"),
    "pseudo_r_squared": Statistic("models.pseudo_r_squared"),
    "sigma": Statistic("models.sigma"),
    "theta": Statistic("models.theta"),
    "f_statistic": Statistic("models.f_statistic"),
    "f_p_value": Statistic("models.f_p_value", "p_value"),
    "first_stage_f": Statistic("models.first_stage_f"),
    "cragg_donald": Statistic("models.cragg_donald"),
    "kleibergen_paap": Statistic("models.kleibergen_paap"),
    "aic": Statistic("models.aic"),
    "bic": Statistic("models.bic"),
    "log_likelihood": Statistic("models.log_likelihood"),
    "deviance": Statistic("models.deviance"),
    "concordance": Statistic("models.concordance"),
    "outcome_mean": Statistic("models.outcome_mean"),
    "df_residual": Statistic("models.df_residual", "count"),
    "events": Statistic("models.events", "count"),
    "imputations": Statistic("models.imputations", "count"),
    "largest_fmi": Statistic("models.largest_fmi"),
    "clusters": Statistic("models.clusters", "count"),
    "nobs": Statistic("models.nobs", "count"),
}
