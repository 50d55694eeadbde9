"""A kind of table or figure, or a key of a table, that the export does not know is left out by name."""

import pytest

from regpress import figures, tables
from regpress.figures.kinds.scatter import Scatter
from regpress.registry import RegistryEntry
from regpress.spec.parts import Prose, key
from regpress.tables.descriptive.listing import DataTable
from regpress.tables.descriptive.summary import Summary
from regpress.tables.regression.spec import PanelSpec, Regression
from replication import Replication
from support import PANEL

SPEC = """
models: {m: {formula: y ~ x}}
tables:
  of_new_kind: {kind: new_listing, steps: [head: 2]}
  with_new_key: {kind: summary, columns: y, doubled: true}
  with_its_default: {kind: summary, columns: y, doubled: false}
  with_new_panel_key: {stack: {A: m, B: {models: m, doubled: true}}}
  without_it: {stack: {A: m, B: m}}
figures:
  new_figure: {kind: new_scatter, x: x, y: y}
"""


class NewSummary(Summary):
    doubled: bool = key(False, "A key that the export does not know.")


class NewPanel(PanelSpec):
    doubled: bool = key(False, "A key that the export does not know.")


class NewRegression(Regression):
    stack: dict[Prose, NewPanel] = key({}, "Panels that take a new key.")


@pytest.fixture
def new_kinds(monkeypatch):
    for registry, name, kind in (
        (tables.KINDS, "new_listing", DataTable),
        (tables.KINDS, "summary", NewSummary),
        (tables.KINDS, "regression", NewRegression),
        (figures.KINDS, "new_scatter", Scatter),
    ):
        monkeypatch.setitem(registry._entries, name, RegistryEntry(kind))


def test_unknown_kinds_and_keys_are_named_in_the_script_and_the_readme(project, new_kinds):
    replication = Replication(project.write("spec.yaml", PANEL + SPEC), project.out)
    assert replication.left_out == {
        "Table of_new_kind": "the export has no R code for a table of `kind: new_listing`",
        "Table with_new_key": "the export has no R code for its `doubled`",
        "Table with_new_panel_key": "the export has no R code for its `doubled`",
        "Figure new_figure": "the export has no R code for a figure of `kind: new_scatter`",
    }
    assert len(replication.exported.warnings) == 4
    # This also checks that the README has each note, and that R prints the other tables' numbers.
    assert replication.differences() == {}
