"""R code for predictions and slopes, which calls marginaleffects."""

import re
from collections.abc import Container
from dataclasses import dataclass

from regpress.analyses.columns import Columns
from regpress.analyses.grid import absorbed_columns, described_input, input_named, values_at
from regpress.analyses.marginal.common import Marginal
from regpress.analyses.marginal.rows import input_tree, variables_reading
from regpress.analyses.marginal.slopes import Slopes
from regpress.expressions.collation import collation_key
from regpress.expressions.names_read import names_read, parameters_among
from regpress.expressions.parser import parse
from regpress.expressions.scope import Scope
from regpress.expressions.syntax import Name
from regpress.expressions.vector import Vector
from regpress.models.links import PROBIT
from regpress.models.results.fit import Fit
from regpress.models.results.prediction import Predictor
from regpress.r_export import r_code as r
from regpress.r_export.analyses.writer import Writer, is_lm_or_glm, local, require_variables
from regpress.r_export.estimators.regressions import is_badly_scaled
from regpress.r_export.translation import ScriptFit
from regpress.r_export.unrepeatable import Unrepeatable
from regpress.spec.parts import Word

# marginaleffects refuses a model whose data have a column of one of these names.
_RESERVED = (
    "group",
    "term",
    "contrast",
    "estimate",
    "std.error",
    "statistic",
    "conf.low",
    "conf.high",
    "p.value",
    "by",
)


def check_new_rows(fitted: ScriptFit, *, is_linear_slope: bool = False, supplied: Container[str] = ()) -> None:
    """Raise `Unrepeatable` if R would give other numbers than regpress for new rows.

    `supplied` are the inputs such as lag(x) whose values the new rows will hold.
    """
    fit = fitted.model.fit
    predictor = Predictor(fit)
    is_usual = predictor.quantity not in ("risk", "odds") and (predictor.link is not None or predictor.outcomes)
    if not fitted.call.is_analysable or not is_usual:
        raise Unrepeatable(f"marginaleffects does not make these predictions from a fit like {fit.name}")
    if fitted.call.why_no_predictions:
        raise Unrepeatable(f"marginaleffects cannot read {fit.name}, for which {fitted.call.why_no_predictions}")
    require_variables(fitted)
    if "ordinal" in fitted.call.packages and f"factor({fitted.model.outcome}) ~" in fitted.call.statements[-1]:
        raise Unrepeatable(f"marginaleffects needs {fit.outcome} to be a factor before the fit; declare its `factors`")
    if fitted.model.has_indexed_terms:
        raise Unrepeatable("fixest misreads an i() term in new rows that do not have all its levels")
    if "fixest" in fitted.call.packages and "`" in fitted.model.regressors:
        raise Unrepeatable("marginaleffects misreads a fit of fixest that has a name in backticks")
    if len(predictor.outcomes) == 2 and "nnet" in fitted.call.packages:
        raise Unrepeatable("marginaleffects gives one level only of a multinomial outcome that has two")
    if fit.effects and not is_linear_slope:
        raise Unrepeatable("marginaleffects leaves out the uncertainty of absorbed effects")
    for key in fit.design.memory:
        what, _, call = key.partition(" of ")
        is_kept_by_r = what != "breaks" and call in fit.design.variables()
        is_kept_by_r &= not (call.startswith("scale(") and "fixest" in fitted.call.packages)
        is_kept_by_r &= "quantreg" not in fitted.call.packages or what == "levels"
        if not is_kept_by_r and "(" in key:
            raise Unrepeatable(f"R would compute {call or key} anew from the rows that it predicts for")
    computed = [variable for variable in fit.design.variables() if variable in fitted.added_columns]
    computed += [name for name in fit.design.inputs if not isinstance(input_tree(fit.design, name), Name)]
    if computed := [name for name in computed if name not in supplied]:
        raise Unrepeatable(f"the script computes {computed[0]} before the fit, so R cannot compute it for new rows")


