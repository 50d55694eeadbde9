"""R code for the analyses that read a model's coefficients."""

from dataclasses import replace

from regpress.analyses.coefficient_functions import CoefficientFunction, in_coefficients
from regpress.analyses.compute import Compute
from regpress.analyses.estimates import Estimates, event_times, step_columns
from regpress.analyses.hypotheses import DeltaMethod, WaldTest, positions_of
from regpress.analyses.omitted import OmittedVariableBias
from regpress.expressions.evaluate import MODEL_FUNCTIONS, evaluate
from regpress.expressions.parser import Expression
from regpress.expressions.scope import Scope
from regpress.expressions.syntax import call_to
from regpress.models.results.terms import term_key
from regpress.r_export import r_code as r
from regpress.r_export.analyses.writer import (
    NO_CR2_CONTRASTS,
    Writer,
    is_lm_or_glm,
    local,
    require_lm_or_glm,
    require_variables,
)
from regpress.r_export.datasets import constant_in_r
from regpress.r_export.expressions import Translator
from regpress.r_export.models import estimates_call
from regpress.r_export.translation import ScriptFit
from regpress.r_export.unrepeatable import Unrepeatable
from regpress.spec.parts import Word


def _in_b(source: Word, fitted: ScriptFit, writer: Writer) -> str:
    """Return an expression in the coefficients as R code, in which they are the named vector `b`."""
    fit = fitted.model.fit
    tree, used = in_coefficients(source, fit, writer.translation.inputs.params)
    elements = {name: f"b[[{r.string(fit.coefficients[index].name)}]]" for name, index in used.items()}
    equation = call_to(tree, "-")
    to_r = replace(writer.to_r, replacements=elements)
    # The right side of `a = b + c` was never put in parentheses.
    if equation and len(equation.args) == 2 and call_to(equation.args[1], "+", "-"):
        return f"{to_r(equation.args[0])} - ({to_r(equation.args[1])})"
    return to_r(tree)


def of_coefficients(values: list[str], fitted: ScriptFit, writer: Writer) -> str:
    if not fitted.call.is_analysable:
        raise Unrepeatable(f"R gives no covariance matrix for {fitted.model.fit.name}")
    writer.chunk.uses("numDeriv")
    function = f"function(b) {r.vector(values)}"
    rows = estimates_call(fitted, writer.chunk)
    return writer.helper("of_coefficients", function, rows, fitted.covariance_of_estimates)


def wald_test(part: WaldTest, writer: Writer) -> str:
    def rows_of(fitted: ScriptFit) -> str:
        fit = fitted.model.fit
        if fitted.call.df and not fitted.has_satterthwaite_df:
            raise Unrepeatable(NO_CR2_CONTRASTS)
        values = [_in_b(hypothesis, fitted, writer) for hypothesis in part.hypotheses]
        if names := [fit.coefficients[index].name for index in positions_of(part.terms, fit)]:
            values.append(f"b[{r.strings(names)}]")
        df = writer.df_function(fitted, is_joint=True) or writer.df(fitted)
        return r.chain(of_coefficients(values, fitted, writer), [writer.helper("wald_row", df)])

    return writer.by_model(part.chosen, rows_of)


def delta_method(part: DeltaMethod, writer: Writer) -> str:
    def rows_of(fitted: ScriptFit) -> str:
        values = [f"{r.name(name)} = {_in_b(source, fitted, writer)}" for name, source in part.of.items()]
        params = writer.translation.inputs.params
        nulls = part.nulls([CoefficientFunction(source, fitted.model.fit, params) for source in part.of.values()])
        against = r.vector(map(r.number, nulls)) if (nulls != 0).any() else ""
        rows = writer.helper("delta_rows", writer.df_function(fitted))
        return r.chain(of_coefficients(values, fitted, writer), [rows, writer.inference(fitted, against=against)])

    return writer.by_model(part.chosen, rows_of)


def by_term(values: dict[str, str]) -> str:
    """Return R code that looks up each row's `term` among these values."""
    if not values:
        return "NA_real_"
    return f"unname({r.vector(f'{r.string(term)} = {value}' for term, value in values.items())}[term])"


def estimates(part: Estimates, writer: Writer) -> str:
    if part.standardized:
        raise Unrepeatable("the script does not standardise coefficients")
    truth = {term_key(term): writer.to_r(expression.tree) for term, expression in part.truth.items()}

    def rows_of(fitted: ScriptFit) -> str:
        fit = fitted.model.fit
        if part.truth and any(fit.equations):
            raise Unrepeatable("its true values are for a model of several equations")
        if any(row.role == "variance" for row in fit.coefficients):
            writer.chunk.caution(f"{writer.name}: R's rows leave out the variances of the random effects.")
        untested = [row.term for row in fit.coefficients if row.role in ("threshold", "scale")]
        (steps,) = step_columns([fit], writer.translation.inputs)
        times = zip(fit.coefficients, event_times(fit).tolist())
        added = r.call(
            "mutate",
            f"p_value = replace(p_value, term %in% {r.strings(untested)}, NA)" if untested else "",
            "level = " + by_term({row.term: r.literal(time) for row, time in times if time is not None}),
            "truth = "
            + by_term({row.term: truth[key] for row in fit.coefficients if (key := term_key(row.term)) in truth}),
            "bias = estimate - truth",
            *(f"{name} = {r.string(step) if step else 'NA_character_'}" for name, step in steps.items()),
        )
        return r.chain(estimates_call(fitted, writer.chunk), [writer.inference(fitted, by_term=True), added])

    return writer.by_model(part.chosen, rows_of)


