"""R code for a model: its sample, its formula, and its estimator's call."""

import math
import re
from dataclasses import replace

from regpress.expressions.parser import Expression
from regpress.models.formula.parser import parse_formula
from regpress.models.pooled import imputation_count
from regpress.models.results.fit import Fit
from regpress.r_export import r_code as r
from regpress.r_export.chunk import Chunk, helpers_in
from regpress.r_export.estimators.call import RModel
from regpress.r_export.estimators.registry import estimator_call
from regpress.r_export.samples import ScriptSample
from regpress.r_export.translation import ScriptFit, Translation
from regpress.r_export.unrepeatable import Unrepeatable


def _names_in_r(fit: Fit, variables: dict[str, str]) -> dict[str, str]:
    """Return R's name for each term whose variables the script writes differently."""
    renamed = {text: code for text, code in variables.items() if text != code}
    if not renamed:
        return {}
    longest_first = "|".join(map(re.escape, sorted(renamed, key=len, reverse=True)))
    variable = re.compile(f"(?:^|(?<=:))(?:{longest_first})")
    names = {row.term: variable.sub(lambda match: renamed[match[0]], row.term) for row in fit.coefficients}
    return {term: name for term, name in names.items() if term != name}


def _r_model(sample: ScriptSample, translation: Translation, label: str) -> RModel:
    data = sample.data
    formula = parse_formula(data.formula)
    model = RModel(
        name=translation.variable("model", label),
        scratch=translation.variable("scratch", f"{label}_fit"),
        data=translation.variable("sample", f"{label}_data"),
        design=translation.variable("design", f"{label}_design") if data.model.se.strata else "",
        outcome=sample.variables[sample.structure.outcome.text],
        regressors=sample.regressors(),
        offsets=tuple(sample.variables[offset] for offset in data.offsets),
        special_terms=sample.special_terms(),
        factors=sample.factors(),
        absorbed=sample.effects(),
        endogenous=sample.side(formula.endogenous),
        instruments=sample.side(formula.instruments),
        weights=sample.column(data.model.weights.tree) if data.model.weights else "",
        clusters=tuple(sample.column(cluster.tree) for cluster in data.model.se.cluster),
        is_redrawn=sample.is_redrawn,
        column=sample.column,
        term_columns=sample.term_columns,
        prepared=data,
        fit=sample.fit,
    )
    for expression in data.model.se.find(Expression):
        sample.column(expression.tree)  # A row must have these too.
    # R refuses a factor of one level, where regpress finds its term collinear.
    has_lone_level = any(len(levels) == 1 for levels in data.levels.values())
    return model.with_term_columns() if has_lone_level or sample.columns_of_terms is not None else model


def script_fit(name: str, sample: ScriptSample, translation: Translation, chunk: Chunk, label: str) -> ScriptFit:
    data = sample.data
    dataset = translation.frame(str(data.model.data))
    model = _r_model(sample, translation, label)
    # The call may ask for more columns, and so decides whether the fit needs a data frame of its own.
    call = estimator_call(model)
    preparation = sample.preparation()
    narrowing = sample.narrowing(model.weights, call.filters)
    if preparation or narrowing:
        chunk.uses("dplyr")
    statements = []
    if model.design:
        statements.append(f"{model.design} <- {r.chain(dataset, preparation)}")
        dataset, preparation = model.design, []
    if preparation or narrowing:
        statements.append(f"{model.data} <- {r.chain(dataset, [*preparation, *narrowing])}")
    else:
        model = replace(model, data=dataset)
        call = estimator_call(model)
    chunk.helpers |= helpers_in(" ".join(narrowing))
    statements += call.statements
    chunk.statements += statements
    chunk.uses(*call.packages)
    chunk.helpers.update(call.helpers)
    chunk.caution(call.caveat and f"{name}: {call.caveat}")
    vcov = translation.variable("vcov", f"{label}_vcov") if call.vcov else ""
    if vcov:
        chunk.statements.append(f"{vcov} <- {call.vcov}")
    terms = _names_in_r(sample.fit, sample.variables)
    if sample.columns_of_terms is not None:
        terms |= {term: column for term, column in sample.columns_of_terms.items() if term != column}
    return ScriptFit(
        model,
        call,
        vcov,
        terms,
        tuple(statements),
        sample.added,
        has_term_columns=sample.columns_of_terms is not None,
        has_missing_rows=sample.has_missing_rows,
    )


def model_chunk(name: str, translation: Translation, *, is_redrawn: bool = False) -> Chunk:
    """Return the code for each of a model's fits, and record them in the translation.

    `is_redrawn` is for a Monte Carlo study, whose data change from one replication to the next.
    """
    inputs = translation.inputs
    if inputs.model(name).results:
        raise Unrepeatable("its results were fitted elsewhere")
    if imputation_count(inputs.fits(name)[0]):
        raise Unrepeatable("it is pooled over imputations, which the script does not do")
    chunk = Chunk()
    fitted: dict[str, ScriptFit] = {}
    for data, fit in zip(inputs.model_data(name), inputs.fits(name), strict=True):
        label = re.sub(r"[^\w.]+", "_", fit.name).rstrip("_") if fit.level else fit.name
        while any(other.model.name == r.name(label) for other in fitted.values()):
            label += "_"
        sample = ScriptSample(data, fit, translation.over(str(data.model.data), chunk), is_redrawn=is_redrawn)
        fitted[fit.name] = script_fit(name, sample, translation, chunk, label)
    if any(each.call.optional_package for each in fitted.values()):
        translation.optional_fits |= fitted
    else:
        translation.fitted |= fitted
    return chunk


def estimates_call(fitted: ScriptFit, chunk: Chunk) -> str:
    """Return code for a data frame of the fit's equations, terms, estimates and errors, under regpress's names."""
    call = fitted.call
    fit = fitted.model.fit
    names = dict(fitted.terms)
    if "fixest" in call.packages:
        # fixest changes the spaces and backticks in the names of terms.
        names = {row.term: row.term for row in fit.coefficients if " " in row.term or "`" in row.term} | names
    pairs = [f"{r.string(term)} = {r.string(name)}" for term, name in names.items()]
    equations = [equation for equation in dict.fromkeys(row.equation for row in fit.coefficients) if equation]
    return r.call(
        chunk.helper("estimates_of"),
        fitted.estimates,
        fitted.covariance,
        "terms = " + r.vector(pairs) if pairs else "",
        "equations = " + r.strings(equations) if equations else "",
    )


def model_printout(fitted: ScriptFit, chunk: Chunk) -> str:
    """Return a statement that prints the fit with regpress's standard errors, for a handout."""
    call = fitted.call
    model = fitted.model
    if not fitted.vcov or (model.fit.errors.is_classical and call.packages in (("lme4",), ("lmerTest",))):
        return f"summary({model.name})"
    if call.estimates or "fixest" in call.packages:
        return estimates_call(fitted, chunk)
    chunk.uses("lmtest")
    df = model.fit.errors.df
    is_default = df == model.fit.statistics["df_residual"]
    reference = "" if is_default else f"df = {r.number(df or math.inf)}"
    return r.call("coeftest", model.name, f"vcov. = {fitted.vcov}", reference)