def _without_reserved_names(fitted: ScriptFit, writer: Writer) -> list[str]:
    """Return the statements that refit the model without the columns that marginaleffects refuses, if any."""
    model = fitted.model
    columns = writer.translation.inputs.frame(str(model.prepared.model.data)).columns
    reserved = [name for name in columns if name in _RESERVED]
    if not reserved:
        return []
    words = re.findall(r"[\w.]+", " ".join(fitted.call.statements))
    if used := [name for name in reserved if name in words]:
        raise Unrepeatable(f"marginaleffects keeps the name {used[0]} for itself")
    return [
        r.comment("marginaleffects keeps some names of columns for itself."),
        f"{model.data} <- {r.call('select', model.data, f'!all_of({r.strings(reserved)})')}",
        *fitted.call.statements,
    ]


def _with_bases_kept(fitted: ScriptFit) -> list[str]:
    """Return the statement that stops marginaleffects from recomputing a glm()'s bases, such as ns(), if any."""
    model = fitted.model
    if not model.has_bases or model.fit.estimator.is_linear or not is_lm_or_glm(fitted):
        return []
    return [r.comment("The terms keep their bases for new rows."), f"{model.name}$call$formula <- terms({model.name})"]


def _with_stand_in(fitted: ScriptFit) -> list[str]:
    name = fitted.model.name
    if not fitted.call.stand_in:
        return []
    return [
        r.comment("marginaleffects cannot read this fit, so a fit of lm() is given its estimates."),
        f"{name} <- " + r.call("modifyList", fitted.call.stand_in, f"list(coefficients = {fitted.estimates})"),
    ]


def preparation(fitted: ScriptFit, writer: Writer) -> list[str]:
    """Return the statements that let marginaleffects read the fit, if it needs any."""
    return [*_without_reserved_names(fitted, writer), *_with_bases_kept(fitted), *_with_stand_in(fitted)]


def column_name(name: str, fitted: ScriptFit) -> str:
    """Return a column's name as the dataset spells it."""
    frame = fitted.model.prepared.workspace.frame
    return frame.name_of(name) if input_named(fitted.model.fit.design, name) else name


def _literals(values: Vector) -> str:
    if values.has_clock:
        # R reads all of a vector's times by one format, so a midnight must show its clock too.
        times = (f"{time} 00:00:00" if ":" not in str(time) else str(time) for time in values.texts())
        return f"as.POSIXct({r.strings(times)})"
    if values.kind == "date":
        return f"as.Date({r.strings(map(str, values.texts()))})"
    return r.vector(map(r.literal, values.tolist()))


def tibble(columns: Columns) -> str:
    return r.call("tibble", *(f"{r.name(name)} = {_literals(values)}" for name, values in columns.items()))


def note_parameters(words: tuple[Word, ...], writer: Writer) -> None:
    writer.chunk.parameters |= parameters_among(names_read(words), writer.translation.inputs.params)


def _values_at(name: str, words: tuple[Word, ...], fits: list[Fit], writer: Writer) -> str:
    described = described_input(name, fits)
    if described.span.kind == "number" and not described.span.value_labels:
        return r.vector(writer.to_r(parse(str(word))) for word in words)
    note_parameters(words, writer)
    return _literals(values_at(name, words, described, Scope(params=writer.translation.inputs.params)))


def _values_over(name: str, part: Marginal, fitted: ScriptFit, fits: list[Fit], used: str) -> str:
    described = described_input(name, fits)
    if input_named(fitted.model.fit.design, name):
        values = f"{used}${r.name(column_name(name, fitted))}"
    else:
        values = _literals(described.span)
    if described.is_discrete:
        return f"sort(unique({values}))"
    return r.call("seq", f"min({values})", f"max({values})", f"length.out = {part.points}")


