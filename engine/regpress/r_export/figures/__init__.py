"""A figure in R: the same layers on the same scales, in ggplot2's own look."""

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
    """Those that all the layers of the figure's own rows have alike, which go in `ggplot()`."""
    own = [geometry.aesthetics for geometry in geometries if geometry.data == data and geometry.inherits]
    if not own:
        return {}
    return {name: code for name, code in own[0].items() if all(other.get(name) == code for other in own)}


def _ggplot(name: str, spec: WithAxes, translation: Translation, chunk: Chunk) -> str:
    plot = spec.titled_plot(translation.inputs)
    assert isinstance(plot, Plot)
    drawing = LayerTranslator(build(plot, Palette(), ignore), chunk)
    added = len(spec.layers) + len(spec.hline) + len(spec.vline)
    own_layers = plot.layers[: len(plot.layers) - added]
    preset = preset_of(name, spec, own_layers, drawing, translation)
    geometries = list(preset.geometries)
    for index, layer in enumerate(plot.layers[len(own_layers) :]):
        layer_spec = spec.layers[index] if index < len(spec.layers) else None
        source = rows_of_layer(layer_spec, preset.source) if layer_spec else preset.source
        geometries += drawing.geometries(layer, source, layer_spec)
    data = preset.source.code
    shared = _shared_aesthetics(geometries, data)
    first = r.call("ggplot", data, aes(shared))
    layers = [geometry.code(data, shared) for geometry in geometries]
    return r.chain(first, [*layers, *finishing(drawing, geometries)], "+")


def figure_chunk(name: str, spec: FigureSpec, translation: Translation) -> Chunk:
    """Assigns a ggplot2 object to the figure's variable."""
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
