"""LaTeX fragments in the classes that journals use."""

import shutil
import subprocess

import pytest

import regpress
from support import ROOT, compile_latex, program, squeezed

OTHER_TABLES = """
data: {d: {file: guns.csv}}
models:
  m: {formula: log(violent) ~ income + state}
tables:
  long: {models: [m, m], caption: Long}
  narrow: {models: [m, m], terms: income, labels: {income: Real income per person in the state that year}}
  money: {kind: data, steps: [head: 2], columns: [income, afam], column_formats: {income: $, afam: change}}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """With the tables of the shipped spec of three panels, and some others."""
    folder = tmp_path_factory.mktemp("manuscripts")
    shutil.copy(ROOT / "data" / "guns.csv", folder)
    panels = (ROOT / "specs" / "colonial_origins.yaml").read_text("utf-8").partition("\ndocument:")[0]
    specs = {"panels": panels.replace("../data", (ROOT / "data").as_posix()), "others": OTHER_TABLES}
    for name, text in specs.items():
        (folder / f"{name}.yaml").write_text(text, "utf-8")
        regpress.build(folder / f"{name}.yaml", folder / name)
    return folder


def manuscript(folder, preamble, *tables):
    path = folder / "manuscript.tex"
    inputs = " Text. ".join(f"\\input{{{name}}}" for name in tables)
    packages = "\\usepackage{booktabs,dcolumn,graphicx,longtable}"
    path.write_text(f"{preamble}{packages}\\pagestyle{{empty}}\\begin{{document}}{inputs}\\end{{document}}", "utf-8")
    return compile_latex(path)


def test_three_panels_of_nine_columns_take_one_upright_page_when_double_spaced(folder):
    preamble = "\\documentclass[12pt]{article}\\usepackage{setspace}\\doublespacing"
    (page,) = filter(str.strip, manuscript(folder, preamble, "panels/tables/institutions").split("\f"))
    # Acemoglu, Johnson and Robinson (2001), Table 4, columns 1 to 6.
    assert "0.94 1.00 1.28 1.21 0.58 0.58" in squeezed(page) and "Observations 64 64 60 60 37 37" in squeezed(page)


@pytest.mark.parametrize(("name", "options"), [("article", "12pt,twocolumn"), ("elsarticle", "5p"), ("IEEEtran", "")])
def test_every_fragment_fits_two_columns(folder, name, options):
    if subprocess.run([program("kpsewhich"), f"{name}.cls"], capture_output=True).returncode:
        pytest.skip(f"the class {name} is not installed")
    tables = ["others/tables/narrow", "others/tables/money", "panels/tables/institutions", "others/tables/long"]
    text = manuscript(folder, f"\\documentclass[{options}]{{{name}}}", *tables)
    assert all(words in squeezed(text) for words in ("$9,563", "Panel C", "stateWyoming", "(continued)"))


def test_a_long_table_does_not_overtake_the_tables_before_it(folder):
    tables = ["panels/tables/institutions", "panels/tables/institutions", "others/tables/narrow", "others/tables/long"]
    text = squeezed(manuscript(folder, "\\documentclass[12pt]{article}", *tables))
    assert text.index("Table 2") < text.index("Table 3") < text.index("Table 4")
