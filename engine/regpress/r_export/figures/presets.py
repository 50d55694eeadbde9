"""R code for the rows behind each kind of figure, and for the layers that the kind draws by default."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from regpress.analyses.source import OfRows
from regpress.data.frame import Frame
from regpress.figures.base import WithAxes
from regpress.figures.kinds.coefficients import Coefficients
from regpress.figures.kinds.curve import Curve, grouping_name
from regpress.figures.kinds.residuals import Residuals
from regpress.figures.kinds.survival import Survival
from regpress.figures.layer import Layer
from regpress.figures.stats.survival import SurvivalCurve
from regpress.models.results.inference import critical_value
from regpress.r_export import r_code as r
from regpress.r_export.chunk import Chunk
from regpress.r_export.expressions import Translator
from regpress.r_export.figures.geometry import Geometry, rounded
from regpress.r_export.figures.layers import LayerTranslator
from regpress.r_export.figures.sources import FigureSource, after_steps, dataset_source
from regpress.r_export.models import estimates_call
from regpress.r_export.translation import ScriptFit, Translation
from regpress.r_export.unrepeatable import Unrepeatable
from regpress.text.catalogue import word
from regpress.text.inline import Text
from regpress.text.markup import plain


class Preset(NamedTuple):
    # The rows that the figure's `layers` start from.
    source: FigureSource
    geometries: list[Geometry]


def _assigned(name: str, source: FigureSource) -> FigureSource:
    """Return the source with its rows assigned to a variable, unless its code is a variable already."""
    if "\n" not in source.code and "(" not in source.code:
        return source
    variable = source.translation.variable("rows", f"{name}_data")
    source.to_r.chunk.statements.append(f"{variable} <- {source.code}")
    return replace(source, code=variable)


def _drawn(layers: Sequence[Layer], source: FigureSource, drawing: LayerTranslator) -> list[Geometry]:
    return [geometry for layer in layers for geometry in drawing.geometries(layer, source)]


def _survival(
    name: str, spec: Survival, curves: Layer, source: FigureSource, drawing: LayerTranslator
) -> list[Geometry]:
    if isinstance(curves.stat, SurvivalCurve) and curves.stat.is_incidence:
        raise Unrepeatable("the export has no R code for a figure of cumulative incidence")
    if spec.at_risk:
        drawing.chunk.caution(f"The script leaves out the numbers at risk (`at_risk`) of the figure {name}.")
    drawing.chunk.uses("survival")
    source = drawing.with_facet(curves, source)
    keys = drawing.facets_of(curves)
    colour = {}
    if spec.color:
        keys.append(f"colour = factor({source.expression(spec.color, as_labels=True)})")
        colour = {"colour": "colour"}
    time = source.expression(spec.time)
    outcome = f"Surv({time}, {source.expression(spec.event)})" if spec.given("event") else f"Surv({time})"
    estimate = r.call("with", f"survfit0(survfit({outcome} ~ 1))", "data.frame(time, surv, lower, upper)")
    data = source.piped(*([r.call("group_by", *keys)] if keys else []), r.call("reframe", estimate))
    variable = source.translation.variable("rows", f"{name}_curves")
    drawing.chunk.statements.append(f"{variable} <- {data}")
    steps = [Geometry("geom_step", variable, {"x": "time", "y": "surv", **colour})]
    for edge in ("lower", "upper") if spec.band else ():
        steps.append(steps[0].as_("geom_step", 'linetype = "dotted"', "na.rm = TRUE", y=edge))
    return steps


def _observed(layer: Layer, roles: dict[str, list[str]], source: FigureSource) -> FigureSource:
    """Return the source for the models' data, with the analysis's names for their columns."""
    names = [name for role, of_role in roles.items() if role in layer.mapping for name in of_role]
    models = source.to_r.frame.provenance.models
    pieces = []
    for heading, name in models.items():
        (fitted,) = source.translation.fits(name)
        columns = [
            f"model = {r.string(heading)}" if column == "model" else source.expression(column) for column in names
        ]
        outcome = f"estimate = as.numeric({fitted.model.outcome})"
        pieces.append(r.call("with", fitted.model.data, r.call("data.frame", *columns, outcome, "check.names = FALSE")))
    pieces = list(dict.fromkeys(pieces))
    code = r.call("rbind", *pieces) if len(pieces) > 1 else pieces[0]
    for column_code in (source.expression(name) for name in names if name not in (*roles["x"], "model")):
        code = r.call("subset", code, f"{column_code} %in% {source.code}${column_code}")
    frame = Frame({name: values for name, values in source.to_r.frame.columns.items() if name in (*names, "estimate")})
    return replace(source, code=code, to_r=source.to_r.over(frame))


def _curve(name: str, spec: Curve, layers: Sequence[Layer], source: FigureSource, drawing: LayerTranslator) -> Preset:
    frame = source.to_r.frame
    roles = spec.roles(frame, spec.rows_of(frame, source.translation.inputs))
    made = {}
    for names in roles.values():
        columns = [source.expression(column) for column in names]
        if len(columns) > 1:
            columns = [
                'ifelse(is.na(contrast), "", paste(contrast))' if code == "contrast" else code for code in columns
            ]
        made[grouping_name(names)] = columns[0] if len(columns) == 1 else r.call("paste", *columns)
        if len(columns) == 1 and names[0] in frame.columns and not frame[names[0]].is_categorical:
            made[grouping_name(names)] = f"factor({columns[0]})"
    source = replace(source, made=made)
    geometries = []
    for layer in layers:
        is_estimated = layer.role == "guide" or layer.interval or layer.position == "stack"
        geometries += drawing.geometries(
            layer, source if is_estimated else _assigned(f"{name}_observed", _observed(layer, roles, source))
        )
    if spec.history:
        drawing.chunk.caution("The script draws all the actual values before a forecast, whatever its `history`.")
    return Preset(source, geometries)


def _margin(fitted: ScriptFit, chunk: Chunk) -> str:
    """Return R code for half the width of each coefficient's interval."""
    fit = fitted.model.fit
    rows = [
        row for row in fit.coefficients if row.std_error and row.conf_high is not None and row.role == "coefficient"
    ]
    df = rows[0].df if rows else None
    quantile = critical_value(df or np.inf, fit.confidence)
    if not all(np.isclose(row.conf_high or 0, (row.estimate or 0) + quantile * (row.std_error or 0)) for row in rows):
        chunk.caution(f"The script's intervals for {fit.name} use one critical value for all terms, unlike regpress's.")
    level = rounded((1 + fit.confidence) / 2)
    return f"{f'qt({level}, {rounded(df)})' if df else f'qnorm({level})'} * std_error"


