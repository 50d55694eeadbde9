"""The layers that a spec can name. A new one is a subclass of `LayerSpec`, listed in `LAYERS`."""

from typing import Annotated, Any

from pydantic_core import core_schema

from regpress.figures.layers.base import LayerSpec
from regpress.notices.faults import Fault
from regpress.notices.phrases import listed, suggest
from regpress.registry import Registry, RegistryEntry
from regpress.spec.loader import merged
from regpress.spec.params import Params
from regpress.spec.parts import Kinds, Many
from regpress.spec.validation import validate

LAYERS: Kinds = Registry(
    "geom",
    {
        "point": RegistryEntry("regpress.figures.layers.points:PointLayer"),
        "jitter": RegistryEntry("regpress.figures.layers.jitter:JitterLayer"),
        "text": RegistryEntry("regpress.figures.layers.points:TextLayer"),
        "errorbar": RegistryEntry("regpress.figures.layers.points:ErrorbarLayer"),
        "segment": RegistryEntry("regpress.figures.layers.points:SegmentLayer"),
        "line": RegistryEntry("regpress.figures.layers.lines:LineLayer"),
        "step": RegistryEntry("regpress.figures.layers.lines:StepLayer"),
        "ribbon": RegistryEntry("regpress.figures.layers.lines:RibbonLayer"),
        "area": RegistryEntry("regpress.figures.layers.regions:AreaLayer"),
        "rect": RegistryEntry("regpress.figures.layers.regions:RectLayer"),
        "tile": RegistryEntry("regpress.figures.layers.regions:TileLayer"),
        "smooth": RegistryEntry("regpress.figures.layers.fits:SmoothLayer"),
        "binned": RegistryEntry("regpress.figures.layers.fits:BinnedLayer"),
        "bar": RegistryEntry("regpress.figures.layers.bars:BarLayer"),
        "histogram": RegistryEntry("regpress.figures.layers.bars:HistogramLayer"),
        "density": RegistryEntry("regpress.figures.layers.distributions:DensityLayer"),
        "box": RegistryEntry("regpress.figures.layers.distributions:BoxLayer"),
        "violin": RegistryEntry("regpress.figures.layers.distributions:ViolinLayer"),
        "function": RegistryEntry("regpress.figures.layers.function:FunctionLayer"),
        "abline": RegistryEntry("regpress.figures.layers.rules:AblineLayer"),
        "hline": RegistryEntry("regpress.figures.layers.rules:HlineLayer"),
        "vline": RegistryEntry("regpress.figures.layers.rules:VlineLayer"),
    },
)
# ggplot2's names for the same things.
_GGPLOT_NAMES = {
    "col": "bar",
    "boxplot": "box",
    "label": "text",
    "linerange": "errorbar",
    "pointrange": "errorbar",
    "raster": "tile",
    "heatmap": "tile",
    "scatter": "point",
    "path": "line",
}


def _read_layer(raw: Any, params: Params) -> Any:
    tree = {"geom": raw} if isinstance(raw, str) else raw
    if not isinstance(tree, dict) or tree.get("geom") is None:
        raise Fault(
            "no_geom",
            "a layer needs a `geom`, as in {{geom: point}}; choose from {geoms}",
            geoms=listed(LAYERS, len(LAYERS), "or"),
            at=raw,
        )
    name = tree["geom"]
    if not isinstance(name, str) or name not in LAYERS:
        likely_name = _GGPLOT_NAMES.get(plain := str(name).removeprefix("geom_"), plain)
        raise Fault(
            "unknown_geom",
            "unknown geom {name:quoted}; {cure}",
            name=name,
            cure=suggest(likely_name, LAYERS),
            at=name,
        )
    return validate(LAYERS[name].load(), merged(tree), params, name)


class _AnyLayer:
    """Validates a layer by its `geom`. Only the layers that a spec names are imported and built."""

    def __get_pydantic_core_schema__(self, *_: Any) -> core_schema.CoreSchema:
        return core_schema.with_info_plain_validator_function(lambda raw, info: _read_layer(raw, info.context or {}))

    def __get_pydantic_json_schema__(self, _: Any, handler: Any) -> dict[str, Any]:
        cases = []
        for name in LAYERS:
            layer = LAYERS[name].load()
            layer.model_rebuild()
            # As an item of a list it is defined once and referred to, rather than written out under each kind.
            reference = handler(core_schema.list_schema(layer.__pydantic_core_schema__))["items"]
            cases.append({"if": {"properties": {"geom": {"const": name}}}, "then": reference})
        geom = {"enum": list(LAYERS), "description": "What to draw."}
        long_form = {"type": "object", "properties": {"geom": geom}, "required": ["geom"], "allOf": cases}
        return {"anyOf": [{"enum": list(LAYERS)}, long_form]}


LayerSpecs = Many[Annotated[LayerSpec, _AnyLayer()]]
