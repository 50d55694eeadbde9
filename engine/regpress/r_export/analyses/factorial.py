"""R code for marginal means, which calls emmeans, and for type II and III tests, which calls car or lmerTest."""

from regpress.analyses.anova import Anova
from regpress.analyses.grid import input_named
from regpress.analyses.marginal.means import MarginalMeans
from regpress.analyses.term_tests import TermTests
from regpress.models.links import IDENTITY
from regpress.r_export import r_code as r
from regpress.r_export.analyses.marginal import check_new_rows, column_name, note_parameters
from regpress.r_export.analyses.writer import Writer, is_lm_or_glm, level_argument, local, require_variables
from regpress.r_export.translation import ScriptFit
from regpress.r_export.unrepeatable import Unrepeatable

_METHODS = {"pairwise": "revpairwise", "first": "trt.vs.ctrl1"}


def _check_fit(fitted: ScriptFit, package: str) -> None:
    """Raise `Unrepeatable` unless the fit is one that the script gives to this package."""
    name = fitted.model.fit.name
    if not (is_lm_or_glm(fitted) or fitted.has_satterthwaite_df):
        raise Unrepeatable(f"the script gives {package} only fits of lm(), glm() and lmer(), and {name} is none")
    require_variables(fitted)
    if fitted.model.has_collinear_terms and fitted.vcov:
        raise Unrepeatable(f"R's covariance leaves out the collinear terms of {name}")


def _names_in(column: str, heading: str, writer: Writer) -> str:
    """Return R code for the values that a column of names has in one fit's rows."""
    pairs = zip(writer.result["model"].texts(), writer.result[column].texts())
    return r.strings(str(name) for model, name in pairs if model == heading)


def _means(part: MarginalMeans, heading: str, fitted: ScriptFit, writer: Writer) -> str:
    model, fit = fitted.model, fitted.model.fit
    _check_fit(fitted, "emmeans")
    check_new_rows(fitted)
    if any(summary.span.value_labels or summary.span.kind == "date" for summary in fit.design.inputs.values()):
        raise Unrepeatable("the script does not give emmeans dates or labelled columns")
    values = part.values(fit, writer.translation.inputs)
    at = []
    for name, words in part.at.items():
        note_parameters(words, writer)
        literals = map(r.literal, values[input_named(fit.design, name) or name].tolist())
        at.append(f"{r.name(column_name(name, fitted))} = {r.vector(literals)}")
    of, by = ([column_name(name, fitted) for name in names] for names in (part.of, part.by))
    means = r.call(
        "emmeans::emmeans",
        model.name,
        r.strings(of),
        f"by = {r.strings(by)}" if by else "",
        f"at = {r.call('list', *at)}" if at else "",
        f"data = {writer.rows_used(fitted)}",
        "nesting = NULL",
        f"vcov. = {fitted.vcov}" if fitted.vcov else "",
        'lmer.df = "satterthwaite", lmerTest.limit = Inf' if fitted.has_satterthwaite_df else writer.df(fitted),
    )
    is_transformed = part.scale == "response" and fit.estimator.link is not IDENTITY
    steps = []
    if part.contrasts:
        if is_transformed and part.comparison(fit) == "difference":
            steps.append("emmeans::regrid()")
        steps.append(r.call("emmeans::contrast", r.string(_METHODS[part.contrasts])))
    summary = r.call(
        "summary",
        "infer = TRUE",
        f"adjust = {r.string(part.adjustment)}",
        f"type = {r.string('response' if is_transformed else 'link')}",
        level_argument(fit.confidence),
    )
    steps += [summary, writer.helper("emmeans_rows")]
    if part.contrasts:
        steps.append(f"mutate(contrast = {_names_in('contrast', heading, writer)})")
    elif is_transformed:
        steps.append("mutate(statistic = NA, p_value = NA)")
    return r.chain(means, steps)


def marginal_means(part: MarginalMeans, writer: Writer) -> str:
    fits = writer.fits(part.chosen)
    return writer.helper(
        "stack_models", *(f"{r.name(heading)} = {_means(part, heading, fitted, writer)}" for heading, fitted in fits)
    )


def _term_tests(part: Anova, heading: str, fitted: ScriptFit, writer: Writer) -> str:
    model, fit = fitted.model, fitted.model.fit
    _check_fit(fitted, "car or lmerTest")
    method = TermTests(fit, model.prepared, part.type, writer.translation.inputs).method
    if method == "likelihood_ratio" and "mustart" in fitted.call.statements[-1]:
        raise Unrepeatable("car refits from glm's usual start, which diverges under weights this large")
    statements = []
    if part.type == 3 and method != "satterthwaite":
        usual = writer.scratch("usual")
        statements += [f'{usual} <- options(contrasts = c("contr.sum", "contr.sum"))', *fitted.call.statements]
        statements += [f"{fitted.vcov} <- {fitted.call.vcov}"] if fitted.vcov else []
        statements.append(f"options({usual})")
    classical = r.call("car::Anova", model.name, f"type = {part.type}")
    if method == "satterthwaite":
        rows = writer.helper("anova_rows", r.call("anova", model.name, f"type = {part.type}"))
    elif method == "wald":
        # car's method for any model, since that for lm() takes no other degrees of freedom.
        df = writer.df(fitted)
        test = f'test.statistic = "F", error.{df}' if df else 'test.statistic = "Chisq"'
        arguments = [model.name, f"type = {part.type}", f"vcov. = {fitted.covariance}", test]
        tests = r.call('getS3method("Anova", "default", envir = asNamespace("car"))', *arguments)
        rows = writer.helper("anova_rows", tests, f"sums = {classical}" if fit.estimator.is_least_squares else "")
    else:
        rows = writer.helper("anova_rows", classical)
    return local([*statements, r.chain(rows, [f"mutate(term = {_names_in('term', heading, writer)})"])])


def term_tests(part: Anova, writer: Writer) -> str:
    fits = writer.fits(part.chosen)
    return writer.helper(
        "stack_models",
        *(f"{r.name(heading)} = {_term_tests(part, heading, fitted, writer)}" for heading, fitted in fits),
    )
