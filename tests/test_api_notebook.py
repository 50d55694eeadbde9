"""The manual's walk-through in a real kernel, and its tables in a browser."""

import re
import shutil
from base64 import b64decode

import nbformat
import pandas as pd
import pytest
from nbclient import NotebookClient

import regpress
from examples import ROOT

WALK_THROUGH = (ROOT / "docs" / "python.md").read_text("utf-8").split("\n## ")[1]
POINTS = pd.DataFrame({"x": [1, 2, 3, 4], "y": [2, 3, 5, 8]})


@pytest.fixture(scope="module")
def outputs(tmp_path_factory):
    """The output of each cell of the walk-through that has one, and then of a mistake and of a build."""
    folder = tmp_path_factory.mktemp("notebook")
    shutil.copy(ROOT / "data" / "cps1985.csv", folder)
    cells = re.findall(r"```python\n(.*?)```", WALK_THROUGH, re.DOTALL)
    cells += ['regpress.fit("wage ~ education", workers, se="HC9")', 'regpress.build({"data": {"d": workers}})']
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    with pytest.MonkeyPatch.context() as patch:
        for variable in ("IPYTHONDIR", "JUPYTER_DATA_DIR"):
            patch.setenv(variable, str(folder / variable))
        NotebookClient(notebook, allow_errors=True, resources={"metadata": {"path": folder}}).execute()
    assert all((folder / name).stat().st_size for name in ("wages.docx", "curve.pdf", "finished.png"))
    return [output for cell in notebook.cells for output in cell.outputs]


def test_each_result_shows_itself_once_and_nothing_else_is_printed(outputs):
    table, figure = ["text/html", "text/markdown", "text/plain"], ["image/png", "text/plain"]
    shown = [sorted(output.data) if "data" in output else output.output_type for output in outputs]
    assert shown == [table, ["text/html", "text/plain"], table, table, figure, figure, "error", ["text/plain"]]
    assert all("Years of school" in text for text in outputs[2].data.values())
    assert b64decode(outputs[4].data["image/png"]).startswith(b"\x89PNG")
    assert outputs[4].metadata["image/png"]["width"] == 6 * 96
    assert outputs[-1].data["text/plain"].splitlines()[:2] == ["<Results in memory: 1 dataset>", "  data: d"]


def test_a_mistake_has_a_short_traceback(outputs):
    error = outputs[-2]
    assert error.ename == "Fault" and "HC9" in error.evalue and re.match(r"`?se\b", error.evalue)
    assert len("\n".join(error.traceback).splitlines()) < 20


def test_tables_keep_their_styles_and_ids_to_themselves_and_follow_a_dark_page(page):
    fit = regpress.fit("y ~ x", POINTS)
    plain, themed = regpress.table(fit, caption="One"), regpress.table(fit, theme={"font": "monospace"})
    others = '<table><tr><td class="unseen">a</td></tr></table><p class="scrolls">b</p><math><mi>x</mi></math>'
    host = "<style>body { color: rgb(250, 250, 250); font-family: serif } tbody tr { background: red }</style>"
    styles = """() => [...document.querySelectorAll('#others *')].map(element => {
        const style = getComputedStyle(element);
        return [...style].filter(name => !/width|height|size$|origin/.test(name) || name == 'font-size')
            .map(name => style.getPropertyValue(name)).join();
    })"""
    page.set_content(f'{host}<div id="others">{others}</div>')
    before = page.evaluate(styles)
    tables = "".join(table._repr_html_() for table in (plain, plain, themed))
    page.set_content(f'{host}{tables}<div id="others">{others}</div>')
    assert page.evaluate(styles) == before

    def computed(selector, name):
        return page.eval_on_selector_all(selector, f"all => all.map(element => getComputedStyle(element).{name})")

    ids = page.eval_on_selector_all("[id]", "all => all.map(element => element.id)")
    assert len(ids) == len(set(ids)) > 10
    assert ["monospace" in family for family in computed(".regpress-table", "fontFamily")] == [False, False, True]
    assert set(computed(".regpress-table *", "color")) == {"rgb(250, 250, 250)"}
    assert set(computed(".regpress-table *", "backgroundColor")) == {"rgba(0, 0, 0, 0)"}
    assert set(computed(".regpress-table *", "backgroundImage")) == {"none"}
    assert set(computed(".regpress-table table", "borderTopStyle")) == {"solid"}
