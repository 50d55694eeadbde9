import io
import re
import subprocess

import pytest
from PIL import Image

from regpress.formats.look import readable
from support import PANEL, Project, compile_latex, pdf_text, program, squeezed

THEMED_KEY = """
params: {solutions: true}
theme: {font: sans-serif, colors: ['#0b6e6e'], logo: logo.png, footer: 100% Acme & Co}
models: {m: {formula: y ~ x + z}}
tables: {t: {models: m, caption: Main}}
document: {body: body.md, layout: brief, contents: true}
"""
BODY = r"""
## No title above

{{ headline("Sales", 1100, previous=1000, format="$") }}

#### A level skipped

- A list
  1. within a list

| Typed | Table |
|---|---|
| | 1.5 |

A [*styled* link $\bar x$](https://example.org), $\hat\beta$ and a note.[^1] Again.[^1]

[^1]: The note.

\newpage

{% call exercise("Fit", points=2) %}
{{ table("t") }}
{% endcall %}
"""


@pytest.fixture(scope="module")
def themed(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("themed"))
    Image.new("RGB", (90, 30)).save(logo := io.BytesIO(), "PNG")
    project.write("logo.png", logo.getvalue())
    return project.build(PANEL, THEMED_KEY, body=BODY)


def test_the_pdf_meets_pdf_ua_whatever_its_headings_lists_and_links(themed):
    command = [program("verapdf"), "--flavour", "ua1", "--format", "text", "--verbose", themed.out / "spec.pdf"]
    report = subprocess.run(command, capture_output=True, encoding="utf-8").stdout
    assert report.startswith("PASS"), report


def test_the_pdf_tags_headings_and_header_cells(themed):
    command = [program("pdfinfo"), "-struct", themed.out / "spec.pdf"]
    tags = subprocess.run(command, capture_output=True, encoding="utf-8").stdout
    assert re.findall(r"^ *(H\d)", tags, re.MULTILINE) == ["H1", "H2"]
    assert len(re.findall(r"^ *TH\b", tags, re.MULTILINE)) >= 5


def test_every_page_of_a_key_has_its_mark_and_the_themes_footer(themed):
    for text in (pdf_text(themed.out / "spec.pdf"), compile_latex(themed.out / "spec.tex")):
        pages = text.split("\f")[:-1]
        assert len(pages) == 2
        assert all("ANSWERKEY" in page.replace(" ", "") and "100% Acme & Co" in page for page in pages)
        assert all(words in squeezed(text) for words in ("$1,100", "+10.0%", "(2 points)", "Total: 2 points", "Main"))
        assert "Table 1" not in text and text.count("The note.") == 1


def test_the_theme_reaches_every_format(themed):
    fonts = subprocess.run([program("pdffonts"), themed.out / "spec.pdf"], capture_output=True, encoding="utf-8").stdout
    assert "Regpress-Theme" in fonts
    assert "--rule: #0b6e6e" in themed.text("spec.html") and 'class="logo"' in themed.text("spec.html")
    assert "{HTML}{0B6E6E}" in themed.text("spec.tex") and (themed.out / "images/logo.png").exists()


def test_a_pale_colour_is_darkened_for_text():
    assert readable("#1b4b7a") == "#1b4b7a"
    # By WCAG 2's formula, #767676 is the lightest grey with a contrast of 4.5 on white.
    assert "#606060" < readable("#ffffff") <= "#767676"


def test_tables_are_fitted_to_the_font_in_use(project):
    project.write("look/extra.css", 'body { font: 13pt "Regpress Code"; }')
    project.build(
        PANEL,
        """
        theme: {font: No Such Face}
        models: {m: {formula: I(y * 100) ~ x + z}}
        tables: {t: {models: [m, m, m, m, m, m, m], landscape: false}}
        document: {formats: pdf, templates: look}
        """,
    )
    command = [program("pdftotext"), "-bbox", project.out / "spec.pdf", "-"]
    boxes = subprocess.run(command, capture_output=True, encoding="utf-8").stdout
    assert "(7)" in boxes and max(map(float, re.findall(r'xMax="(.+?)"', boxes))) <= 7.5 * 72 + 1
    assert "'No Such Face' is not installed" in project.warnings
