"""A plot's layers as ggplot2's geoms."""

from dataclasses import replace

import numpy as np

from regpress.figures.aesthetics import NAMES
from regpress.figures.geoms.bars import Bars, Bins, Boxes
from regpress.figures.geoms.lines import Areas, Band, Lines
from regpress.figures.geoms.points import Marks, Points, Segments, Whiskers
from regpress.figures.geoms.regions import Rectangles, TileLabels, Tiles, Violins
from regpress.figures.geoms.rules import Guides, Sloped
from regpress.figures.geoms.text import TextLabels
from regpress.figures.layer import Layer
from regpress.figures.layers.base import LayerSpec
from regpress.figures.layers.function import AxisExpression
from regpress.figures.layers.points import TextLayer
from regpress.figures.stats.adjusted_bins import AdjustedBinMeans
from regpress.figures.stats.bins import BinCounts, BinMeans
from regpress.figures.stats.distribution import KernelDensity, ViolinDensity
from regpress.figures.stats.function import FunctionCurve
from regpress.figures.stats.smooth import Smoother
from regpress.r_export import r_code as r
from regpress.r_export.figures.geometry import Geometry, rounded
from regpress.r_export.figures.mapping import Mapper
from regpress.r_export.figures.sources import FigureSource
from regpress.r_export.unrepeatable import Unrepeatable
from regpress.text.markup import plain


