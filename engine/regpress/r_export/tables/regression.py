"""A regression table in R, by texreg."""

import re
from collections.abc import Sequence

from regpress.models.results.terms import Labels
from regpress.notices.phrases import listed
from regpress.r_export import r_code as r
from regpress.r_export.chunk import Chunk
from regpress.r_export.models import estimates_call
from regpress.r_export.translation import ScriptFit, Translation
from regpress.r_export.unrepeatable import Unrepeatable
from regpress.tables.regression.estimates import as_ratio, size_to_show
from regpress.tables.regression.shown_fits import Column, Slot, TablePanel, columns_in
from regpress.tables.regression.spec import Regression
from regpress.tables.regression.terms import KnownTerms, TermRow, term_rows
from regpress.tables.regression.values import labels_of, panels_of
from regpress.text.markup import plain

# The keys whose rows of numbers texreg does not print.
_NOT_PRINTED = ("statistics", "tests", "adjust", "term_tests")
# texreg takes no more levels of stars.
_MAX_STARS = 4


def regression(spec: Regression, translation: Translation, chunk: Chunk) -> list[str]:
    """Return a call of screenreg for each panel whose models R has fitted."""
    if spec.common_sample:
        raise Unrepeatable("`common_sample` refits its models, and the script has only their own fits")
    slots = spec.slots(translation.inputs)
    every_column = [column for in_panel in slots.values() for column in columns_in(in_panel)]
    options = spec.styled()
    labels = labels_of(every_column, options, translation.inputs.labels)
    panels = panels_of(slots, KnownTerms(every_column), options, spec.stack)
    statements = []
    for panel in panels:
        absent = dict.fromkeys(column.model for column in panel.columns if column.fit.name not in translation.fitted)
        fitted = {column: translation.fitted[column.fit.name] for column in panel.columns if column.model not in absent}
        if absent:
            chunk.caution(
                f"R's table leaves out {listed(absent)}, for which the script has no fit. An analysis is in results/."
            )
        if fitted and _rows_shown(panel, list(fitted), labels):
            statements.append(_screenreg(panel, fitted, labels, chunk))
    if not statements:
        raise Unrepeatable("R fits none of the models whose estimates it shows")
    if keys := [f"`{name}`" for name in _NOT_PRINTED if any(getattr(panel.options, name) for panel in panels)]:
        chunk.caution(f"R's table has texreg's usual statistics, and not the rows of {listed(keys)}.")
    if any("first_stage_f" in column.fit.statistics for column in every_column) and not keys:
        chunk.caution("R's table has no F statistics of the instruments' strength.")
    if any(len(slot.columns) > 1 for panel in panels for slot in panel.slots):
        chunk.caution("R's table has a column for each of the fits that `merge` joins.")
    if options.cells or options.style in ("apa", "medical"):
        chunk.caution("R's table shows estimates and standard errors, whatever `cells` or `style` asks.")
    elif set(options.uncertainty) - {"se"}:
        chunk.caution("R's table shows standard errors, whatever `uncertainty` asks.")
    chunk.uses("texreg")
    return statements


def _rows_shown(panel: TablePanel, columns: Sequence[Column], labels: Labels) -> list[TermRow]:
    rows = term_rows([Slot([column]) for column in columns], panel.terms, labels)
    rows = [row for row in rows if any(shown.estimate is not None for shown in row.coefficients.values())]
    return [row for row in rows if row.role == "coefficient" or panel.options.rows == "terms"]


def _screenreg(panel: TablePanel, fitted: dict[Column, ScriptFit], labels: Labels, chunk: Chunk) -> str:
    options = panel.options
    rows = _rows_shown(panel, list(fitted), labels)
    if any(row.role == "variance" for row in rows):
        chunk.caution("R's table leaves out the variances of the random effects.")
    # texreg gives every row the same decimals, so they are those of the row that needs most.
    estimates = [(column, shown) for row in rows for (column, _), shown in row.coefficients.items()]
    digits = options.notation.enough_for(
        size_to_show(as_ratio(row) if row.role == "coefficient" and panel.exponentiates(column) else row)
        for column, row in estimates
    )
    models = []
    numbers = {column: number for number, slot in enumerate(panel.slots, start=1) for column in slot.columns}
    for column, script_fit in fitted.items():
        texts = (plain(text) for text in (column.heading, column.part(labels)) if text)
        heading = ", ".join(texts) or f"({numbers[column]})"
        is_exponentiated = panel.exponentiates(column)
        models.append(f"{r.string(heading)} = {_model(script_fit, chunk, is_exponentiated=is_exponentiated)}")
    stars = sorted(options.stars)[:_MAX_STARS]
    table = r.call(
        "screenreg",
        r.call("list", *models),
        _term_map(panel, list(fitted), labels),
        f"digits = {digits}",
        "stars = " + (r.vector(map(r.number, stars)) if stars else "numeric(0)"),
    )
    return f"{r.comment(plain(panel.title))}\n{table}" if panel.title else table


def _model(fitted: ScriptFit, chunk: Chunk, *, is_exponentiated: bool) -> str:
    """Return the fit's variable if texreg would read the right numbers from it, and otherwise a `texreg_of` call."""
    fit = fitted.model.fit
    is_from_base_r = not (fitted.call.packages or fitted.call.estimates or fitted.vcov)
    has_plain_names = not fitted.terms and all(re.fullmatch(r"[\w.:()^]+", row.term) for row in fit.coefficients)
    if is_from_base_r and fitted.has_same_likelihood and has_plain_names and not is_exponentiated:
        return fitted.model.name
    degrees = {row.df for row in fit.coefficients if row.role == "coefficient" and row.estimate is not None}
    if fit.errors.draws:
        chunk.caution(f"In R's table the stars of {fit.name} come from its standard errors, not from its own tests.")
    df = fitted.call.df or next((r.number(value) for value in degrees if value), "")
    others = [row.name for row in fit.coefficients if row.role != "coefficient"]
    return r.call(
        chunk.helper("texreg_of"),
        estimates_call(fitted, chunk),
        # Only where the outcome has a mean does R's nobs() count rows.
        fitted.model.name if fit.estimator.link else "",
        f"df = {df}" if df else "",
        "untested = " + r.strings(map(_bare, others)) if others else "",
        "exponentiate = TRUE" if is_exponentiated else "",
    )


def _bare(name: str) -> str:
    """Return a term's name without spaces and backticks, as `texreg_of` writes it."""
    return re.sub("[ `]", "", name)


def _term_map(panel: TablePanel, columns: Sequence[Column], labels: Labels) -> str:
    """Return the argument that chooses and labels the rows, or "" if all are shown under their names."""
    names = {}
    for row in _rows_shown(panel, columns, labels):
        for (_, equation), coefficient in row.coefficients.items():
            names[_bare(coefficient.name)] = f"{equation}: {plain(row.label)}" if equation else plain(row.label)
    every_name = list(dict.fromkeys(row.name for column in columns for row in column.fit.coefficients))
    if list(names) == every_name == list(names.values()):
        return ""
    pairs = (f"{r.string(name)} = {r.string(label)}" for name, label in names.items())
    return "custom.coef.map = " + r.call("list", *pairs)
