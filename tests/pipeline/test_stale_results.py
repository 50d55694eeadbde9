"""Changes outside a table's or a figure's own keys that must still rebuild it."""

import os
import shutil

from support import PANEL, ROOT


def test_a_change_to_regpress_or_to_an_installed_package_rebuilds(project):
    site = project.folder / "site-packages"
    shutil.copytree(ROOT / "engine/regpress", site / "regpress")
    shutil.copytree(ROOT / "templates", site / "regpress/templates")
    project.write("spec.yaml", 'data: {d: {csv: "x\\n1"}}\ntables: {t: {kind: data, formats: txt}}')

    def rebuilds():
        environment = os.environ | {"PYTHONPATH": str(site)}
        done = project.command("build", "spec.yaml", "--out", "out", "--explain", env=environment)
        assert done.returncode == 0, done.stderr
        return "rebuilt table t" in done.stdout + done.stderr

    assert rebuilds()
    assert not rebuilds()
    for name in ("regpress/__init__.py", "regpress/templates/text/table.txt"):
        with (site / name).open("a") as file:
            file.write("\n")
        assert rebuilds(), name
    (site / "numpy-99.0.dist-info").mkdir()
    assert rebuilds()


def test_a_new_theme_colour_redraws_the_figures(project):
    figure = "figures: {f: {kind: histogram, x: z, formats: svg}}"
    for color in ("#0b6e6e", "#a11212"):
        project.build(PANEL, figure, f"theme: {{colors: ['{color}']}}")
        assert color in project.text("plots/f.svg")
