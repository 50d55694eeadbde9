"""The pattern of a regression table's estimates: its `cells`, or the one that its style or `uncertainty` stands for."""

from collections.abc import Sequence

from regpress.notices.faults import Fault
from regpress.tables.patterns import CellPatterns
from regpress.tables.regression.options import RegressionOptions
from regpress.tables.regression.shown_fits import Column
from regpress.text.catalogue import phrase, word
from regpress.text.inline import Text

VALUE_NAMES = (
    "estimate",
    "stars",
    "std_error",
    "statistic",
    "p_value",
    "conf_low",
    "conf_high",
    "df",
    "standardized",
    "n",
    "events",
)
# What each kind of `uncertainty` shows.
UNCERTAINTY_NAMES = {"se": ("std_error",), "ci": ("conf_low", "conf_high"), "t": ("statistic",), "p": ("p_value",)}
# In a heading of `cells`, these stand for the name of the column's estimates and for its level of confidence.
MEASURE = "{measure}"
LEVEL = "{level}"


def estimate_cells(options: RegressionOptions, columns: Sequence[Column]) -> CellPatterns:
    cells = options.cells_or(_preset(options, columns), (*VALUE_NAMES, *options.adjust))
    for method in options.adjust:
        if method not in cells.names and options.sets_itself("adjust"):
            wording = "`adjust: {method}` is shown only where `cells` has it; add {field} to the pattern"
            raise Fault(
                "adjustment_not_shown", wording, method=method, field="{" + method + "}", at=cells.patterns[0].source
            )
    return cells


def _preset(options: RegressionOptions, columns: Sequence[Column]) -> CellPatterns:
    adjusted = [(phrase(f"tables.column_{method}"), f"{{{method}}}") for method in options.adjust]
    p_values = [(phrase("tables.column_p_value"), "{p_value}"), *adjusted]
    if options.style not in ("apa", "medical") or options.given("uncertainty", "single_row"):
        return _from_uncertainty(options, columns)
    if options.style == "medical":
        heading = phrase("tables.estimate_and_interval", measure=Text(MEASURE), level=Text(LEVEL))
        interval = word("tables.interval", low="{conf_low}", high="{conf_high}")
        return CellPatterns.side_by_side((heading, f"{{estimate}}{{stars}} ({interval})"), *p_values)
    if any(options.exponentiates(column.fit, column.names) for column in columns):
        interval_heading = phrase("tables.interval_heading", level=Text(LEVEL))
        return CellPatterns.side_by_side(
            (Text(MEASURE), "{estimate}{stars}"), (interval_heading, "[{conf_low}, {conf_high}]"), *adjusted
        )
    usual = [(Text("*B*"), "{estimate}{stars}"), (Text("*SE*"), "{std_error}")]
    if any(column.fit.estimator.is_least_squares and column.has_sample for column in columns):
        return CellPatterns.side_by_side(*usual, (Text(r"$\beta$"), "{standardized}"), *adjusted)
    return CellPatterns.side_by_side(*usual, *p_values)


def _from_uncertainty(options: RegressionOptions, columns: Sequence[Column]) -> CellPatterns:
    """Return texreg's cells. An interval is in square brackets; the others take parentheses, brackets and braces."""
    kinds: Sequence[str] = options.uncertainty
    if not options.given("uncertainty") and any(column.shown is not column.fit for column in columns):
        # Its estimator has put in a test that does not follow from the standard error, so the interval must show.
        kinds = ("se", "ci")
    kinds = list(dict.fromkeys([*kinds, *options.adjust]))
    free = ["(%s)", "{{%s}}", "(%s)"] if "ci" in kinds else ["(%s)", "[%s]", "{{%s}}", "(%s)"]
    lines = ["{estimate}{stars}"]
    for kind in kinds:
        fields = ", ".join(f"{{{name}}}" for name in UNCERTAINTY_NAMES.get(kind, (kind,)))
        lines.append(("[%s]" if kind == "ci" else free.pop(0)) % fields)
    return CellPatterns.of(" ".join(lines)) if options.single_row else CellPatterns.of(*lines)
