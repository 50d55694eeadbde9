"""The examples of docs/architecture.md, registered as that page says."""

import math
import subprocess
import sys
from types import ModuleType

import pytest

from examples import blocks
from regpress.figures.layers import LAYERS
from regpress.formats.registry import FORMATS, Format
from support import PANEL, ROOT, pdf_text

EXAMPLES = {path: text for _, _, path, text in blocks(ROOT / "docs" / "architecture.md")}


@pytest.fixture
def install(monkeypatch):
    def as_module(name):
        module = ModuleType(name)
        monkeypatch.setitem(sys.modules, name, module)
        exec(EXAMPLES[f"{name.rpartition('.')[2]}.py"], vars(module))

    return as_module


def test_an_estimator_is_one_file_and_one_line(project):
    """The registry is read when the schema is made, so this runs in a process of its own."""
    project.write("exponential.py", EXAMPLES["exponential.py"])
    project.write("spec.yaml", 'data: {d: {csv: "y\\n1\\n2\\n9"}}\nmodels: {m: {formula: y ~ 1, family: exponential}}')
    script = """
import sys
from regpress.models import registry

registry.ESTIMATORS["exponential"] = registry.EstimatorEntry("exponential:Exponential", family="exponential")
registry.FAMILIES += ("exponential",)
import exponential, regpress

sys.modules["regpress.models.estimators.exponential"] = exponential
regpress.build("spec.yaml", "out")
"""
    subprocess.run([sys.executable, "-c", script], cwd=project.folder, check=True)
    # The maximum is at the log of the mean, and the information is the number of rows.
    intercept = project.model()["terms"]["(Intercept)"]
    assert (intercept["estimate"], intercept["std_error"]) == pytest.approx((math.log(4), 3**-0.5))


def test_a_geom(project, install, monkeypatch):
    install("regpress.figures.layers.rug")
    monkeypatch.setitem(LAYERS, "rug", "regpress.figures.layers.rug:RugLayer")
    project.build(PANEL, "figures: {f: {x: z, formats: pdf, layers: [geom: density, {geom: rug, label: Firms}]}}")
    assert "Firms" in pdf_text(project.out / "plots" / "f.pdf")


def test_an_output_format(project, install, monkeypatch):
    install("regpress.formats.outline")
    # Under a name that the schema has already.
    monkeypatch.setitem(FORMATS, "html", Format("regpress.formats.outline"))
    spec = "title: T\nmodels: {m: {formula: y ~ x}}\ntables: {t: {models: m, caption: Main}}"
    project.build(PANEL, spec, "document: {body: body.md, formats: html}", body='# One\n\n{{ table("t") }}')
    assert project.text("spec.html") == "T\n1 One\n  Table 1: Main"
