"""The files for journals and for the web."""

import io
import re
from base64 import b64decode
from xml.etree import ElementTree

from fontTools.ttLib import TTFont
from PIL import Image

from regpress.figures.drawing.files import saved
from support import PANEL, pdf_text


def test_a_tiff_is_rgb_at_its_resolution(draw):
    image = Image.open(io.BytesIO(saved(draw("kind: histogram, x: z, width: 3, height: 2"), "tiff", 100)))
    assert (image.mode, image.size, image.info["dpi"]) == ("RGB", (300, 200), (100, 100))


def test_an_eps_mixes_a_translucent_band_with_white_and_has_no_date(draw):
    figure = draw("kind: line, steps: [filter: firm == 1], x: year, y: y, band: [y - 1, y + 1]", "theme: {colors: red}")
    eps = saved(figure, "eps", 72)
    assert eps.startswith(b"%!PS-Adobe-3.0 EPSF-3.0") and b"CreationDate" not in eps
    assert b"1 0.8 0.8 setrgbcolor" in eps
    assert figure.axes[0].collections[0].get_alpha() == 0.2


def test_an_svg_has_its_text_as_text_and_the_glyphs_for_it(project):
    project.build(PANEL, "figures: {f: {kind: histogram, x: z, x_label: 'Größe < 5 & more', formats: svg}}")
    svg = project.text("plots/f.svg")
    assert "Größe < 5 & more" in ElementTree.fromstring(svg).itertext()
    (font,) = re.findall(r"font/woff;base64,([^)]+)", svg)
    assert set(map(ord, "Größe<&")) <= set(TTFont(io.BytesIO(b64decode(font))).getBestCmap())


def test_a_figure_taller_than_the_page_is_printed_whole(project):
    figure = "figures: {f: {kind: histogram, x: z, height: 16, x_label: Bottom, caption: Shown}}"
    project.build(PANEL, figure, "document: {formats: pdf}")
    (pdf,) = project.out.glob("*.pdf")
    assert any("Bottom" in page and "Shown" in page for page in pdf_text(pdf).split("\f"))


def test_a_figure_whose_fonts_a_document_cannot_hold_is_printed_as_outlines(project, monkeypatch):
    monkeypatch.setattr("regpress.figures.picture._UNFIT_FONT", re.compile(b"PDF"))
    figure = "figures: {f: {kind: histogram, x: z, x_label: Outlined, caption: Shown}}"
    project.build(PANEL, figure, "document: {formats: pdf}")
    (pdf,) = project.out.glob("*.pdf")
    assert "Shown" in pdf_text(pdf) and "Outlined" not in pdf_text(pdf)
    assert {path.name for path in (project.out / "plots").iterdir()} == {"f.pdf", "f.png"}