def _coefficient_rows(spec: Coefficients, translation: Translation, chunk: Chunk) -> FigureSource:
    if any(item.is_merged for item in spec.listed):
        raise Unrepeatable("the export has no R code for `merge` in a figure's `models`")
    rows = spec.rows(translation.inputs)
    assert rows.frame is not None
    frame = rows.frame
    headings = dict(zip(frame["fit_name"].texts(), frame["model"].texts()))
    pieces = []
    for fitted in (fitted for item in spec.listed for fitted in translation.fits(item.names[0])):
        fit = fitted.model.fit
        if fit.estimator.displayed(fit) is not fit:
            raise Unrepeatable(f"it shows estimates that regpress puts together from those of {fit.name}")
        if heading := headings.get(fit.name):
            more = r.call("mutate", f"model = {r.string(plain(Text(heading)))}", f"margin = {_margin(fitted, chunk)}")
            pieces.append(r.chain(estimates_call(fitted, chunk), [more]))
    labels = dict(zip(frame["term_name"].texts(), frame["term"].texts()))
    names = r.strings(str(name) for name in labels)
    columns = ["conf_low = estimate - margin", "conf_high = estimate + margin"]
    if spec.exponentiate:
        columns.append("across(c(estimate, conf_low, conf_high), exp)")
    if rows.defaults["x"] == "period":
        chosen = f"term %in% {names}" if spec.terms or spec.omit else 'grepl("::", term)'
        period = r'sub("^.*?::([^:]+).*$", "\\1", term)'
        columns.append(f"period = {period if frame['period'].is_categorical else f'as.numeric({period})'}")
    else:
        chosen = f"term %in% {names}"
        columns.append(
            "term = "
            + r.call("factor", "term", names, r.strings(plain(Text(label or "")) for label in labels.values()))
        )
    chunk.uses("dplyr")
    first = r.call("bind_rows", *pieces) if len(pieces) > 1 else pieces[0]
    code = r.chain(first, [r.call("filter", chosen), r.call("mutate", *columns)])
    return FigureSource(code, Translator(chunk, translation.inputs.params, frame), translation)


