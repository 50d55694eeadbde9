"""R code for the analyses `anova`, `diagnostics` and `fitted`."""

import re
from collections.abc import Sequence

import numpy as np

from regpress.analyses.anova import Anova
from regpress.analyses.auxiliary import formula_terms
from regpress.analyses.diagnostics.analysis import Diagnostics
from regpress.analyses.diagnostics.serial import earlier_rows
from regpress.analyses.fitted import Fitted
from regpress.r_export import r_code as r
from regpress.r_export.analyses.factorial import term_tests
from regpress.r_export.analyses.writer import Writer, local, require_lm_or_glm, require_variables
from regpress.r_export.translation import ScriptFit
from regpress.r_export.unrepeatable import Unrepeatable

_F_TESTS = ("df = Df", "sum_sq = `Sum Sq`", "mean_sq = `Mean Sq`", "statistic = `F value`", "p_value = `Pr(>F)`")
_NESTED_F_TESTS = (
    *("df_residual = Res.Df", "rss = RSS", "df = Df"),
    *("sum_sq = `Sum of Sq`", "statistic = `F`", "p_value = `Pr(>F)`"),
)
# The function of lmtest for each test.
_LMTEST = {"breusch_pagan": "bptest", "reset": "resettest", "breusch_godfrey": "bgtest", "durbin_watson": "dwtest"}


def _renaming(fitted: ScriptFit, *, extra: Sequence[str] = ()) -> list[str]:
    """Return the step that gives the formula's terms regpress's names, or no step if R's names are the same."""
    fit = fitted.model.fit
    is_kept_by_glm = not fit.estimator.is_least_squares
    terms = [term for term, row in zip(fit.terms, fit.coefficients) if is_kept_by_glm or row.estimate is not None]
    names = list(formula_terms(terms))
    if all(re.fullmatch(r"[\w.:]+", name) for name in names) and not fitted.terms:
        return []
    return [f"mutate(term = {r.strings([*names, *extra])})"]


def _sequential(fitted: ScriptFit) -> str:
    require_lm_or_glm(fitted, "anova() of one model")
    name = fitted.model.name
    named = 'as_tibble(rownames = "term")'
    if fitted.model.fit.estimator.is_least_squares:
        renaming = _renaming(fitted, extra=["Residuals"])
        return r.chain(f"anova({name})", [named, r.call("select", "term", *_F_TESTS), *renaming])
    if "mustart" in fitted.call.statements[-1]:
        raise Unrepeatable("anova() refits from glm's usual start, which diverges under weights this large")
    columns = r.call(
        "transmute",
        "term",
        "df_residual = `Resid. Df`",
        f"log_likelihood = c(logLik(.env${name})) - (`Resid. Dev` - deviance(.env${name})) / 2",
        "df = Df",
        "statistic = ifelse(Df == 0, NA, Deviance)",
        "p_value = `Pr(>Chi)`",
    )
    return r.chain(f'anova({name}, test = "LRT")', [named, "slice(-1)", columns, *_renaming(fitted)])


def anova(part: Anova, writer: Writer) -> str:
    if part.type > 1:
        return term_tests(part, writer)
    fits = writer.fits(part.chosen)
    for _, fitted in fits:
        if not fitted.has_same_likelihood:
            raise Unrepeatable(f"R defines the likelihood of {fitted.model.fit.name} otherwise, or not at all")
    if "term" in writer.result.columns:
        return writer.by_model(part.chosen, _sequential)
    first = fits[0][1].model
    if len({fitted.model.fit.estimator.name for _, fitted in fits}) > 1:
        raise Unrepeatable("the script compares only models of one estimator")
    if not first.fit.estimator.is_least_squares:
        is_restricted = "reml" in type(first.fit.estimator).model_fields
        models = [
            f"{r.name(heading)} = " + (f"refitML({fitted.model.name})" if is_restricted else fitted.model.name)
            for heading, fitted in fits
        ]
        # R's packages differ in whether they count theta, and redundant fixed effects, among the parameters.
        df = r.vector(map(r.number, writer.result["df_residual"].values.tolist()))
        return writer.helper("likelihood_ratios", r.call("list", *models), f"df_residual = {df}")
    for _, fitted in fits:
        require_lm_or_glm(fitted, "anova()")
    r_squared = r.vector(f"summary(.env${fitted.model.name})$r.squared" for _, fitted in fits)
    change = f"r_squared_change = c(NA, diff({r_squared}))"
    columns = r.call("transmute", f"model = {r.strings(heading for heading, _ in fits)}", *_NESTED_F_TESTS, change)
    return r.chain(r.call("anova", *(fitted.model.name for _, fitted in fits)), ["as_tibble()", columns])


