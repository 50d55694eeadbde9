"""What makes printing quick must not show in the PDF: figures, long tables, and styles that several reports share."""

import os
import re
import subprocess
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

from regpress.formats.pdf import PdfRenderer
from regpress.notices.faults import Fault
from support import PANEL, pdf_text, program, squeezed

FIGURE = """
figures:
  f: {kind: scatter, x: x, y: y, smooth: lm, width: 5, height: 3, x_label: LABEL}
document: {formats: [pdf, html]}
"""
LONG_TABLE = """
data:
  d:
    simulate: {name: 'paste("Row <&>", 1:260)', value: (1:260 - 120) / 4}
tables: {t: {kind: data}}
document: {formats: pdf}
"""


def run(name, *arguments):
    return subprocess.run([program(name), *map(str, arguments)], capture_output=True, encoding="utf-8").stdout


def ink(path, folder):
    """Return how dark the first page is, within the smallest box that holds all of its marks."""
    run("pdftoppm", "-r", 100, "-gray", "-singlefile", path, folder / "page")
    darkness = Image.eval(Image.open(folder / "page.pgm"), lambda grey: 255 - grey)
    return darkness.crop(darkness.getbbox())


def test_a_printed_figure_looks_like_its_own_file(project):
    project.write("own/extra.css", "figcaption { display: none } @page { @bottom-center { content: none } }")
    project.build(PANEL, FIGURE.replace("LABEL", "Profit").replace("html]", "html], templates: own"))
    printed = ink(project.out / "spec.pdf", project.folder)
    standalone = ink(project.out / "plots" / "f.pdf", project.folder)
    assert printed.size == pytest.approx(standalone.size, abs=2)
    coarse = [np.asarray(image.resize((40, 24), Image.Resampling.BOX), float) for image in (printed, standalone)]
    assert np.corrcoef(coarse[0].ravel(), coarse[1].ravel())[0, 1] > 0.98


def test_a_printed_figures_words_can_be_searched_and_its_points_are_not_pixels(project):
    project.build(PANEL, FIGURE.replace("LABEL", "Profit − λ"))
    assert "Profit - λ" in squeezed(pdf_text(project.out / "spec.pdf"))
    assert len(run("pdfimages", "-list", project.out / "spec.pdf").splitlines()) == 2


@pytest.mark.parametrize(("formats", "files"), [("pdf", ["f.png"]), ("tex", ["f.pdf", "f.png"])])
def test_a_figures_pdf_is_published_unasked_only_for_the_tex(project, formats, files):
    project.build(PANEL, FIGURE.replace("LABEL", "x, formats: png").replace("pdf, html", formats))
    assert sorted(path.name for path in (project.out / "plots").iterdir()) == files


@pytest.mark.parametrize(
    ("label", "theme"),
    [
        ("Profit − λ, $\\hat\\beta$", ""),
        ("Profits before tax " * 6, ""),
        ("𝛽 and $\\mathbb{R}$", ""),
        ("Profit", "theme: {font: Latin Modern Roman}"),
    ],
    ids=["plain", "ligature in a wrapped label", "beyond the basic plane", "PostScript outlines"],
)
def test_a_pdf_with_a_figure_meets_pdf_ua_and_has_no_type_3_font(project, label, theme):
    project.build(PANEL, theme, FIGURE.replace("LABEL", f"'{label}'"))
    report = run("verapdf", "--flavour", "ua1", "--format", "text", "--verbose", project.out / "spec.pdf")
    assert report.startswith("PASS"), report
    assert "Type 3" not in run("pdffonts", project.out / "spec.pdf")


def test_a_very_long_table_has_every_row_with_its_decimal_marks_in_line(project):
    project.build(LONG_TABLE)
    rows = re.findall(r"Row <&> (\d+) (\S+)", squeezed(pdf_text(project.out / "spec.pdf")))
    assert [(int(row), float(value)) for row, value in rows] == [(row, (row - 120) / 4) for row in range(1, 261)]
    right_edges = re.findall(
        r'xMax="(\S+)"[^>]*>−?\d+\.\d\d<', run("pdftotext", "-bbox", project.out / "spec.pdf", "-")
    )
    assert len(right_edges) == 260
    assert np.ptp(np.array(right_edges, float)) < 0.1


def test_reports_are_the_same_bytes_however_many_processes_print_them_and_leave_no_files(project):
    spec = PANEL + "params: {n: 1}\nfor_each: {n: [1, 2, 3, 4, 5]}" + FIGURE.replace("LABEL", "'Run {{ params.n }}'")
    project.write("spec.yaml", spec)
    scratch = project.folder / "scratch"
    scratch.mkdir()
    for jobs in (1, 2):
        done = project.command("build", "spec.yaml", "-o", jobs, "-j", jobs, env=os.environ | {"TMPDIR": str(scratch)})
        assert done.returncode == 0, done.stderr
    assert project.snapshot(project.folder / "1") == project.snapshot(project.folder / "2")
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize(
    "page",
    [
        "<style>p { display: none !important }</style><p style='display: block !important'>Shown</p>",
        "<style>#it { display: block }</style><style>p { display: none }</style><p id=it>Shown</p>",
        "<style>#it { display: block }</style><link rel=stylesheet href='data:text/css,p{display:none}'><p id=it>Shown",
        "<style media=screen>p { display: none }</style><p>Shown</p>",
    ],
)
def test_a_pages_own_styles_rank_as_in_a_browser(project, page):
    with closing(PdfRenderer()) as renderer:
        path = project.write("page.pdf", renderer.render(f"<html lang=en><title>Page</title>{page}").data)
    assert squeezed(pdf_text(path)) == "Shown"


def test_every_page_meets_a_fault_in_the_styles_that_they_share():
    page = "<html lang=en><title>Page</title><style>@import 'file:///styles.css';</style><p>Text"
    with closing(PdfRenderer()) as renderer:
        for _ in range(2):
            with pytest.raises(Fault, match="may use only what the page holds"):
                renderer.render(page)


def test_a_users_template_cannot_reach_python_after_a_build_without_one(project):
    project.build(LONG_TABLE.replace("260", "3").replace("pdf", "html"))
    project.write("own/extra.css", "{{ look.__class__.__mro__ }}")
    spec = LONG_TABLE.replace("260", "3").replace("pdf", "html, templates: own")
    assert "a template can read results but not run Python" in project.refuse(spec)
