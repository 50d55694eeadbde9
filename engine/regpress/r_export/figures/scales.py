"""What follows a ggplot's layers: its scales, limits, facets and titles."""

import numpy as np

from regpress.figures.looks import MARKERS, Palette
from regpress.figures.outliers import outlier_note
from regpress.figures.scales import Scale
from regpress.figures.variables import FACETS, SIDES, Side
from regpress.r_export import r_code as r
from regpress.r_export.figures.geometry import Geometry
from regpress.r_export.figures.layers import LayerTranslator
from regpress.r_export.figures.mapping import FILLED, PCH
from regpress.text.inline import BREAK, Text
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
    coloured = (layer.mapping.get("color") or layer.mapping.get("gradient") for layer in plot.layers)
    of_groups = next((variable.shown_title for variable in coloured if variable), None)
    legend = _title(of_groups if plot.legend_title is None else plot.legend_title)
    titles += [f"{name} = {legend}" for name in ("colour", "fill") if name in used]
    of_styles = {key.aesthetic: key.title for key in built.aesthetics.legend_keys()}
    of_styles["linewidth"] = of_styles.get("size", Text())
    styles = ("linetype", "shape", "size", "linewidth", "alpha")
    titles += [f"{name} = {_title(of_styles.get(name))}" for name in styles if name in used]
    titles += [
        f"{name} = {_title(words)}" for name, words in (("title", plot.title), ("subtitle", plot.subtitle)) if words
    ]
    if notes := [plain(line) for line in (outlier_note(built), *map(Text, plot.notes.source.split(BREAK))) if line]:
        titles.append("caption = " + r.string("\n".join(notes)))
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


def _colour_scale(drawing: LayerTranslator, aesthetic: str, palette: Palette) -> str:
    """Return the scale of `colour` or `fill` for a gradient or for the colours that the spec chose, or ""."""
    built = drawing.built
    layers = [layer for layer in drawing.layers if isinstance(layer.geom, FILLED) == (aesthetic == "fill")]
    gradient = built.aesthetics.gradient
    if gradient and any("gradient" in layer.mapping for layer in layers):
        centred = r"rescaler = \(x, from) scales::rescale_mid(x, from = from)" if gradient.is_diverging else ""
        return r.call(f"scale_{aesthetic}_gradientn", f"colours = {r.strings(gradient.stops)}", centred)
    coloured = [series for series in built.series if series.label and series.layer in layers and not series.layer.color]
    colors = {built.levels.levels[series.label].name: series.look.color for series in coloured}
    colors |= {
        plain(series.layer.label): series.look.color
        for series in built.series
        if aesthetic == "fill" and series.layer in layers and series.layer.label and not series.label
    }
    if not (coloured and (built.plot.colors or palette.by_level)):
        return ""
    values = r.vector(f"{r.string(level)} = {r.string(color)}" for level, color in colors.items())
    return r.call(f"scale_{aesthetic}_manual", f"values = {values}")


def _facets(drawing: LayerTranslator) -> str:
    facets = drawing.built.plot.facets
    free = 'scales = "free"' if facets.free_scales else ""
    rows, columns = (f"vars({drawing.facet_columns.get(name, '')})" for name in FACETS)
    if "facet_row" in drawing.facet_columns:
        return r.call("facet_grid", rows, columns, free)
    return r.call("facet_wrap", columns, f"ncol = {facets.columns}" if facets.columns else "", free)


def finishing(drawing: LayerTranslator, geometries: list[Geometry], palette: Palette) -> list[str]:
    built = drawing.built
    parts = [_scale(drawing, built.x), _scale(drawing, built.y), _linetypes(drawing, geometries)]
    limits = [_limits(drawing, side) for side in SIDES]
    if any(limits):
        parts.append(r.call("coord_cartesian", *limits))
    used = {name for geometry in geometries for name in geometry.aesthetics}
    parts += [_colour_scale(drawing, name, palette) for name in ("colour", "fill") if name in used]
    if built.plot.colors and not (built.groups or built.aesthetics.gradient):
        drawing.chunk.caution("The script leaves out the `colors` of a figure that has no `color`.")
    if any("shape" in layer.mapping for layer in drawing.layers):
        # ggplot2's usual scale drops the rows of a seventh group, and those whose group is missing.
        shapes = r.vector(str(PCH[marker][0]) for marker in MARKERS)
        parts.append(r.call("scale_shape_manual", f"values = {shapes}", "na.value = 8"))
    if "size" in used:
        parts.append("scale_size_area()")
    if drawing.facet_columns:
        parts.append(_facets(drawing))
    parts.append(_titles(drawing, used))
    return [*filter(None, parts), "theme_minimal()" if built.plot.has_axes else "theme_void()"]
