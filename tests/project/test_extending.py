"""The examples of docs/architecture.md, registered as that page says."""

import math

import pytest

from examples import blocks
from regpress.figures.layers import LAYERS
from regpress.formats.registry import FORMATS, Format
from regpress.models.registry import ESTIMATORS, EstimatorEntry
from regpress.registry import RegistryEntry
from support import PANEL, ROOT, pdf_text

EXAMPLES = {path: text for _, _, path, text in blocks(ROOT / "docs" / "architecture.md")}


@pytest.fixture
def register(project, monkeypatch):
    """Save an example as a module that can be imported, and add its entry to a registry until the test ends."""

    def add(file, registry, name, entry):
        monkeypatch.syspath_prepend(project.write(file, EXAMPLES[file]).parent)
        monkeypatch.setitem(registry._entries, name, entry)

    return add


def test_an_estimator_is_one_file_and_one_line(project, register):
    register(
        "exponential.py", ESTIMATORS, "exponential", EstimatorEntry("exponential:Exponential", family="exponential")
    )
    project.build('data: {d: {csv: "y\\n1\\n2\\n9"}}\nmodels: {m: {formula: y ~ 1, family: exponential}}')
    # The maximum is at the log of the mean, and the information is the number of rows.
    intercept = project.model()["terms"]["(Intercept)"]
    assert (intercept["estimate"], intercept["std_error"]) == pytest.approx((math.log(4), 3**-0.5))


def test_a_geom(project, register):
    register("rug.py", LAYERS, "rug", RegistryEntry("rug:RugLayer"))
    project.build(PANEL, "figures: {f: {x: z, formats: pdf, layers: [geom: density, {geom: rug, label: Firms}]}}")
    assert "Firms" in pdf_text(project.out / "plots" / "f.pdf")


def test_an_output_format(project, register):
    # Under a name that the schema has already.
    register("outline.py", FORMATS, "html", Format("outline:write"))
    spec = "title: T\nmodels: {m: {formula: y ~ x}}\ntables: {t: {models: m, caption: Main}}"
    project.build(PANEL, spec, "document: {body: body.md, formats: html}", body='# One\n\n{{ table("t") }}')
    assert project.text("spec.html") == "T\n1 One\n  Table 1: Main"