def preset_of(
    name: str, spec: WithAxes, layers: Sequence[Layer], drawing: LayerTranslator, translation: Translation
) -> Preset:
    if isinstance(spec, Coefficients):
        source = _coefficient_rows(spec, translation, drawing.chunk)
        # The script's rows are the estimates alone, without the factors' reference levels.
        layers = [layer for layer in layers if layer.role != "support"]
    else:
        assert isinstance(spec, OfRows)
        source = after_steps(dataset_source(spec.data, translation, drawing.chunk), spec)
    source = _assigned(name, source)
    if isinstance(spec, Survival):
        return Preset(source, _survival(name, spec, layers[0], source, drawing))
    if isinstance(spec, Curve):
        return _curve(name, spec, layers, source, drawing)
    return Preset(source, _drawn(layers, source, drawing))


def residual_plot(name: str, spec: Residuals, translation: Translation, chunk: Chunk) -> str:
    """Return ggplot2 code that draws the residual plots as the facets of one plot."""
    (fitted,) = translation.fits(spec.model)
    model = fitted.model.name
    is_linear = fitted.model.fit.estimator.is_linear
    if spec.panels != ("fitted",) and (fitted.model.fit.instruments or "fixest" in fitted.call.packages):
        raise Unrepeatable("R does not standardize this model's residuals as regpress does")
    if spec.layers or spec.hline or spec.vline:
        chunk.caution(f"The script draws the figure {name} without its added layers.")
    across = f"fitted({model})" if is_linear else f'predict({model}, type = "link")'
    standardized = f"rstandard({model})" if is_linear else f'rstandard({model}, type = "pearson")'
    residuals = f"residuals({model})" if is_linear else f'residuals({model}, type = "pearson")'
    x_name = "fitted_value" if is_linear else "linear_predictor"
    panels = {
        "fitted": (across, residuals, x_name, "residual" if is_linear else "pearson_residual"),
        "qq": (f"qqnorm({standardized}, plot.it = FALSE)$x", standardized, "normal_quantile", "standardized_residual"),
        "scale": (across, f"sqrt(abs({standardized}))", x_name, "root_residual"),
        "leverage": (f"hatvalues({model})", standardized, "leverage", "standardized_residual"),
    }
    frames = []
    for x, y, *titles in (panels[panel] for panel in spec.panels):
        title = word("figures.against", x=word(f"figures.{titles[0]}"), y=word(f"figures.{titles[1]}"))
        frames.append(r.call("data.frame", f"panel = {r.string(title)}", f"x = {x}", f"y = {y}"))
    variable = translation.variable("rows", f"{name}_data")
    chunk.statements.append(f"{variable} <- {r.call('rbind', *frames)}")
    layers = ["geom_point(alpha = 0.4)", 'facet_wrap(vars(panel), scales = "free")', "labs(x = NULL, y = NULL)"]
    return r.chain(f"ggplot({variable}, aes(x, y))", [*layers, "theme_minimal()"], "+")
