"""Predictions, slopes and forecasts with their intervals."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from regpress.analyses.inputs import Inputs
from regpress.data.frame import Frame
from regpress.expressions.periods import as_periods, in_time_order
from regpress.expressions.vector import Vector
from regpress.figures.base import OfSeries
from regpress.figures.descriptions import by_groups, interval_words
from regpress.figures.geoms.bars import Bars
from regpress.figures.geoms.lines import Areas, Lines
from regpress.figures.geoms.points import Points, Whiskers
from regpress.figures.kinds.curve_labels import DIVIDING, CurveLabels, estimate_title, scale_name
from regpress.figures.kinds.observed import observed
from regpress.figures.layer import Layer
from regpress.figures.layers.lines import is_short
from regpress.figures.layers.rules import fixed_guide
from regpress.figures.looks import GREY, INK
from regpress.figures.plot import Plot
from regpress.figures.rows import ColumnExpression, Rows
from regpress.figures.stats.rows import Heights, InOrder
from regpress.figures.variables import FACETS, Axis, Variable, facet_mapping
from regpress.notices.faults import Fault
from regpress.spec.parts import key
from regpress.text.catalogue import phrase
from regpress.text.inline import Text, joined
from regpress.text.number_formats import NumberFormat


def grouping_name(names: list[str]) -> str:
    """Return the name of the column of labels that stands for these columns. It reads well in a message."""
    return f"the grouping by {' and '.join(names)}"


def _is_discrete(values: Vector) -> bool:
    return values.kind not in ("number", "date") or len(values.used_levels()) <= 2


class Curve(OfSeries):
    """Predictions, slopes or a forecast, with their intervals."""

    x: ColumnExpression | None = key(
        None, "The varied column on the horizontal axis; by default, the one with most values."
    )
    points: bool = key(False, "Show the model's data behind the predictions.")
    stacked: bool = key(False, "Pile up the probabilities of an ordered or multinomial outcome.")
    history: int | None = key(
        None, "How many periods of actual values to show before a forecast; by default all.", ge=1
    )

    def plot(self, inputs: Inputs) -> Plot:
        frame = self.frame(inputs)
        if not frame.provenance.scale:
            raise Fault(
                "curve_needs_analysis",
                "a curve draws an analysis of predictions, slopes or a forecast, and {data} is none; use `kind: line`",
                data=self.data,
                at=self.data,
            )
        self._check_against(frame)
        plain_rows = self.rows_of(frame, inputs)
        words = CurveLabels(plain_rows, frame.provenance)
        roles = self.roles(frame, plain_rows)
        rows = self._with_roles(plain_rows, roles, words)
        if frame.provenance.analysis == "forecast":
            plot = self._forecast(rows, roles, words)
        elif self.stacked:
            plot = self._stack(rows)
        else:
            plot = self._curves(rows, roles, words)
        if plot.layers[-1].is_horizontal:
            rows = replace(rows, defaults={**rows.defaults, "x": "estimate", "y": rows.defaults["x"]})
        if frame.provenance.comparison.endswith("ratio") and not self.given("y_scale"):
            return self.model_copy(update={"y_scale": "log"}).finished(plot, rows)
        return self.finished(plot, rows)

    def _check_against(self, frame: Frame) -> None:
        provenance = frame.provenance
        is_effect = provenance.slopes_of or provenance.comparison
        if self.stacked and ("outcome" not in frame.columns or is_effect or provenance.scale == "link"):
            raise Fault(
                "nothing_to_stack",
                "`stacked` piles up the predicted probabilities of an ordered or multinomial model; remove it here",
            )
        if self.points and (
            is_effect or scale_name(provenance) not in ("", "probability", "quantile") or "outcome" in frame.columns
        ):
            raise Fault("points_off_scale", "the data are not on the scale of these estimates; remove `points`")
        is_forecast = provenance.analysis == "forecast"
        self.check_effect(
            "points", not (self.stacked or is_forecast), "goes with curves that are not stacked or a forecast"
        )
        self.check_effect("color", not self.stacked or self.color == "outcome", "needs curves that are not `stacked`")
        if self.history and not is_forecast:
            raise Fault("history_without_forecast", "`history` goes with an analysis of `kind: forecast`; remove it")

    def roles(self, frame: Frame, rows: Rows) -> dict[str, list[str]]:
        """Return the columns that are mapped to x, to the colours and to the panels."""
        varied = [name for name in frame.provenance.varied if name in frame.columns]
        present = [name for name in dict.fromkeys((*varied, *DIVIDING)) if name in frame.columns]
        levels = {name: len(frame[name].used_levels()) for name in present}
        effects: list[str] = [name for name in ("term", "contrast") if name in present]
        if len(effects) > 1 and levels["term"] == 1:
            effects.remove("term")
        across: list[str]
        if self.x:
            across = [self.x]
        elif varied:
            across = [max(varied, key=levels.__getitem__)]
        else:
            across = effects or ["outcome" if "outcome" in present and not self.stacked else "model"]
        chosen = {"color": self.color, **facet_mapping(self.facet)}
        roles: dict[str, list[str]] = {"x": across, **{role: [source] for role, source in chosen.items() if source}}
        taken = [name for sources in roles.values() for source in sources for name in rows.columns_read(source)]
        others = [name for name in present if levels[name] > 1 and name not in taken]
        if self.stacked:
            roles["color"] = ["outcome"]
            others = [name for name in others if name != "outcome"]
        elif "outcome" in others and len(others) > 1 and "facet" not in roles:
            roles["facet"] = [others.pop(others.index("outcome"))]
        if others:
            # Whatever else varies must have a role, or one line would run through several curves.
            role = "facet" if self.stacked or ("color" in roles and "facet" not in roles) else "color"
            roles[role] = [*roles.get(role, []), *others]
        return roles

    def _with_roles(self, rows: Rows, roles: Mapping[str, list[str]], words: CurveLabels) -> Rows:
        """Return the rows with a column of labels added for each role that needs one."""
        assert rows.frame is not None
        columns = dict(rows.columns)
        defaults = {"y": "estimate"}
        titles = {}
        for role, names in roles.items():
            is_plain = len(names) == 1 and names[0] not in DIVIDING
            if is_plain and (role not in FACETS or names[0] not in columns):
                defaults[role] = names[0]
                continue
            defaults[role] = grouping_name(names)
            columns[defaults[role]] = words.column(rows.frame, names, is_heading=role in FACETS)
            titles[defaults[role]] = joined(", ", filter(None, map(words.title, names)))
        return replace(rows, frame=rows.frame.with_columns(columns), defaults=defaults, label_columns=titles)

    def _description(self, rows: Rows, y: Text) -> Text:
        x = self.axis_words("x", rows.title(rows.defaults["x"]))
        y = self.axis_words("y", y)
        assert rows.frame is not None
        groups = [rows.title(rows.defaults[role]) for role in ("color", *FACETS) if role in rows.defaults]
        named_already = (x, rows.labels.expression(rows.frame.provenance.outcome))
        return by_groups(
            phrase("figures.over", y=y, x=x) if x else y, [title for title in groups if title not in named_already]
        )

    def _curves(self, rows: Rows, roles: Mapping[str, list[str]], words: CurveLabels) -> Plot:
        provenance = words.provenance
        mapping = rows.mapped(x=rows.defaults["x"], y="estimate", ymin="conf_low", ymax="conf_high")
        interval = interval_words(provenance.interval, provenance.confidence)
        title = estimate_title(provenance, rows.labels)
        description = phrase("figures.with_interval", figure=self._description(rows, title), interval=interval)
        is_horizontal = "term" in roles["x"] and len(mapping["x"].values.used_levels()) > 3 and not self.x
        if is_horizontal:
            mapping = rows.mapped(y=rows.defaults["x"], x="estimate", xmin="conf_low", xmax="conf_high")
        no_effect = 1 if provenance.comparison.endswith("ratio") else 0
        is_effect = provenance.slopes_of or provenance.comparison
        layers = [fixed_guide("x" if is_horizontal else "y", no_effect)] if is_effect else []
        if is_horizontal or _is_discrete(mapping["x"].values):
            geom = Whiskers(has_marks=True, is_horizontal=is_horizontal)
            layers.append(Layer(geom, mapping, interval=interval, is_horizontal=is_horizontal, position="dodge"))
        else:
            lines = Lines(has_markers=is_short(mapping["x"]), has_band_edges=True)
            layers.append(Layer(lines, mapping, InOrder(roles["x"][0]), interval=interval))
        is_of_a_column = not set(roles["x"]) & set(DIVIDING)
        self.check_effect("points", is_of_a_column, "needs a column of the data on the horizontal axis")
        if self.points and is_of_a_column:
            layers.append(self._observations(rows, roles, words))
        if is_horizontal:
            return Plot(tuple(layers), description, x=Axis(title))
        return Plot(
            tuple(layers), description, x=Axis(marks_each_value=_is_discrete(mapping["x"].values)), y=Axis(title)
        )

    def _observed_mapping(self, rows: Rows, roles: Mapping[str, list[str]], words: CurveLabels) -> dict[str, Variable]:
        """Return the mapping of the models' data, in the curves' colours and panels where possible."""
        assert rows.frame is not None
        dividing = [name for role in ("color", *FACETS) for name in roles.get(role, [])]
        data = observed(rows.frame, rows.inputs, roles["x"][0], dividing)
        shared = {role: names for role, names in roles.items() if all(name in data.columns for name in names)}
        observed_rows = self._with_roles(replace(rows, frame=data), shared, words)
        return observed_rows.mapped(x=observed_rows.defaults["x"], y="estimate")

    def _observations(self, rows: Rows, roles: Mapping[str, list[str]], words: CurveLabels) -> Layer:
        mapping = self._observed_mapping(rows, roles, words)
        return Layer(Points(opacity=0.55), mapping, color=None if "color" in mapping else GREY)

    def _stack(self, rows: Rows) -> Plot:
        assert rows.frame is not None
        mapping = rows.mapped(x=rows.defaults["x"], y="estimate")
        if _is_discrete(mapping["x"].values):
            layer = Layer(Bars(), mapping, Heights(rows.defaults["x"]), has_categories=True, position="stack")
        else:
            layer = Layer(Areas(), mapping, InOrder(), position="stack")
        title = estimate_title(rows.frame.provenance, rows.labels)
        description = phrase("figures.stacked", figure=self._description(rows, title))
        y = Axis(title, format=NumberFormat("percent"), bounds=(0, 1))
        return Plot((layer,), description, y=y, legend="right", is_shaded=True)

    def _recent(self, actuals: dict[str, Variable]) -> dict[str, Variable]:
        if self.history is None:
            return actuals
        periods = in_time_order(as_periods(actuals["x"].values)).values
        is_recent = periods >= np.unique(periods)[-self.history :][0]
        return {name: variable.take(is_recent) for name, variable in actuals.items()}

    def _forecast(self, rows: Rows, roles: Mapping[str, list[str]], words: CurveLabels) -> Plot:
        provenance = words.provenance
        actuals = self._recent(self._observed_mapping(rows, roles, words))
        future = rows.mapped(x=rows.defaults["x"], y="estimate", ymin="conf_low", ymax="conf_high")
        interval = interval_words(provenance.interval, provenance.confidence)
        # With several rows in a period, one line cannot run through the actual values.
        keys = np.column_stack([actuals[name].values.values for name in ("x", "color", *FACETS) if name in actuals])
        is_one_line = len(np.unique(keys, axis=0)) == len(keys)
        past = Layer(
            Lines() if is_one_line else Points(),
            actuals,
            InOrder() if is_one_line else None,
            label=phrase("figures.actual"),
            color=INK if "color" in future and "color" not in actuals else None,
            palette_index=0,
            linetype="solid",
        )
        is_one_period = len(future["x"].values.used_levels()) == 1
        ahead = Layer(
            Whiskers(has_marks=True) if is_one_period else Lines(has_band_edges=True),
            future,
            InOrder(),
            label=phrase("figures.forecast"),
            interval=interval,
            palette_index=0,
            linetype="dashed",
        )
        title = rows.labels.expression(provenance.outcome)
        x = self.axis_words("x", rows.title(rows.defaults["x"]))
        subject = phrase("figures.forecast_of", y=self.axis_words("y", title), x=x)
        return Plot((past, ahead), phrase("figures.with_interval", figure=subject, interval=interval), y=Axis(title))