def omitted_variable_bias(part: OmittedVariableBias, writer: Writer) -> str:
    (long,) = writer.translation.fits(part.long)
    (short,) = writer.translation.fits(part.short)
    for fitted in (long, short):
        require_lm_or_glm(fitted, "the bias formula in R")
    terms = writer.result["term"].used_levels()
    of = short.model.fit.coefficients[short.model.fit.position(part.of)].term
    omitted = writer.scratch("omitted")
    auxiliary = writer.scratch("auxiliary")
    columns = [f"model.matrix({short.model.name})", f"model.matrix({long.model.name})[, {omitted}]"]
    if short.model.weights:
        regression = r.call("lm.wfit", *columns, f"weights({short.model.name})")
    else:
        regression = r.call("lm.fit", *columns)
    return local(
        [
            f"{omitted} <- {r.strings(long.terms.get(term, term) for term in terms)}",
            f"{auxiliary} <- {regression}",
            r.call(
                "tibble",
                f"term = {r.strings(terms) if long.terms else omitted}",
                f"coefficient = coef({long.model.name})[{omitted}]",
                f"delta = as.matrix(coef({auxiliary}))[{r.string(short.terms.get(of, of))}, ]",
                "bias = coefficient * delta",
            ),
        ]
    )


def _model_value(function: str, fitted: ScriptFit, writer: Writer) -> str:
    name = fitted.model.name
    fit = fitted.model.fit
    if function == "nobs":
        # R's nobs() gives a Cox model's events, and the sum of the weights for some others.
        return f"nobs({name})" if is_lm_or_glm(fitted) else f"nrow({writer.rows_used(fitted)})"
    if function in ("coef", "vcov", "model.matrix"):
        # Only lm() and glm() keep a place for a collinear term, and the sandwich package does not.
        keeps_places = is_lm_or_glm(fitted) and not fitted.has_term_columns and not (function == "vcov" and fitted.vcov)
        if fitted.model.has_collinear_terms and not keeps_places:
            raise Unrepeatable(f"R's {function}() leaves out the collinear terms of {fit.name}")
        if function != "model.matrix" and any(row.role == "variance" for row in fit.coefficients):
            raise Unrepeatable(f"R's {function}() leaves out the variances of {fit.name}")
    if function == "coef":
        return fitted.estimates
    if function == "vcov" and fitted.call.is_analysable:
        return fitted.covariance_of_estimates
    if function == "model.matrix":
        require_variables(fitted)
    is_plain_fixest = "fixest" in fitted.call.packages and fitted.call.is_analysable and not fitted.model.endogenous
    if function == "hatvalues" or not is_plain_fixest:
        require_lm_or_glm(fitted, f"{function}() in R")
    if function in ("resid", "residuals") and not fit.estimator.is_linear:
        return f'residuals({name}, type = "response")'
    return f"{function}({name})"


def _for_algebra(part: Compute, scope: Scope, writer: Writer) -> Translator:
    to_r = writer.translation.over(part.data, writer.chunk) if part.data else writer.to_r
    constants = {name: value for name, value in scope.columns.items() if value is not to_r.frame.columns.get(name)}
    replacements: dict[str, str] = {}
    to_r = replace(to_r, constants=constants, replacements=replacements)
    nodes = [node for expression in part.find(Expression) for node in expression.tree.walk()]
    for node in sorted(nodes, key=lambda node: node.depth):
        if call := call_to(node, *MODEL_FUNCTIONS):
            (fitted,) = writer.translation.fits(call.args[0].names()[0])
            if fitted.model.name in map(r.name, scope.columns):
                raise Unrepeatable(f"in R, the value {fitted.model.name} would hide the model of that name")
            replacements[node.text] = _model_value(call.function, fitted, writer)
        elif call_to(node, "%*%", "crossprod") and evaluate(node, scope).values.size == 1:
            # R does not recycle a matrix of one cell.
            replacements.setdefault(node.text, f"drop({to_r(node)})")
    return to_r


def compute(part: Compute, writer: Writer) -> str:
    scope, columns = part.evaluated(writer.translation.inputs)
    to_r = _for_algebra(part, scope, writer)
    statements = [f"{r.name(name)} <- {constant_in_r(constant, to_r)}" for name, constant in part.let.items()]
    for names, expression in part.columns.items():
        if names in columns:
            statements.append(f"{r.name(names)} <- {to_r(expression.tree)}")
            continue
        matrix = writer.scratch("columns")
        statements.append(f"{matrix} <- {to_r(expression.tree)}")
        statements += [f"{r.name(name.strip())} <- {matrix}[, {at}]" for at, name in enumerate(names.split(","), 1)]
    gathered = [
        f"{r.name(name)} = as.vector({r.name(name)})" if value.kind == "number" else r.name(name)
        for name, value in columns.items()
    ]
    statements.append(r.call("tibble", *gathered))
    if part.data:
        return f"with({writer.translation.frame(part.data)}, {r.block(statements)})"
    return local(statements)