def _typical(part: Marginal, fitted: ScriptFit, used: str, writer: Writer) -> str:
    """Return code for one row with the mean or mode of each input that is not varied, or "" if all are."""
    design = fitted.model.fit.design
    varied = {input_named(design, name) for name in (*part.at, *part.over)}
    summaries = []
    for name, described in design.inputs.items():
        column = r.name(column_name(name, fitted))
        is_mean = described.span.kind in ("number", "date") and (
            not described.is_discrete or described.typical.values[0] not in described.span.values
        )
        if name not in varied:
            summaries.append(f"{column} = {'mean' if is_mean else writer.chunk.helper('most_common')}({column})")
    return r.call("summarize", used, *summaries) if summaries else ""


def options(fitted: ScriptFit, scale: str, *, is_slope: bool = False) -> list[str]:
    fit = fitted.model.fit
    arguments = [f"vcov = {fitted.vcov}"] if fitted.vcov else []
    if is_badly_scaled(fitted.model) and not fit.estimator.is_linear:
        # Otherwise a coefficient near zero, such as that of an income, is varied by far more than its size.
        arguments.append('numderiv = list("richardson", zero_tol = 1e-300)')
    elif is_slope:
        # The default, forward differences, gets only three digits of a slope's standard error.
        arguments.append('numderiv = "richardson"')
    if Predictor(fit).outcomes:
        if scale == "link":
            raise Unrepeatable("marginaleffects has no link scale for an outcome with levels")
    elif not fit.estimator.is_linear and fit.estimator.link and fit.estimator.link.tex:
        arguments.append(f"type = {r.string(scale)}")
    if {"lme4", "lmerTest"} & set(fitted.call.packages):
        arguments.append("re.form = NA")
    return arguments


def _slope_arguments(fitted: ScriptFit, writer: Writer) -> tuple[list[str], list[str]]:
    """Return the arguments that ask marginaleffects for the slopes, and those by which `effect_rows` sorts them."""
    design = fitted.model.fit.design
    result = writer.result
    headings = [heading for heading, name in result.provenance.models.items() if name == fitted.model.fit.name]
    rows = result.take(result["model"].values == result["model"].levels.index(headings[0]))
    terms = list(dict.fromkeys(map(str, rows["term"].texts())))
    for term in terms:
        name = input_named(design, term)
        if name is None:
            raise Unrepeatable(f"marginaleffects cannot vary {term}, which the formula computes")
        if design.inputs[name].span.kind == "date":
            raise Unrepeatable(f"marginaleffects takes no slope of a date, and {term} is one")
        instrumented = {piece.variable for one in fitted.model.prepared.endogenous for piece in one.pieces}
        if (instrumented & set(variables_reading(design, name))) - {name}:
            raise Unrepeatable(f"marginaleffects passes over {term}, which is instrumented within a function")
        has_step = any(variable in design.levels for variable in variables_reading(design, name))
        if has_step and not design.inputs[name].is_discrete:
            writer.chunk.caution(f"{writer.name}: R takes slopes by differences, which count a step in {term} too.")
    variables = r.strings(column_name(term, fitted) for term in terms)
    order = [f"terms = {variables}"]
    pairs = list(zip(rows["term"].texts(), rows["contrast"].texts())) if "contrast" in rows.columns else []
    for term in terms:
        contrasts = list(dict.fromkeys(contrast for variable, contrast in pairs if variable == term and contrast))
        if contrasts != sorted(contrasts, key=collation_key):
            order[1:] = [f"contrasts = {r.strings(dict.fromkeys(str(contrast) for _, contrast in pairs if contrast))}"]
    return [f"variables = {variables}"], order


def _interval_link(part: Marginal, fit: Fit) -> str:
    """Return the link on whose scale a prediction's interval is made, or "" if the prediction has no bounds."""
    predictor = Predictor(fit, part.scale)
    if isinstance(part, Slopes) or predictor.bounds[0] != 0:
        return ""
    if predictor.link is PROBIT and not part.is_averaged:
        return "probit"
    return "logit" if predictor.bounds[1] == 1 else "log"


def for_new_observation(fitted: ScriptFit) -> str:
    if "estimatr" in fitted.call.packages:
        raise Unrepeatable("lm_robust() gives no residual standard deviation")
    return f"mutate(std_error = sqrt(std_error^2 + sigma(.env${fitted.model.name})^2))"