def _robust_reset(fitted: ScriptFit, writer: Writer) -> str:
    """Return code that refits the model with powers of its fitted values, and tests them under its covariance."""
    model = fitted.model
    vcov = fitted.call.vcov or f"vcov({model.name})"
    if len(model.clusters) > 1 and not model.needs_repair:
        vcov = writer.helper("without_negative_eigenvalues", vcov)
    statements = [
        f"{model.data} <- {writer.helper('with_fitted_powers', model.data, model.name)}",
        f"{model.name} <- update({model.name}, . ~ . + .square + .cube, data = {model.data})",
        writer.helper("robust_reset_row", model.name, vcov, writer.df(fitted)),
    ]
    return local(statements)


def _test(test: str, part: Diagnostics, fitted: ScriptFit, writer: Writer) -> str:
    name = fitted.model.name
    data = fitted.model.prepared
    if test == "hausman":
        return writer.helper("test_row", r.string(test), f'phtest(update({name}, model = "within"), {name})')
    if test == "proportional_hazards":
        require_variables(fitted)
        return r.chain(writer.helper("zph_rows", name), _renaming(fitted, extra=["GLOBAL"]))
    if test not in ("vif", "robust_reset", *_LMTEST):
        raise Unrepeatable(f"regpress knows no R counterpart of its test {test}")
    require_lm_or_glm(fitted, f"R's {test}")
    if test == "vif":
        writer.chunk.uses("car")
        return r.chain(writer.helper("vif_rows", name), _renaming(fitted))
    if test == "robust_reset":
        return _robust_reset(fitted, writer)
    if data.weights is not None or data.offsets:
        raise Unrepeatable("lmtest does not test the residuals of a model with weights or offsets")
    if fitted.model.has_collinear_terms and test != "breusch_pagan":
        raise Unrepeatable("lmtest counts collinear terms among a model's parameters")
    is_serial = test in ("breusch_godfrey", "durbin_watson")
    if is_serial and (earlier_rows(data, 1) != np.arange(len(data.y)) - 1).any():
        raise Unrepeatable("lmtest takes the rows as one series without gaps, and these are not")
    writer.chunk.uses("lmtest")
    order = f"order = {part.lags}" if test == "breusch_godfrey" else ""
    return writer.helper("test_row", r.string(test), r.call(_LMTEST[test], name, order))


def diagnostics(part: Diagnostics, writer: Writer) -> str:
    def rows_of(fitted: ScriptFit) -> str:
        return r.call("bind_rows", *(_test(test, part, fitted, writer) for test in part.tests))

    return writer.by_model(part.chosen, rows_of)


def fitted_values(part: Fitted, writer: Writer) -> str:
    """Return the dataset joined to each model's fitted values. Rows are matched by value, as a model may drop some."""
    fits = writer.translation.fits(part.model)
    name = str(fits[0].model.prepared.model.data)
    dataset = writer.translation.frame(name)
    columns = writer.translation.inputs.frame(name).columns
    recoded = [
        column_name
        for column_name, column in columns.items()
        if column.value_labels and column_name in fits[0].model.fit.design.levels
    ]
    if recoded:
        raise Unrepeatable(f"R's model has the labels of {recoded[0]} where its dataset has the codes")
    parts = []
    for fitted in fits:
        require_lm_or_glm(fitted, "cooks.distance()")
        parts.append(writer.helper("influence_rows", fitted.model.name, writer.rows_used(fitted), f"names({dataset})"))
    rows = parts[0] if len(parts) == 1 else r.call("bind_rows", *parts)
    return r.call("left_join", dataset, rows, f"by = names({dataset})")
