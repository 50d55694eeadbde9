"""What follows a ggplot's layers: its scales, limits, facets and titles."""

import numpy as np

from regpress.figures.scales import Scale
from regpress.figures.variables import SIDES, Side
from regpress.r_export import r_code as r
from regpress.r_export.figures.geometry import Geometry
from regpress.r_export.figures.layers import LayerTranslator
from regpress.text.inline import Text
from regpress.text.markup import plain
from regpress.text.number_formats import NumberFormat


def _labeller(named: NumberFormat) -> str:
    if named.is_compact:
        return f"scales::label_number(prefix = {r.string(named.symbol)}, scale_cut = scales::cut_short_scale())"
    match named.kind:
        case "percent":
            return "scales::label_percent()"
        case "change":
            return 'scales::label_percent(style_positive = "plus")'
        case "currency":
            return f"scales::label_currency(prefix = {r.string(named.symbol)})"
        case "date":
            return f"scales::label_date({r.string(named.pattern or '%d %B %Y')})"
    return "scales::label_comma()"


def _scale(drawing: LayerTranslator, scale: Scale) -> str:
    if scale.kind == "categories":
        return "scale_y_discrete(limits = rev)" if scale.side == "y" else ""
    settings = []
    if scale.axis.breaks is not None:
        settings.append(f"breaks = {drawing.on_axis(scale, scale.break_places()) if scale.axis.breaks else 'NULL'}")
    if scale.axis.format:
        settings.append(f"labels = {_labeller(scale.axis.format)}")
    elif scale.kind == "dates":
        settings.append("labels = scales::label_date_short()")
    if scale.is_log:
        return r.call(f"scale_{scale.side}_log10", *settings)
    kind = "continuous"
    if scale.kind == "dates":
        kind = "datetime" if drawing.has_clock(scale.side) else "date"
    return r.call(f"scale_{scale.side}_{kind}", *settings) if settings else ""


def _limits(drawing: LayerTranslator, side: Side) -> str:
    scale = drawing.built.scale(side)
    if scale.limits == (None, None):
        return ""
    return f"{side}lim = {drawing.on_axis(scale, np.array(scale.limits, dtype=float))}"


def _title(words: Text | None) -> str:
    return r.string(plain(words)) if words else "NULL"


def _titles(drawing: LayerTranslator, used: set[str]) -> str:
    built = drawing.built
    plot = built.plot
    titles = [f"{side} = {_title(built.scale(side).title)}" for side in SIDES]
    of_groups = next((layer.mapping["color"].shown_title for layer in plot.layers if "color" in layer.mapping), None)
    legend = _title(of_groups if plot.legend_title is None else plot.legend_title)
    titles += [f"{name} = {legend}" for name in ("colour", "fill") if name in used]
    titles += [f"{name} = NULL" for name in ("linetype", "shape") if name in used]
    titles += [
        f"{name} = {_title(words)}" for name, words in (("title", plot.title), ("subtitle", plot.subtitle)) if words
    ]
    return r.call("labs", *titles)


def _linetypes(drawing: LayerTranslator, geometries: list[Geometry]) -> str:
    """Return the scale that fixes each layer's line type, or "". ggplot2 would assign them in alphabetical order."""
    mapped = {geometry.aesthetics.get("linetype") for geometry in geometries}
    layers = {label: layer for layer in drawing.layers if (label := r.string(plain(layer.label))) in mapped}
    usual = ("solid", "dashed", "dotted", "dotdash", "longdash")
    values = [
        f"{label} = {r.string(layer.linetype or usual[index % len(usual)])}"
        for index, (label, layer) in enumerate(layers.items())
    ]
    return (
        r.call("scale_linetype_manual", f"values = {r.vector(values)}")
        if len(values) > 1 or any(layer.linetype for layer in layers.values())
        else ""
    )


def finishing(drawing: LayerTranslator, geometries: list[Geometry]) -> list[str]:
    built = drawing.built
    parts = [_scale(drawing, built.x), _scale(drawing, built.y), _linetypes(drawing, geometries)]
    limits = [_limits(drawing, side) for side in SIDES]
    if any(limits):
        parts.append(r.call("coord_cartesian", *limits))
    if drawing.facet_column:
        facets = built.plot.facets
        columns = f"ncol = {facets.columns}" if facets.columns else ""
        free = 'scales = "free"' if facets.free_scales else ""
        parts.append(r.call("facet_wrap", f"vars({drawing.facet_column})", columns, free))
    parts.append(_titles(drawing, {name for geometry in geometries for name in geometry.aesthetics}))
    return [*filter(None, parts), "theme_minimal()"]