class LayerTranslator(Mapper):
    """Translates the layers of one plot."""

    def geometries(self, layer: Layer, source: FigureSource, spec: LayerSpec | None = None) -> list[Geometry]:
        source = self.with_facet(layer, source)
        if not any(series.layer is layer for series in self.built.series):
            return []
        if isinstance(layer.stat, AdjustedBinMeans):
            raise Unrepeatable("ggplot2 has no counterpart of the `controls` of a binned layer")
        if isinstance(layer.stat, FunctionCurve):
            return self._function(layer, layer.stat, source)
        words = {"label": self._words(layer, spec, source)} if isinstance(spec, TextLayer) else {}
        base = self.styled(layer, self.mapped(layer, source, words))
        if isinstance(layer.stat, BinMeans):
            return [self._binned(layer, layer.stat, base)]
        if isinstance(layer.geom, Lines):
            return self._lines(layer, layer.geom, base)
        if isinstance(layer.geom, Guides | Sloped):
            return [self._rule(layer, base, source)]
        return [self._other(layer, base)]

    @staticmethod
    def _words(layer: Layer, spec: TextLayer, source: FigureSource) -> str:
        assert isinstance(layer.geom, TextLabels)
        is_fixed = layer.mapping["x"].is_constant and layer.mapping["y"].is_constant
        if is_fixed and not spec.makes_text and spec.label not in source.to_r.frame.columns:
            return r.strings(map(plain, layer.geom.words))
        code = source.expression(spec.label, as_labels=True)
        value = source.to_r.value_of(source.tree(spec.label))
        is_fraction = value is not None and value.kind == "number" and (value.values % 1 > 0).any()
        return f"format({code}, digits = 3, trim = TRUE)" if is_fraction else code

    def _other(self, layer: Layer, base: Geometry) -> Geometry:
        geom = layer.geom
        lying = ['orientation = "y"'] if layer.is_horizontal else []
        if isinstance(geom, Points | Marks):
            return base.as_("geom_point", *(["alpha = 0.4"] if layer.rows > 200 else []))
        if stack := next(series.stack for series in self.built.series if series.layer is layer):
            if layer.rows != stack.rows and "y" in stack.mapping:
                raise Unrepeatable("ggplot2 places labels in a stack only if every segment has one")
            middle = "position = position_stack(vjust = 0.5, reverse = TRUE)"
            group = base.aesthetics.get("group") or base.aesthetics["colour"]
            return base.without("colour").as_("geom_text", middle, "size = 3", group=group)
        if isinstance(geom, TileLabels):
            return base.as_("geom_text", "size = 3")
        if isinstance(geom, Tiles):
            return base.as_("geom_tile")
        if isinstance(geom, Rectangles):
            if not geom.widens_axes:
                self.chunk.caution("ggplot2 widens an axis to show every rectangle, and regpress does not.")
            # Inside I(), 0 and 1 are the panel's edges on any scale.
            edges = {"xmin": "I(0)", "xmax": "I(1)", "ymin": "I(0)", "ymax": "I(1)"}
            open_edges = {name: edge for name, edge in edges.items() if name not in base.aesthetics}
            return base.as_("geom_rect", "alpha = 0.2", **open_edges)
        if isinstance(geom, Violins):
            assert isinstance(layer.stat, ViolinDensity)
            return base.as_("geom_violin", *lying, f"bw = {rounded(width)}" if (width := layer.stat.bandwidth) else "")
        if isinstance(geom, TextLabels):
            return base.as_("geom_text", "vjust = -0.6", "size = 3", "show.legend = FALSE")
        if isinstance(geom, Whiskers):
            return base.as_("geom_pointrange" if geom.has_marks else "geom_linerange", *lying)
        if isinstance(geom, Segments):
            return base.as_("geom_segment")
        if isinstance(geom, Band):
            return base.as_("geom_ribbon", "alpha = 0.2")
        if isinstance(geom, Boxes):
            is_in_violin = any(isinstance(other.geom, Violins) for other in self.layers)
            return base.as_("geom_boxplot", *lying, "width = 0.15" if is_in_violin else "")
        if isinstance(geom, Bins):
            return self._histogram(layer, geom, base)
        piled = ["position = position_stack(reverse = TRUE)"] if layer.position == "stack" else []
        if isinstance(geom, Areas):
            return base.as_("geom_area", *piled)
        if isinstance(geom, Bars):
            return base.as_("geom_col" if {"x", "y"} <= set(layer.mapping) else "geom_bar", *lying, *piled)
        raise Unrepeatable("ggplot2 has no counterpart of one of its layers")

    def _histogram(self, layer: Layer, geom: Bins, base: Geometry) -> Geometry:
        assert isinstance(layer.stat, BinCounts)
        bars = next(series.columns for series in self.built.series if series.layer is layer)
        scale = self.built.x
        if self.built.plot.facets.free_scales or scale.kind == "dates":
            self.chunk.caution("ggplot2 chooses its own edges for a histogram of dates or with free scales.")
            bins = f"bins = {len(bars['x'])}"
        else:
            low, high = map(rounded, scale.to_linear(np.array([bars["xmin"][0], bars["xmax"][-1]])))
            bins = f"breaks = {'10^' if scale.is_log else ''}seq({low}, {high}, length.out = {len(bars['x']) + 1})"
        look = ['position = "identity"', "alpha = 0.5"] if geom.overlap else ['colour = "white"']
        if "fill" not in base.aesthetics and not layer.color:
            look.append('fill = "grey70"')
        heights = {"y": "after_stat(density)"} if layer.stat.is_density else {}
        return base.as_("geom_histogram", bins, *look, **heights)

    @staticmethod
    def _lines(layer: Layer, geom: Lines, base: Geometry) -> list[Geometry]:
        stat = layer.stat
        if isinstance(stat, Smoother):
            span = f"span = {rounded(stat.span)}" if stat.method == "loess" and stat.span != Smoother.span else ""
            band = "" if stat.band else "se = FALSE"
            return [base.as_("geom_smooth", f'method = "{stat.method}"', "formula = y ~ x", band, span)]
        if isinstance(stat, KernelDensity):
            return [base.as_("geom_density", f"bw = {rounded(stat.bandwidth)}" if stat.bandwidth else "")]
        line = base.without("ymin", "ymax").as_("geom_step" if geom.is_stepped else "geom_line")
        if "ymin" not in base.aesthetics:
            return [line]
        fill = {"fill": base.aesthetics["colour"]} if "colour" in base.aesthetics else {}
        band_only = replace(base.without("linetype"), settings=())
        return [band_only.as_("geom_ribbon", "alpha = 0.2", "colour = NA", **fill), line]

    def _rule(self, layer: Layer, base: Geometry, source: FigureSource) -> Geometry:
        is_plain = not (layer.mapping.keys() & {"color", *NAMES} or self.facets_of(layer))
        is_fixed = is_plain and not any(
            source.reads_columns(variable.source) for variable in layer.mapping.values() if variable.source
        )
        values = {name: self.position(name, variable, source) for name, variable in layer.mapping.items() if is_fixed}
        is_on_logs = self.built.x.is_log or self.built.y.is_log
        if isinstance(layer.geom, Sloped) and (is_on_logs or not len(self.built.places("y"))):
            # geom_abline() would draw in the units of the axes, and would give the vertical one no range.
            if not is_fixed or layer.rows > 1:
                raise Unrepeatable("ggplot2 draws sloped lines only over other layers, and on plain scales")
            line = rf"fun = \(x) ({values['intercept']}) + ({values['slope']}) * x"
            ends = np.array(self.built.x.limits, dtype=float)
            reach = "" if np.isnan(ends).any() else f"xlim = {self.on_axis(self.built.x, ends)}"
            return replace(base.without("intercept", "slope"), data="").as_("geom_function", line, reach)
        function = "geom_abline"
        renamed = dict(base.aesthetics)
        if isinstance(layer.geom, Guides):
            side = layer.geom.side
            function = "geom_vline" if side == "x" else "geom_hline"
            renamed = {f"{side}intercept" if name == side else name: code for name, code in renamed.items()}
            values = {f"{side}intercept": code for code in values.values()}
        if is_fixed and not layer.label:
            return Geometry(
                function, "", settings=(*(f"{name} = {code}" for name, code in values.items()), *base.settings)
            )
        return Geometry(function, base.data, renamed, base.settings)

    def _binned(self, layer: Layer, stat: BinMeans, base: Geometry) -> Geometry:
        if self.built.x.is_log or self.built.y.is_log:
            self.chunk.caution("The script takes the means in bins before it takes logs, and regpress after.")
        self.chunk.uses("dplyr")
        keys = [name for name in ("colour", "group", "alpha", "size") if name in base.aesthetics]
        columns = [f".{name} = {base.aesthetics[name]}" for name in ("x", "y", *keys)]
        weights = base.aesthetics.get("weight")
        columns += [f".w = {weights}"] if weights else []
        means = [f".{side} = weighted.mean(.{side}, .w)" if weights else f".{side} = mean(.{side})" for side in "xy"]
        groups = [f".{name}" for name in keys] + self.facets_of(layer)
        values = "as.numeric(.x)" if self.built.x.kind == "dates" else ".x"
        if stat.width:
            bins = f"floor({values} / {rounded(stat.width)} + 1e-7)"
        else:
            edges = f"unique(quantile({values}, 0:{stat.bins} / {stat.bins}))"
            bins = f"if (n_distinct(.x) <= {stat.bins}) {values} else\n  cut({values}, {edges}, FALSE, TRUE)"
        verbs = [
            r.call("mutate", *columns),
            r.call("filter", "!is.na(.x)", "!is.na(.y)", ".w > 0" if weights else ""),
            r.call("mutate", f".bin = {bins}", f".by = {r.vector(groups)}" if groups else ""),
            r.call("summarize", *means, f".by = {r.vector([*groups, '.bin'])}"),
        ]
        aesthetics = {**base.without("weight").aesthetics, **{name: f".{name}" for name in ("x", "y", *keys)}}
        return Geometry("geom_point", r.chain(base.data, verbs), aesthetics, base.settings)

    @staticmethod
    def _formula(formula: object, source: FigureSource, along: str, *, is_grouped: bool) -> str:
        """Return a function layer's expression as R code, with `along` for x and its summaries taken from the data."""
        assert isinstance(formula, AxisExpression)
        figure_x = formula.rows.defaults.get("x")
        inner = {"x": source.expression(figure_x)} if figure_x and formula.rows.reads_rows(figure_x) else {}
        of_data = {call.text: source.translator(call, inner)(call) for call in formula.summaries()}
        of_data |= {source.tree(name).text: f"{r.name(name)}[1]" for name in formula.bare_columns()}
        if not is_grouped:
            of_data = {text: r.call("with", source.code, code) for text, code in of_data.items()}
        tree = formula.rows.tree(formula.source)
        axis = {source.tree(name).text: along for name in formula.names_of_axis} | {"x": along}
        return source.translator(tree, axis | of_data)(tree)

    def _function(self, layer: Layer, stat: FunctionCurve, source: FigureSource) -> list[Geometry]:
        if left_out := [name for name in NAMES if name in layer.mapping]:
            self.chunk.caution(f"The script leaves out the column that gives a function its {left_out[0]}.")
        x = np.concatenate([series.columns["x"] for series in self.built.series if series.layer is layer])
        ends = np.array([x.min(), x.max()])
        groupings = self.groupings(layer, source)
        is_grouped = bool(groupings or self.facets_of(layer)) or self.built.x.kind == "dates"
        along = ".x" if is_grouped else "x"
        curve = self._formula(stat.function, source, along, is_grouped=is_grouped)
        shade = stat.shade and self._formula(stat.shade, source, along, is_grouped=is_grouped)
        if not is_grouped:
            reach = f"xlim = {self.on_axis(self.built.x, ends)}"
            line = self.styled(layer, Geometry("", "")).as_("geom_function", rf"fun = \(x) {curve}", reach, "n = 401")
            area = (rf"fun = \(x) ifelse({shade}, {curve}, 0)", reach, "n = 2001", 'geom = "area"', "alpha = 0.35")
            return [Geometry("stat_function", "", settings=area), line] if shade else [line]
        start, end = (self.on_axis(self.built.x, place[None]) for place in ends)
        columns = [f".x = seq({start}, {end}, length.out = 401)", f".y = {curve}"]
        columns += [f".shaded = ifelse({shade}, .y, 0)"] if shade else []
        data = self.reframed(layer, source, columns, groupings)
        base = Geometry("", data, {"x": ".x", "y": ".y"} | {name: name for name in groupings})
        line = self.styled(layer, base).as_("geom_line")
        return [base.as_("geom_area", "alpha = 0.35", 'position = "identity"', y=".shaded"), line] if shade else [line]
