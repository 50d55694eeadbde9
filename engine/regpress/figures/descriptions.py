"""Default captions and text alternatives, in the reader's language."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from regpress.expressions.notations import MONTHS_IN
from regpress.expressions.vector import Floats, moment
from regpress.figures.diagrams import Diagram
from regpress.figures.layer import Layer
from regpress.figures.outliers import outlier_note
from regpress.figures.plot import Arrangement, Plot
from regpress.figures.scales import Scale, fewest_decimals, written
from regpress.figures.variables import SIDES, Category, Side
from regpress.text.catalogue import phrase
from regpress.text.inline import Text, joined
from regpress.text.number_formats import NumberFormat, write_date, write_number

if TYPE_CHECKING:
    from regpress.figures.building import BuiltPlot

_MAX_LISTED = 8


def join_as_list(texts: Iterable[Text]) -> Text:
    items = list(dict.fromkeys(filter(None, texts)))
    if len(items) > _MAX_LISTED:
        return phrase("figures.list_and_more", items=joined(", ", items[:_MAX_LISTED]), count=len(items) - _MAX_LISTED)
    if len(items) < 2:
        return joined("", items)
    return phrase("figures.list", items=joined(", ", items[:-1]), last=items[-1])


def by_groups(description: Text, titles: Sequence[Text]) -> Text:
    groups = join_as_list(titles)
    return phrase("figures.by", figure=description, groups=groups) if groups else description


def layer_names(layers: Sequence[Layer]) -> Text:
    return join_as_list(layer.label or layer.description for layer in layers)


def level_words(levels: Iterable[float]) -> Text:
    """Return confidence levels as text, such as "95%" or "90% or 95%"."""
    words = [Text.literal(written(np.array([level]), NumberFormat("percent"))[0]) for level in dict.fromkeys(levels)]
    if len(words) == 1:
        return words[0]
    return phrase("figures.either", items=joined(", ", words[:-1]), last=words[-1])


def interval_words(kind: str, *levels: float) -> Text:
    """Return words such as "95% confidence interval". `kind` is "confidence" or "prediction"."""
    return phrase(f"figures.{kind}_interval", level=level_words(levels))


def _value_words(value: float, scale: Scale, spread: float) -> str:
    """Return a position on an axis as text, rounded to about three digits of the range `spread`."""
    if scale.kind == "categories":
        return str(scale.categories[int(np.clip(round(value), 0, len(scale.categories) - 1))])
    if scale.notation:
        # A series that made room for others may stand just before the start of its period.
        half_a_period = MONTHS_IN.get(scale.notation.unit, 0) * 14
        return str(scale.period_label(value + half_a_period))
    if scale.kind == "dates":
        return write_date(moment(value))
    decimals = int(np.clip(2 - np.floor(np.log10(spread or abs(value) or 1)), 0, 12))
    rounded = np.array([round(value, decimals)])
    if scale.axis.format:
        return written(rounded, scale.axis.format)[0]
    return write_number(value, fewest_decimals(rounded), grouped=abs(value) >= 10_000)


def _values_on(built: "BuiltPlot", side: Side) -> Floats:
    """Return the positions on an axis of the first layer that has any, since later layers only add to it."""
    for layer in (layer for layer in built.plot.layers if layer.role != "guide"):
        pieces = [series.columns[side] for series in built.series if series.layer is layer and side in series.columns]
        values = np.concatenate([np.empty(0), *pieces])
        if np.isfinite(values).any():
            return values[np.isfinite(values)]
    return built.places(side)


def _row_words(row: Category) -> Text:
    """Return a row's words after its heading. A heading has none of its own."""
    return Text() if row.is_heading else joined(": ", filter(None, (row.heading, row.words)))