def _new_data(part: Marginal, fitted: ScriptFit, writer: Writer) -> str:
    """Return code for the rows of `new_data`, without the columns that `at` and `over` set."""
    assert part.new_data is not None
    if any(described.span.value_labels for described in fitted.model.fit.design.inputs.values()):
        raise Unrepeatable("R's model has labels where its new data have codes")
    frame = writer.translation.inputs.frame(part.new_data)
    replaced = [name for name in (*part.at, *part.over) if name in frame.columns]
    rows = writer.translation.frame(part.new_data)
    levels = fitted.model.fit.design.levels
    if any(name in levels and set(column.levels) - set(levels[name]) for name, column in frame.columns.items()):
        # marginaleffects also predicts at each unused level of a factor, and stops at one that the fit never saw.
        rows = f"droplevels({rows})"
    return r.call("select", rows, f"!all_of({r.strings(replaced)})") if replaced and not part.average else rows


@dataclass(frozen=True)
class _MarginalEffectsCall:
    """Writes the call to marginaleffects for one fit."""

    part: Marginal
    fitted: ScriptFit
    writer: Writer
    # The variable that holds the rows which the fit used.
    used: str

    def rows(self, newdata: str, *, points: str = "", weights: str = "") -> str:
        """Return code that calls marginaleffects on `newdata` and gives its results as rows beside their `points`."""
        is_slope = isinstance(self.part, Slopes)
        function = ("avg_" if self.part.is_averaged else "") + ("slopes" if is_slope else "predictions")
        arguments, order = _slope_arguments(self.fitted, self.writer) if is_slope else ([], [])
        arguments += options(self.fitted, self.part.scale, is_slope=is_slope)
        if Predictor(self.fitted.model.fit).outcomes:
            order.append("by_outcome = TRUE")
        result = r.call(function, self.fitted.model.name, f"newdata = {newdata}", *arguments, weights)
        return self.writer.helper("effect_rows", result, points, *order, self.writer.df_function(self.fitted))

    def averages(self, *, has_grid: bool) -> str:
        model = self.fitted.model
        is_of_sample = self.part.new_data is None
        if is_of_sample and model.prepared.trials is not None:
            raise Unrepeatable("marginaleffects does not weight an average by the number of trials")
        source = self.used if is_of_sample else _new_data(self.part, self.fitted, self.writer)
        rows = self.writer.scratch("rows") if has_grid else source
        average = self.rows(rows, weights=f"wts = {rows}${model.weights}" if is_of_sample and model.weights else "")
        if not has_grid:
            return average
        return self.writer.helper("at_each_point", self.writer.scratch("points"), source, f"function({rows}) {average}")

    def at_points(self) -> str:
        points = self.writer.scratch("points")
        others = [] if self.part.new_data else [_typical(self.part, self.fitted, self.used, self.writer)]
        if self.fitted.model.fit.effects:
            # A fit of fixest must be given a group, though a linear slope does not depend on it.
            others.append(r.call("select", f"{self.used}[1, ]", *_effect_columns(self.part, self.fitted)))
        return self.rows(r.call("tibble", points, *others) if any(others) else points, points=points)


def _grid(part: Marginal, fitted: ScriptFit, fits: list[Fit], used: str, writer: Writer) -> list[str]:
    """Return the arguments of expand_grid() that make the points to predict at."""
    values = {name: _values_at(name, words, fits, writer) for name, words in part.at.items()}
    values |= {name: _values_over(name, part, fitted, fits, used) for name in part.over}
    grid = [f"{r.name(column_name(name, fitted))} = {code}" for name, code in values.items()]
    if part.new_data and not part.is_averaged:
        grid.append(_new_data(part, fitted, writer))
    return grid


