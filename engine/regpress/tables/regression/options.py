"""The keys that shape a regression table, and the journal styles that preset them."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field

from regpress.models.results.fit import Fit, FitMethods
from regpress.notices.faults import Fault
from regpress.spec.parts import Many, ModelName, Part, Prose, Word, key
from regpress.tables.base import Probability, WithStars
from regpress.tables.cell_writer import CellWriter
from regpress.tables.numbers import other_mark
from regpress.text.catalogue import phrase
from regpress.text.inline import Text
from regpress.text.number_formats import thousands_mark

Uncertainty = Literal["se", "ci", "t", "p"]
Adjustment = Literal["holm", "bh", "romano_wolf"]
MAX_DRAWS = 1_000_000

_STYLES: dict[str, dict[str, Any]] = {
    "texreg": {},
    "aer": {"stars": (), "digits": 3, "numbered": True},
    "apsr": {"stars": (0.05, 0.01), "digits": 3},
    "stata": {"uncertainty": ("t",), "significant": 3, "numbered": True, "outcome_row": True},
    "apa": {},
    "medical": {"stars": (), "factor_headings": True, "reference_levels": True},
}
_STYLES_WITH_THOUSANDS = ("aer", "apsr")
# A style without an entry shows each estimator's own.
STYLE_STATISTICS = {
    "aer": ("nobs", "r_squared"),
    "apsr": ("nobs", "adj_r_squared"),
    "stata": ("nobs",),
    "apa": ("r_squared", "nobs"),
    "medical": ("nobs",),
}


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
        case "apa":
            return {"(Intercept)": phrase("tables.constant"), "nobs": phrase("tables.n")}
        case "medical":
            return {"nobs": phrase("tables.n")}
        case "stata":
            return {"(Intercept)": Text.literal("_cons"), "nobs": phrase("tables.n")}
    return {}


class PanelOptions(Part):
    """The keys that one panel may set for itself, in place of its table's."""

    terms: Many[Word] = key((), "The terms or variables to show, in this order; or selectors such as starts_with().")
    omit: Many[Word] = key((), "Terms or variables to leave out; also `thresholds` or `variances`.")
    statistics: Many[Word] | None = key(
        None, "In order: statistics of the fits, `control_mean`, or diagnostic tests; [] for none."
    )
    indicate: dict[Prose, Many[Word]] = key({}, "Yes/No rows in place of these terms.")
    fixed_effect_rows: bool = key(True, "False leaves out the Yes/No rows for fixed effects.")
    tests: dict[Prose, Many[Word]] = key(
        {}, "Rows of Wald tests, each of terms that are jointly zero or of equations such as `a = b`."
    )
    extra_rows: dict[Prose, Many[Prose | None]] = key({}, "Rows of your own: a value for each column, or one for all.")
    exponentiate: Annotated[bool | Many[Word], Field(union_mode="left_to_right")] = key(
        False,
        "Show ratios, such as odds ratios, with delta-method standard errors; or a list of the models to show so.",
    )


