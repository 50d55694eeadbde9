"""A Word file as LibreOffice opens and prints it."""

import os
import subprocess
from pathlib import Path

import pytest

import regpress
from support import REFERENCE, pdf_text, program, squeezed


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    """The reference document's printed pages, each as a list of lines."""
    soffice = program("soffice")
    folder = tmp_path_factory.mktemp("libreoffice")
    regpress.build(REFERENCE / "pages" / "document.yaml", folder / "out")
    # With a profile of its own, the command does not hand its work to a LibreOffice that is already open.
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = [soffice, profile, "--headless", "--convert-to", "pdf", "out/document.docx"]
    subprocess.run(command, cwd=folder, check=True, timeout=180)
    texts = pdf_text(folder / "document.pdf").split("\f")[:-1]
    return [[squeezed(line) for line in text.splitlines() if line.strip()] for text in texts]


def test_the_document_fills_one_page_with_its_numbers_and_references(pages):
    (lines,) = pages
    expected = [
        "Answer key",
        "Output and research",
        "1 The model",
        "As in Ash and Bee (2001), Equation (1) has one slope.1",
        "1.1 The estimate",
        "Table 1 fits the model of Section 1.",
        "Exercise 1. The sign (2 points)",
        "Solution",
        "Ash, A., and B. Bee. 2001. “An Example.” Journal of Examples 3: 1–10.",
    ]
    assert [line for line in lines if line in expected] == expected
    footnote, page_number = lines[-2:]
    assert footnote.endswith("It is 1.02, or about 100% & more.") and page_number == "1"


def test_the_table_keeps_its_rows(pages):
    (lines,) = pages
    start = lines.index("Table 1. The estimate") + 1
    # R's lm(y ~ x) gives 1.0156 and 0.0942, on 212 rows.
    rows = ["(1)", "Research 1.02***", "(0.09)", "Num. obs. 212", "Classical standard errors in parentheses."]
    assert lines[start : start + len(rows)] == rows


def test_the_equation_is_typeset(pages):
    # Without this component, LibreOffice leaves every equation blank.
    if not any(Path(program("soffice")).resolve().parent.glob("libsmlo.*")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("LibreOffice Math is not installed")
    (lines,) = pages
    assert "yi=α+βxi(1)" in [line.replace(" ", "") for line in lines]