def _axis_sentences(built: "BuiltPlot", side: Side) -> Iterator[Text]:
    scale = built.scale(side)
    values = _values_on(built, side)
    title = scale.title or phrase(f"figures.untitled_{side}")
    spread = float(np.ptp(values)) if len(values) else 0.0
    if scale.kind == "categories":
        rows = {row.label: row for row in scale.axis.categories}
        if names := join_as_list(_row_words(rows[label]) if label in rows else label for label in scale.categories):
            yield phrase("figures.alt_categories", title=title, categories=names)
    elif len(values):
        low, high = (_value_words(end, scale, spread) for end in (values.min(), values.max()))
        key = "figures.alt_log_range" if scale.is_log else "figures.alt_range"
        yield phrase(key, title=title, low=low, high=high)
    guides = [series.columns.get(side, ()) for series in built.series if series.layer.role == "guide"]
    places = [Text.literal(_value_words(place, scale, spread)) for positions in guides for place in positions]
    if places:
        yield phrase(f"figures.alt_guides_{side}", places=join_as_list(places))


def _peak_sentence(built: "BuiltPlot") -> Text:
    """Return a sentence that says where the first layer with heights peaks.

    That is often the first thing that a sighted reader notices.
    """
    drawn = [series for series in built.series if series.layer.role != "guide" and {"x", "y"} <= set(series.columns)]
    if not drawn or built.y.kind == "categories":
        return Text()
    first_layer = [series.columns for series in drawn if series.layer is drawn[0].layer]
    x, y = (np.concatenate([columns[side] for columns in first_layer]) for side in SIDES)
    if not np.isfinite(y).any() or np.nanmin(y) == np.nanmax(y):
        return Text()
    return phrase("figures.alt_peak", place=_value_words(x[np.nanargmax(y)], built.x, float(np.ptp(x))))


def _labelled_layer_sentences(built: "BuiltPlot") -> Iterator[Text]:
    """Yield a sentence for the range of each labelled layer after the first, such as a forecast."""
    _, *added = [layer for layer in built.plot.layers if layer.role != "guide"]
    for layer in (layer for layer in added if layer.label and built.y.kind != "categories"):
        pieces = [series.columns.get("y", np.empty(0)) for series in built.series if series.layer is layer]
        heights = np.concatenate([np.empty(0), *pieces])
        if np.isfinite(heights).any() and (spread := float(np.nanmax(heights) - np.nanmin(heights))):
            low, high = (_value_words(end, built.y, spread) for end in (np.nanmin(heights), np.nanmax(heights)))
            yield phrase("figures.alt_range", title=layer.label, low=low, high=high)


def _sentences(built: "BuiltPlot") -> Iterator[Text]:
    if not any(layer.mapping for layer in built.plot.layers):
        return
    if drawn := layer_names([layer for layer in built.plot.layers if layer.place or layer.label]):
        yield phrase("figures.alt_layers", layers=drawn)
    for side in SIDES:
        yield from _axis_sentences(built, side)
    yield _peak_sentence(built)
    yield from _labelled_layer_sentences(built)
    if len(built.groups) > 1:
        yield phrase("figures.alt_series", series=join_as_list(built.groups))
    if len(built.panels) > 1:
        yield phrase("figures.alt_panels", panels=join_as_list([*built.panels, *built.row_headings]))
    yield outlier_note(built)


def _diagram_sentences(figure: Plot | Arrangement | Diagram) -> Iterator[Text]:
    if isinstance(figure, Diagram):
        yield from figure.sentences()
    for part in figure.parts if isinstance(figure, Arrangement) else ():
        yield from _diagram_sentences(part)


def text_alternative(figure: Plot | Arrangement | Diagram, plots: Sequence["BuiltPlot"]) -> Text:
    """Return the figure's alt text.

    It says what the figure shows and then what its axes hold, so that figures of different data can be told apart.
    """
    opening = [figure.title, figure.subtitle, figure.description, *_diagram_sentences(figure)]
    sentences = [*opening, *(sentence for built in plots for sentence in _sentences(built)), figure.notes]
    finished = (Text(sentence.capitalised().source.rstrip(".")) for sentence in sentences if sentence)
    return joined(" ", (sentence + "." for sentence in finished))
