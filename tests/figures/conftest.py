"""Fixtures that build one figure and hand back what it shows, as numbers or as matplotlib's artists."""

import pytest

from regpress.figures import drawing
from regpress.figures.descriptions import text_alternative
from regpress.figures.drawing.legend import legend_of
from regpress.text.markup import plain
from support import PANEL


class Shown:
    """What a figure of one plot shows."""

    def __init__(self, built):
        self.built = built
        self.plot = built.plots()[0]
        self.caption = plain(built.source.description)
        self.alt = plain(text_alternative(built.source, built.plots()))

    def series(self, layer=0):
        """The series of one layer, counting from 0 and passing over the guides that a preset adds."""
        layers = [drawn for drawn in self.plot.plot.layers if drawn.role != "guide" or drawn.place]
        return [series for series in self.plot.series if series.layer is layers[layer]]

    def columns(self, layer=0):
        (series,) = self.series(layer)
        return {name: values.tolist() for name, values in series.columns.items()}

    @property
    def legend(self):
        legend = legend_of(self.plot)
        return [plain(label) for label in legend.groups | legend.others]


def _spec(keys, more, data):
    return data, more, f"figures:\n  f: {{dpi: 72, formats: png, {keys}}}"


@pytest.fixture
def show(project, monkeypatch):
    """Builds the figure with these keys as far as its numbers, which spares the time to draw it."""
    figures = []

    def keep(spec, built, formats, fonts):
        # A grid's parts are built too, and lack the resolution that `_spec` gives.
        if spec.dpi == 72:
            figures.append(built)
        return drawing._Rendering(drawing.Drawing(None, built, 1, True, []), fonts, dict.fromkeys(formats, b""), [])

    monkeypatch.setattr(drawing, "_render", keep)

    def shown(keys, more="", data=PANEL):
        project.build(*_spec(keys, more, data))
        return Shown(figures[-1])

    return shown


@pytest.fixture
def draw(project, monkeypatch):
    """Builds the figure with these keys, and returns matplotlib's figure."""
    figures = []
    usual = drawing.draw

    def keep(*arguments):
        figures.append(usual(*arguments))
        return figures[-1]

    monkeypatch.setattr(drawing, "draw", keep)

    def drawn(keys, more="", data=PANEL):
        project.build(*_spec(keys, more, data))
        return figures[-1].figure

    return drawn


@pytest.fixture
def refuse(project):
    return lambda keys, more="", data=PANEL: project.refuse(*_spec(keys, more, data))
