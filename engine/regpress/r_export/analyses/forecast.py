"""A forecast in R. The future values of the model's inputs are written into the script."""

from regpress.analyses.marginal.forecast import Forecast
from regpress.analyses.marginal.future import Future
from regpress.analyses.marginal.rows import input_tree
from regpress.expressions.syntax import Name
from regpress.r_export import r_code as r
from regpress.r_export.analyses import marginal
from regpress.r_export.analyses.writer import Writer, is_lm_or_glm, local
from regpress.r_export.translation import ScriptFit
from regpress.r_export.unrepeatable import Unrepeatable


def _computed_inputs(fitted: ScriptFit) -> dict[str, str]:
    """Return the script's column for each input such as lag(x), if the formula reads that input only by itself."""
    design = fitted.model.fit.design
    inputs = (name for name in design.inputs if not isinstance(input_tree(design, name), Name))
    return {name: fitted.added_columns[name] for name in inputs if name in fitted.added_columns}


def _rows_of(part: Forecast, fitted: ScriptFit, writer: Writer) -> str:
    model = fitted.model
    inputs = writer.translation.inputs
    computed = _computed_inputs(fitted)
    marginal.check_new_rows(fitted, supplied=computed)
    future = Future(model.fit.design, model.prepared, inputs, part.over, part.horizon)
    scenarios = part.scenarios(future, [other.model.fit for _, other in writer.fits(part.chosen)], inputs)
    shown = part.naming_columns(future, scenarios)
    columns = {
        computed.get(name) or marginal.column_name(name, fitted): values
        for name, values in part.future_inputs(future, scenarios).items()
    }
    periods, points = writer.scratch("periods"), writer.scratch("points")
    statements = [f"{periods} <- {marginal.tibble(shown)}", f"{points} <- {marginal.tibble(columns or shown)}"]
    lags = [f"{computed[name]} = {lag}" for name, lag in future.outcome_lags.items() if lag < part.horizon]
    if is_lm_or_glm(fitted):
        arguments = [model.name, points, f"horizon = {part.horizon}", fitted.covariance]
        forecasts = writer.helper("forecast_rows", *arguments, f"lags = {r.vector(lags)}" if lags else "")
        return local([*statements, r.chain(r.call("tibble", periods, forecasts), [writer.inference(fitted)])])
    if lags:
        raise Unrepeatable("it has lags of the outcome, which the script forecasts only from a fit of lm()")
    writer.chunk.uses("marginaleffects")
    result = r.call("predictions", model.name, f"newdata = {points}", *marginal.options(fitted, "response"))
    rows = writer.helper("effect_rows", result, periods, writer.df_function(fitted))
    steps = [marginal.for_new_observation(fitted), writer.inference(fitted)]
    return local([*marginal.preparation(fitted, writer), *statements, r.chain(rows, steps)])


def forecast(part: Forecast, writer: Writer) -> str:
    """Return the R expression for the rows of a `forecast` analysis."""
    for words in part.at.values():
        marginal.note_parameters(words, writer)
    return writer.by_model(part.chosen, lambda fitted: _rows_of(part, fitted, writer))
