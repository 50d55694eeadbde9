"""The examples of docs/architecture.md, loaded or registered as that page says."""

import math
import runpy

import pytest

from examples import blocks
from regpress.figures.layers import LAYERS
from regpress.formats.registry import FORMATS, Format
from regpress.registry import RegistryEntry
from support import PANEL, ROOT, pdf_text

EXAMPLES = {path: text for _, _, path, text in blocks(ROOT / "docs" / "architecture.md")}


@pytest.fixture
def register(project, monkeypatch):
    """Run an example's file, and list one of its definitions in a registry until the test ends."""

    def add(file, registry, name, entry, definition):
        defined = runpy.run_path(str(project.write(file, EXAMPLES[file])))
        monkeypatch.setitem(registry.built_in(), name, entry(defined[definition]))

    return add


def test_an_estimator_is_one_file(project):
    project.build(
        'data: {d: {csv: "y\\n1\\n2\\n9"}}',
        "models: {m: {formula: y ~ 1, kind: exponential}, robust: {extends: m, se: HC0}}",
        "analyses: {p: {kind: predictions, model: m}}",
        plugins=[project.write("exponential.py", EXAMPLES["exponential.py"])],
    )
    # The maximum is at the log of the mean, and the information is the number of rows.
    intercept = project.model()["terms"]["(Intercept)"]
    assert (intercept["estimate"], intercept["std_error"]) == pytest.approx((math.log(4), 3**-0.5))
    # The scores are y / 4 - 1.
    assert project.model("robust")["terms"]["(Intercept)"]["std_error"] == pytest.approx(math.sqrt(9 + 4 + 25) / 12)
    assert project.column("p", "estimate") == pytest.approx([4])


def test_a_geom(project, register):
    register("rug.py", LAYERS, "rug", RegistryEntry, "RugLayer")
    project.build(PANEL, "figures: {f: {x: z, formats: pdf, layers: [geom: density, {geom: rug, label: Firms}]}}")
    assert "Firms" in pdf_text(project.out / "plots" / "f.pdf")


def test_an_output_format(project, register):
    # Under a name that the schema has already.
    register("outline.py", FORMATS, "html", Format, "write")
    spec = "title: T\nmodels: {m: {formula: y ~ x}}\ntables: {t: {models: m, caption: Main}}"
    project.build(PANEL, spec, "document: {body: body.md, formats: html}", body='# One\n\n{{ table("t") }}')
    assert project.text("spec.html") == "T\n1 One\n  Table 1: Main"
