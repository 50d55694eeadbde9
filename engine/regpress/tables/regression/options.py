"""The keys that shape a regression table, and the journal styles that preset them."""

from typing import Any, Literal, Self

from regpress.notices.faults import Fault
from regpress.spec.loader import FromDefaults, Located
from regpress.spec.params import Params
from regpress.spec.parts import Many, ModelName, Part, Prose, Word, key
from regpress.tables.base import DEFAULT_STARS, Probability, TableSpec
from regpress.tables.numbers import other_mark
from regpress.text.catalogue import phrase
from regpress.text.inline import Text
from regpress.text.number_formats import thousands_mark

Uncertainty = Literal["se", "ci", "t", "p"]
Adjustment = Literal["holm", "bh", "romano_wolf"]
MOST_DRAWS = 1_000_000

_STYLES: dict[str, dict[str, Any]] = {
    "texreg": {},
    "aer": {"stars": (), "digits": 3, "numbered": True},
    "apsr": {"stars": (0.05, 0.01), "digits": 3},
    "stata": {"uncertainty": ("t",), "significant": 3, "numbered": True, "outcome_row": True},
}
_STYLES_WITH_THOUSANDS = ("aer", "apsr")
# A style without an entry shows each estimator's own.
STYLE_STATISTICS = {"aer": ("nobs", "r_squared"), "apsr": ("nobs", "adj_r_squared"), "stata": ("nobs",)}


def style_labels(style: str) -> dict[str, Text]:
    match style:
        case "aer":
            return {"(Intercept)": phrase("tables.constant"), "nobs": phrase("tables.observations")}
        case "apsr":
            return {
                "(Intercept)": phrase("tables.constant"),
                "nobs": phrase("tables.n"),
                "adj_r_squared": phrase("tables.adjusted_r_squared"),
            }
        case "stata":
            return {"(Intercept)": Text.literal("_cons"), "nobs": phrase("tables.n")}
    return {}


class StatisticName(Word):
    """One from `defaults` is for the tables that can show it, and the others leave it out."""

    is_default = False

    @classmethod
    def read(cls, value: Located, params: Params) -> Any:
        name = super().read(value, params)
        name.is_default = isinstance(value, FromDefaults)
        return name


class PanelOptions(Part):
    """The keys that one panel may set for itself, in place of its table's."""

    terms: Many[Word] = key((), "The terms or variables to show, in this order; or starts_with() and its kin.")
    omit: Many[Word] = key((), "Terms or variables to leave out; also `thresholds` or `variances`.")
    statistics: Many[StatisticName] | None = key(
        None, "In order: statistics of the fits, `control_mean`, or diagnostic tests; [] for none."
    )
    indicate: dict[Prose, Many[Word]] = key({}, "Yes/No rows in place of these terms.")
    fixed_effect_rows: bool = key(True, "False leaves out the Yes/No rows for fixed effects.")
    tests: dict[Prose, Many[Word]] = key(
        {}, "Rows of Wald tests, each of terms that are jointly zero or of equations such as `a = b`."
    )
    extra_rows: dict[Prose, Many[Prose | None]] = key({}, "Rows of your own: a value for each column, or one for all.")
    exponentiate: bool = key(False, "Show ratios, such as odds ratios, with delta-method standard errors.")


class RegressionOptions(PanelOptions, TableSpec):
    """Every key of a regression table but its models."""

    style: Literal["texreg", "aer", "apsr", "stata"] = key("texreg", "A preset; keys that you give still win.")
    rows: Literal["terms", "outcomes"] = key("terms", "With `outcomes`, terms and statistics become columns.")
    numbered: bool = key(False, "Show (1), (2), ... as well as the headings.")
    reference_levels: bool = key(False, "Give each factor's reference level a row.")
    stars: Many[Probability] = key(
        DEFAULT_STARS, "The p-values below which stars are given; [] for none.", max_length=6
    )
    symbols: Many[Word] = key((), "A symbol for each level of `stars`, in the same order.")
    bold: Probability | None = key(None, "Set estimates in bold below this p-value.")
    uncertainty: Many[Uncertainty] = key(("se",), "What goes with each estimate: se, ci, t, p, or a list of them.")
    single_row: bool = key(False, "Put the uncertainty beside the estimate.")
    adjust: Many[Adjustment] = key((), "Add p-values adjusted over the table's outcomes: holm, bh or romano_wolf.")
    draws: int = key(99_999, "Draws for romano_wolf.", ge=99, le=MOST_DRAWS)
    seed: int = key(1, "The seed of those draws.")
    column_groups: dict[Prose, Many[ModelName]] = key({}, "Headings that span neighbouring models.")
    row_groups: dict[Prose, Many[Word]] = key({}, "Headed blocks of terms, or of outcomes.")
    extra_columns: dict[Prose, dict[Word, Prose]] = key({}, "Columns of your own, as heading: {term: text}.")
    outcome_row: bool | None = key(None, "Name each column's outcome; by default, only when they differ.")
    method_note: bool = key(True, "False leaves out the note on standard errors, weights and instruments.")

    def check(self) -> None:
        super().check()
        misplaced = self.given("draws", "seed")
        if misplaced and "romano_wolf" not in self.adjust:
            raise Fault(
                "draws_without_adjustment",
                "`{key}` belongs to `adjust: romano_wolf`; add that, or remove it",
                key=misplaced[0],
            )
        if self.rows == "outcomes" and self.reference_levels:
            raise Fault(
                "reference_levels_with_outcomes",
                "with `rows: outcomes` a reference level has no row; set `reference_levels: false`, and show its "
                "mean with `statistics: [control_mean]`",
            )
        self.check_effect("outcome_row", self.rows == "terms", "heads the columns under `rows: terms`")
        if len({*self.uncertainty, *self.adjust}) > 4:
            raise Fault("too_many_brackets", "`uncertainty` and `adjust` take four items between them; remove some")

    def styled(self) -> Self:
        """With the style's value for each key that was not given."""
        preset = dict(_STYLES[self.style])
        if self.style in _STYLES_WITH_THOUSANDS:
            mark = thousands_mark()
            preset["thousands"] = other_mark(mark) if mark == self.decimal else mark
        if self.given("digits"):
            preset.pop("significant", None)
        return self.model_copy(update={name: value for name, value in preset.items() if not self.given(name)})

    def for_panel(self, own: PanelOptions) -> Self:
        """The table's extra rows stand once, under all panels, so a panel has only its own."""
        given = {name: getattr(own, name) for name in own.given(*PanelOptions.model_fields)}
        return self.model_copy(update={"extra_rows": {}, **given})
