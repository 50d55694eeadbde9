"""Translates a figure into ggplot2 code with the same layers and scales, in ggplot2's default style."""

from regpress.figures.base import FigureSpec, WithAxes
from regpress.figures.building import build
from regpress.figures.kinds.residuals import Residuals
from regpress.figures.looks import Palette
from regpress.figures.plot import Plot
from regpress.notices.notice import ignore
from regpress.r_export import r_code as r
from regpress.r_export.chunk import Chunk
from regpress.r_export.figures.geometry import Geometry, aes
from regpress.r_export.figures.layers import LayerTranslator
from regpress.r_export.figures.presets import preset_of, residual_plot
from regpress.r_export.figures.scales import finishing
from regpress.r_export.figures.sources import rows_of_layer
from regpress.r_export.translation import Translation
from regpress.r_export.unrepeatable import Unrepeatable

# A figure of any other kind is left out.
KINDS = ("layers", "scatter", "line", "bar", "histogram", "coefficients", "curve", "survival", "residuals")


def _shared_aesthetics(geometries: list[Geometry], data: str) -> dict[str, str]:
    """Return the aesthetics that all the layers of the figure's `data` share, which go in `ggplot()`."""
    inherited = [geometry.aesthetics for geometry in geometries if geometry.data == data and geometry.inherits]
    if not inherited:
        return {}
    return {name: code for name, code in inherited[0].items() if all(other.get(name) == code for other in inherited)}


def _ggplot(name: str, spec: WithAxes, translation: Translation, chunk: Chunk) -> str:
    plot = spec.with_theme(translation.inputs.theme).titled_plot(translation.inputs)
    assert isinstance(plot, Plot)
    palette = Palette(translation.inputs.theme.colors)
    drawing = LayerTranslator(build(plot, palette, ignore), chunk)
    plot = drawing.built.plot
    added = len(spec.layers) + len(spec.hline) + len(spec.vline)
    default_layers = plot.layers[: len(plot.layers) - added]
    preset = preset_of(name, spec, default_layers, drawing, translation)
    geometries = list(preset.geometries)
    for index, layer in enumerate(plot.layers[len(default_layers) :]):
        layer_spec = spec.layers[index] if index < len(spec.layers) else None
        source = rows_of_layer(layer_spec, preset.source) if layer_spec else preset.source
        geometries += drawing.geometries(layer, source, layer_spec)
    data = preset.source.code
    shared = _shared_aesthetics(geometries, data)
    first = r.call("ggplot", data, aes(shared))
    layers = [geometry.code(data, shared) for geometry in geometries]
    return r.chain(first, [*layers, *finishing(drawing, geometries, palette)], "+")


def figure_chunk(name: str, spec: FigureSpec, translation: Translation) -> Chunk:
    """Return the code that assigns a ggplot2 object to the figure's variable, or raise `Unrepeatable`."""
    if spec.kind not in KINDS:
        raise Unrepeatable(f"the export has no R code for a figure of `kind: {spec.kind}`")
    assert isinstance(spec, WithAxes)
    chunk = Chunk()
    chunk.uses("ggplot2")
    if isinstance(spec, Residuals):
        code = residual_plot(name, spec, translation, chunk)
    else:
        code = _ggplot(name, spec, translation, chunk)
    chunk.statements.append(f"{translation.variable('figure', name)} <- {code}")
    return chunk