def _rows_of(part: Marginal, fitted: ScriptFit, fits: list[Fit], writer: Writer) -> str:
    fit = fitted.model.fit
    check_new_rows(fitted, is_linear_slope=isinstance(part, Slopes) and fit.estimator.is_linear)
    statements = preparation(fitted, writer)
    used = writer.rows_used(fitted)
    if used != fitted.model.data:
        statements.append(f"{writer.scratch('used')} <- {used}")
        used = writer.scratch("used")
    grid = _grid(part, fitted, [fit, *fits], used, writer)
    if grid:
        writer.chunk.uses("tidyr")
        statements.append(f"{writer.scratch('points')} <- {r.call('expand_grid', *grid)}")
    call = _MarginalEffectsCall(part, fitted, writer, used)
    rows = call.averages(has_grid=bool(grid)) if part.is_averaged else call.at_points()
    steps = [for_new_observation(fitted)] if writer.result.provenance.interval == "prediction" else []
    link = _interval_link(part, fit)
    # A probability or a count cannot be zero, so it has no test.
    steps.append(writer.inference(fitted, link=link, against="NA" if link else ""))
    return local([*statements, r.chain(rows, steps)])


def _effect_columns(part: Marginal, fitted: ScriptFit) -> list[str]:
    fit = fitted.model.fit
    if part.new_data or any(input_named(fit.design, name) for name in absorbed_columns(fit)):
        raise Unrepeatable("marginaleffects needs a group of the absorbed effects for each point")
    return [r.name(name) for name in parse(fitted.model.effects).names()]


def predictions_or_slopes(part: Marginal, writer: Writer) -> str:
    if writer.result.provenance.comparison:
        raise Unrepeatable("the script does not compare predictions with those at `relative_to`")
    writer.chunk.uses("marginaleffects")
    if part.intervals == "simulation":
        writer.chunk.caution(f"{writer.name}: R's intervals are by the delta method, not by simulation.")
    has_collinear_terms = any(fitted.model.has_collinear_terms for _, fitted in writer.fits(part.chosen))
    if writer.result["estimate"].missing.any() and has_collinear_terms:
        writer.chunk.caution(
            f"{writer.name}: R gives numbers where regpress has none, by taking dropped terms as zero."
        )
    fits = [fitted.model.fit for _, fitted in writer.fits(part.chosen)]
    return writer.by_model(part.chosen, lambda fitted: _rows_of(part, fitted, fits, writer))


def direct_call(part: Marginal, fitted: ScriptFit, writer: Writer) -> str:
    """Return a single call to marginaleffects for a handout, or "" if that would not give regpress's numbers."""
    model = fitted.model
    fit = model.fit
    is_slope = isinstance(part, Slopes)
    has_grid = bool(part.at or part.over)
    has_usual_intervals = part.intervals == "delta" and not _interval_link(part, fit)
    if writer.result.provenance.comparison:
        return ""
    if not has_usual_intervals or part.new_data or model.weights or model.prepared.sample.dropped:
        return ""
    if _without_reserved_names(fitted, writer) or _with_bases_kept(fitted) or (has_grid and part.is_averaged):
        return ""
    writer.chunk.uses("marginaleffects")
    arguments = _slope_arguments(fitted, writer)[0] if is_slope else []
    if has_grid:
        writer.chunk.uses("tidyr", "dplyr")
        grid = [*_grid(part, fitted, [fit], model.data, writer), _typical(part, fitted, model.data, writer)]
        arguments.insert(0, "newdata = " + r.call("expand_grid", *grid))
    level = "" if fit.confidence == 0.95 else f"conf_level = {r.number(fit.confidence)}"
    function = ("avg_" if part.is_averaged else "") + ("slopes" if is_slope else "predictions")
    arguments += options(fitted, part.scale, is_slope=is_slope)
    call = r.call(function, model.name, *arguments, writer.df(fitted), level)
    if not has_grid:
        return call
    # marginaleffects would print the rows without the values that they are for.
    varied = [r.name(column_name(name, fitted)) for name in (*part.at, *part.over)]
    return r.chain(call, ["as_tibble()", r.call("relocate", *varied)])
