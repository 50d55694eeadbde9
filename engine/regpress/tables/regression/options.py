"""The keys that shape a regression table, and the journal styles that preset them."""

from typing import Any, Literal, Self

from regpress.spec.parts import Many, ModelName, Prose, Word, key
from regpress.tables.base import DEFAULT_STARS, Probability, TableSpec
from regpress.text.inline import Text

Statistic = Literal[
    "nobs",
    "r_squared",
    "adj_r_squared",
    "within_r_squared",
    "pseudo_r_squared",
    "sigma",
    "f_statistic",
    "f_p_value",
    "first_stage_f",
    "df_residual",
    "clusters",
    "log_likelihood",
    "deviance",
    "aic",
    "bic",
    "outcome_mean",
]
Uncertainty = Literal["se", "ci", "t", "p"]

_STYLES: dict[str, dict[str, Any]] = {
    "texreg": {},
    "aer": {"stars": (), "digits": 3, "statistics": ("nobs", "r_squared"), "thousands": ",", "numbered": True},
    "apsr": {"stars": (0.05, 0.01), "digits": 3, "statistics": ("nobs", "adj_r_squared"), "thousands": ","},
    "stata": {"uncertainty": ("t",), "significant": 3, "statistics": ("nobs",), "numbered": True, "outcome_row": True},
}
STYLE_LABELS = {
    "texreg": {},
    "aer": {"(Intercept)": Text("Constant"), "nobs": Text("Observations")},
    "apsr": {"(Intercept)": Text("Constant"), "nobs": Text("$N$"), "adj_r_squared": Text("Adjusted $R^2$")},
    "stata": {"(Intercept)": Text.literal("_cons"), "nobs": Text("$N$")},
}


class RegressionOptions(TableSpec):
    style: Literal["texreg", "aer", "apsr", "stata"] = key("texreg", "A preset; keys that you give still win.")
    numbered: bool = key(False, "Show (1), (2), ... as well as the headings.")
    terms: Many[Word] = key((), "The terms or variables to show, in this order.")
    omit: Many[Word] = key((), "Terms or variables to leave out.")
    reference_levels: bool = key(False, "Give each factor's reference level a row.")
    stars: Many[Probability] = key(
        DEFAULT_STARS, "The p-values below which stars are given; [] for none.", max_length=6
    )
    symbols: Many[Word] = key((), "A symbol for each level of `stars`, in the same order.")
    bold: Probability | None = key(None, "Set estimates in bold below this p-value.")
    uncertainty: Many[Uncertainty] = key(("se",), "What goes with each estimate: se, ci, t, p, or a list of them.")
    single_row: bool = key(False, "Put the uncertainty beside the estimate.")
    exponentiate: bool = key(False, "Show ratios, such as odds ratios, with delta-method standard errors.")
    column_groups: dict[Prose, Many[ModelName]] = key({}, "Headings that span neighbouring models.")
    row_groups: dict[Prose, Many[Word]] = key({}, "Headed blocks of terms.")
    indicate: dict[Prose, Many[Word]] = key({}, "Yes/No rows in place of these terms.")
    tests: dict[Prose, Many[Word]] = key(
        {}, "Rows of Wald tests, each of terms that are jointly zero or of equations such as `a = b`."
    )
    extra_rows: dict[Prose, Many[Prose | None]] = key({}, "Rows of your own: a value for each column, or one for all.")
    extra_columns: dict[Prose, dict[Word, Prose]] = key({}, "Columns of your own, as heading: {term: text}.")
    statistics: Many[Statistic] | None = key(None, "The fit statistics, in order; [] for none.")
    outcome_row: bool | None = key(None, "Name each column's outcome; by default, only when they differ.")
    fixed_effect_rows: bool = key(True, "False leaves out the Yes/No rows for fixed effects.")
    method_note: bool = key(True, "False leaves out the note on standard errors, weights and instruments.")

    def styled(self) -> Self:
        own = {*self.model_fields_set, *(["significant"] * bool(self.given("digits")))}
        preset = {name: value for name, value in _STYLES[self.style].items() if name not in own}
        if preset.get("thousands") == self.decimal:
            preset["thousands"] = "."
        return self.model_copy(update=preset)
