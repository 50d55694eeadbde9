import re
import runpy
import shlex
import sqlite3
from contextlib import closing
from datetime import date, timedelta

import pytest
from click.testing import CliRunner

import regpress
from examples import blocks, lay_out
from regpress.cli.app import app
from regpress.document.filters import FILTERS
from regpress.expressions.registry import FUNCTIONS
from regpress.notices import limits
from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def make_orders(path):
    rows = [
        (region, str(date.today() - timedelta(n)), 5 + n % 7, 90 - 4 * (n % 7) + n % 5)
        for region in ("north", "south")
        for n in range(60)
    ]
    with closing(sqlite3.connect(path)) as link, link:
        link.execute("create table orders (region, day, price, units)")
        link.executemany("insert into orders values (?, ?, ?, ?)", rows)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.stem)
def test_every_example_builds_and_prints_what_the_page_shows(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DATABASE_URL", "sqlite:///shop.db")
    make_orders(tmp_path / "shop.db")
    lay_out(page, tmp_path)
    results, names = regpress.build("spec.yaml"), {}
    assert not results.warnings
    for language, role, path, text in blocks(page):
        if role == "output":
            assert (results.folder / path).read_text("utf-8") == text
        elif language == "python":
            exec(text, names)
        for line in re.findall(r"^regpress (.*)", text, re.MULTILINE) if language == "sh" else ():
            done = CliRunner().invoke(
                app, shlex.split(line) + ["-j1"] * line.startswith("build"), catch_exceptions=False
            )
            assert done.exit_code == 0, done.output


def test_the_reference_is_the_schemas():
    written = runpy.run_path(str(ROOT / "docs" / "make_reference.py"))["reference"]()
    assert (ROOT / "docs" / "reference.md").read_text("utf-8") == written, "run: python docs/make_reference.py"


def test_functions_filters_and_limits_are_all_documented():
    def words(name):
        return set(re.findall(r"[\w.]+|(?<![\d,])[\d,]+\d", (ROOT / "docs" / name).read_text("utf-8")))

    assert {name for name in FUNCTIONS if name[0].isalpha()} <= words("expressions.md")
    assert set(FILTERS) <= words("documents.md")
    text = (ROOT / "docs" / "limits.md").read_text("utf-8")
    assert all(f" {value:,}" in text for name, value in vars(limits).items() if name.isupper())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / (path or page.name)
        assert target.exists()
        headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE) if anchor else []
        assert not anchor or anchor in [
            re.sub(r"[^\w -]", "", heading).replace(" ", "-").lower() for heading in headings
        ]
