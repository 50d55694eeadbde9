"""Whole tables and a whole document, compared with reviewed copies.

After a change of layout, run `make references`, read the diff, and look at the pages that changed.
"""

import re
import shutil
import zipfile

import pytest
from lxml import etree

import regpress
from support import REFERENCE

PAGES = REFERENCE / "pages"
EXPECTED = PAGES / "expected"
FILES = [
    "tables/terms.tex",
    "tables/terms.html",
    "tables/terms.txt",
    "tables/terms.docx",
    "tables/outcomes.tex",
    "tables/outcomes.txt",
    "tables/panels.html",
    "tables/panels.txt",
    "tables/summary.html",
    "tables/balance.tex",
    "tables/crosstab.txt",
    "tables/correlation.txt",
    "tables/data.tex",
    "document.tex",
    "document.html",
    "document.docx",
]
# Style sheets are long and much alike, so one copy is kept.
WITH_STYLE_SHEET = "terms.html"
WORD_PARTS = ["word/document.xml", "word/footnotes.xml"]
ON_ONE_LINE = ["{*}r", "{*}pPr", "{*}tcPr", "{*}trPr", "{*}tblGrid"]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The folder of each of the two specs' output."""
    folder = tmp_path_factory.mktemp("pages")
    for name in ("tables", "document"):
        regpress.build(PAGES / f"{name}.yaml", folder / name)
    return folder


@pytest.fixture(scope="module")
def is_updating(request):
    """Whether the copies are to be rewritten. If so, the old ones are removed first."""
    if not request.config.getoption("--update-references"):
        return False
    shutil.rmtree(EXPECTED, ignore_errors=True)
    EXPECTED.mkdir()
    return True


def indented(xml):
    """Word's XML with a line for each element, except within a run of text or a list of properties."""
    root = etree.fromstring(xml)
    etree.indent(root, " ")
    for element in root.iter(*ON_ONE_LINE):
        for parent in element.iter():
            for child in parent:
                parent.text = child.tail = None
    return etree.tostring(root, encoding="unicode") + "\n"


def comparable_text(path):
    if path.suffix == ".docx":
        with zipfile.ZipFile(path) as archive:
            parts = "".join(indented(archive.read(part)) for part in WORD_PARTS if part in archive.namelist())
        return f"<parts>\n{parts}</parts>\n"
    text = path.read_text("utf-8")
    return text if path.name == WITH_STYLE_SHEET else re.sub(r"<style.*?</style>", "<style></style>", text, flags=re.S)


@pytest.mark.parametrize("file", FILES)
def test_a_page_equals_its_reviewed_copy(built, is_updating, file):
    path = built / ("tables" if file.startswith("tables/") else "document") / file
    copy = EXPECTED / path.name.replace(".docx", ".docx.xml")
    text = comparable_text(path)
    if is_updating:
        copy.write_text(text, "utf-8")
    assert text == copy.read_text("utf-8"), "if the change is meant, run `make references` and review the diff"