class RegressionOptions(PanelOptions, WithStars):
    """Every key of a regression table but its models."""

    styles: ClassVar[Mapping[str, Mapping[str, Any]]] = _STYLES
    marks_thousands: ClassVar[bool] = False

    rows: Literal["terms", "outcomes", "models"] = key(
        "terms", "With `outcomes` or `models`, each of those is a row, and terms and statistics become columns."
    )
    numbered: bool = key(False, "Show (1), (2), ... as well as the headings.")
    reference_levels: bool = key(False, "Give each factor's reference level a row.")
    factor_headings: bool = key(False, "Give each factor or spline a heading row, with its levels indented under it.")
    term_tests: bool = key(False, "Give each factor or spline a heading row, with the p-value of a test of its terms.")
    bold: Probability | None = key(None, "Set estimates in bold below this p-value.")
    uncertainty: Many[Uncertainty] = key(("se",), "What goes with each estimate: se, ci, t, p, or a list of them.")
    single_row: bool = key(False, "Put the uncertainty beside the estimate.")
    adjust: Many[Adjustment] = key((), "Add p-values adjusted over the table's outcomes: holm, bh or romano_wolf.")
    draws: int = key(99_999, "Draws for romano_wolf.", ge=99, le=MAX_DRAWS)
    seed: int = key(1, "The seed of those draws.")
    column_groups: dict[Prose, Many[ModelName]] = key({}, "Headings that span neighbouring models.")
    row_groups: dict[Prose, Many[Word]] = key(
        {}, "Headed blocks of terms, or of the outcomes or models that are the rows."
    )
    extra_columns: dict[Prose, dict[Word, Prose]] = key({}, "Columns of your own, as heading: {term: text}.")
    outcome_row: bool | None = key(None, "Name each column's outcome; by default, only when they differ.")
    method_note: bool = key(True, "False leaves out the note on standard errors, weights and instruments.")

    def check(self) -> None:
        super().check()
        misplaced = list(filter(self.sets_itself, ("draws", "seed")))
        if misplaced and "romano_wolf" not in self.adjust:
            raise Fault(
                "draws_without_adjustment",
                "`{key}` belongs to `adjust: romano_wolf`; add that, or remove it",
                key=misplaced[0],
            )
        if self.rows != "terms" and self.reference_levels and self.sets_itself("reference_levels"):
            raise Fault(
                "reference_levels_with_outcomes",
                "with `rows: {rows}` a reference level has no row; set `reference_levels: false`, and show its "
                "mean with `statistics: [control_mean]`",
                rows=self.rows,
            )
        self.check_effect("outcome_row", self.rows == "terms", "heads the columns under `rows: terms`")
        for name in ("factor_headings", "term_tests"):
            self.check_effect(name, self.rows == "terms", "is for the rows of `rows: terms`")
        self.check_effect(
            "column_groups",
            not self.column_groups or self.rows != "models",
            "is for models that are columns; under `rows: models`, use `row_groups`",
        )
        self.check_effect("column_n", self.rows == "terms", "is for the columns of `rows: terms`")
        if self.sets_itself("cells"):
            self.check_stars_shown()
            for name in ("uncertainty", "single_row"):
                self.check_effect(name, False, "gives way to what `cells` shows")
        if len({*self.uncertainty, *self.adjust}) > 4:
            raise Fault("too_many_brackets", "`uncertainty` and `adjust` take four items between them; remove some")

    def styled(self) -> Self:
        styled = super().styled()
        changes: dict[str, Any] = {}
        if self.style in _STYLES_WITH_THOUSANDS and not self.given("thousands"):
            mark = thousands_mark()
            changes["thousands"] = other_mark(mark) if mark == self.decimal else mark
        if self.given("digits") and not self.given("significant"):
            changes["significant"] = None
        lacks_adjustment = self.cells and self.sets_itself("adjust") and not set(self.adjust) <= set(self.cells.names)
        if not self.sets_itself("cells") and (
            lacks_adjustment or self.sets_itself("uncertainty") or self.sets_itself("single_row")
        ):
            changes["cells"] = None
        return styled.model_copy(update=changes)

    def writer(self) -> CellWriter:
        return replace(super().writer(), bold=self.bold or 0, places_stars=self.cells is not None)

    def exponentiates(self, fit: Fit, names: Collection[str]) -> bool:
        """Return whether a fit, which the table knows by these names, is shown as ratios."""
        if not fit.estimator.ratios:
            return False
        if isinstance(self.exponentiate, tuple):
            return any(name in names for name in self.exponentiate)
        if self.style == "medical" and not self.given("exponentiate"):
            return fit.estimator.ratios_key(fit) != FitMethods.ratios
        return self.exponentiate

    def for_panel(self, panel: PanelOptions) -> Self:
        """Return the keys that hold in a panel. The table's extra rows stand under all panels, so are left out."""
        given = {name: getattr(panel, name) for name in panel.given(*PanelOptions.model_fields)}
        return self.model_copy(update={"extra_rows": {}, **given})
