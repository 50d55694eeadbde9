import io
import re
import subprocess
import zlib
from typing import get_args

import pytest
from PIL import Image, ImageOps

import regpress
from regpress.formats import cropped_tables
from regpress.formats.registry import TABLE_FORMATS
from regpress.formats.tables import table_file
from regpress.formats.templates import Templates
from regpress.notices import limits
from regpress.notices.faults import Fault
from regpress.tables.base import TableFormat
from regpress.tables.table import Cell, Table, heading, line
from regpress.text.inline import Text
from support import PANEL, pdf_text, program, squeezed


def grid(rows, columns):
    cells = [Cell(number=f"{1000 + index}.5", align="decimal") for index in range(columns)]
    head = (Cell(), *[heading("Mean")] * columns)
    return Table((head,), tuple(line(f"Row {index}", cells) for index in range(rows)), caption=Text("Caption"))


def written(table, extension):
    return table_file(table, "t", extension, Templates(), pytest.fail)


def test_a_spec_may_name_each_format():
    assert get_args(TableFormat) == tuple(TABLE_FORMATS)


@pytest.mark.parametrize(("rows", "columns"), [(2, 1), (2, 40), (70, 2)])
def test_a_table_is_alone_on_one_page_with_an_even_margin(tmp_path, rows, columns):
    table = grid(rows, columns)
    (tmp_path / "t.pdf").write_bytes(written(table, "pdf"))
    text = pdf_text(tmp_path / "t.pdf")
    numbers = " ".join(f"{1000 + index}.5" for index in range(columns))
    expected = ["Caption", *["Mean"] * columns, *(f"Row {index} {numbers}" for index in range(rows))]
    assert text.count("\f") == 1 and squeezed(text) == " ".join(expected)

    image = Image.open(io.BytesIO(written(table, "png")))
    assert image.mode == "RGB" and image.info["dpi"] == pytest.approx((300, 300), abs=0.01)
    left, top, right, bottom = ImageOps.invert(image).getbbox()
    # Six points are 25 pixels. Above, there is also the room between a line and its letters.
    assert [left, image.width - right, image.height - bottom] == pytest.approx([25] * 3, abs=2) and 25 <= top < 45


def test_equal_tables_give_equal_bytes():
    first = [written(grid(2, 2), extension) for extension in ("pdf", "png")]
    written(grid(1, 1), "pdf")
    assert [written(grid(2, 2), extension) for extension in ("pdf", "png")] == first


def test_a_page_longer_than_readers_allow_has_a_larger_unit(tmp_path, monkeypatch):
    monkeypatch.setattr(cropped_tables, "_LONGEST_PAGE", 200)
    (tmp_path / "t.pdf").write_bytes(written(grid(21, 1), "pdf"))
    assert squeezed(pdf_text(tmp_path / "t.pdf")).endswith("Row 20 1000.5")
    details = subprocess.check_output([program("pdfinfo"), tmp_path / "t.pdf"], encoding="utf-8")
    assert 100 < float(re.search(r"Page size: +\S+ x (\S+)", details)[1]) <= 200
    # The page's dictionary is among compressed objects.
    objects = re.search(rb"/ObjStm.*?stream\n(.*?)endstream", (tmp_path / "t.pdf").read_bytes(), re.DOTALL)[1]
    assert b"/UserUnit 2" in zlib.decompressobj().decompress(objects)


def test_a_png_that_is_far_too_large_is_refused_before_it_is_laid_out(monkeypatch):
    monkeypatch.setattr(cropped_tables, "_rendered", pytest.fail)
    with pytest.raises(Fault, match="too large for a PNG"):
        written(grid(2000, 2), "png")


def test_the_limit_on_a_png_is_exact_and_does_not_hold_for_a_pdf(monkeypatch):
    height = Image.open(io.BytesIO(written(grid(20, 1), "png"))).height
    monkeypatch.setattr(limits, "PNG_SIDE", height)
    assert written(grid(20, 1), "png")
    with pytest.raises(Fault, match="write it as pdf"):
        written(grid(21, 1), "png")
    assert written(grid(21, 1), "pdf").startswith(b"%PDF")


def test_a_spec_gives_its_theme_language_and_styles(project):
    project.write("mine/extra.css", ".regpress-table figcaption { text-transform: uppercase }")
    project.build(
        PANEL,
        "models: {m: {formula: y ~ x}}",
        "tables: {t: {models: [m], caption: Ertrag, formats: [txt, xlsx, typ, pdf, png]}}",
        "theme: {font: sans-serif, colors: ['#cc0000'], footer: Fusszeile}",
        "document: {formats: html, language: de, templates: mine}",
    )
    path = project.out / "tables" / "t.pdf"
    text = squeezed(pdf_text(path))
    assert text.startswith("ERTRAG") and "Beobachtungen" in text and "Fusszeile" not in text
    assert "Regpress-Theme" in subprocess.check_output([program("pdffonts"), path], encoding="utf-8")
    with Image.open(path.with_suffix(".png")) as image:
        assert (204, 0, 0) in {color for _, color in image.getcolors(100_000)}
    assert 'rgb("#cc0000")' in project.text("tables/t.typ")


def test_python_saves_what_it_cannot_render_as_text(project, tmp_path):
    project.build(PANEL, "models: {m: {formula: y ~ x}}", "tables: {t: {models: [m]}}")
    table = regpress.build(project.spec, project.out).tables["t"]
    assert '#label("tab:t")' in table.render("typ")
    for extension, start in {"docx": b"PK", "xlsx": b"PK", "pdf": b"%PDF", "png": b"\x89PNG"}.items():
        with pytest.raises(Fault, match=rf"use save\('table.{extension}'\)"):
            table.render(extension)
        assert table.save(tmp_path / f"table.{extension}").read_bytes().startswith(start)
