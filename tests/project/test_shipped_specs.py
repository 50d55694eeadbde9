import re
import subprocess
import sys

import jsonschema
import pytest
import yaml

import regpress
from regpress.pipeline.plan.json_schema import json_schema
from support import ROOT, compile_latex, pdf_text, squeezed

SPECS = sorted((ROOT / "specs").glob("*.yaml"))


def build(name, folder, **settings):
    return regpress.build(ROOT / "specs" / f"{name}.yaml", folder / name, **settings)


def test_wages_shows_rs_summary_and_the_same_numbers_by_hand(tmp_path):
    folder = build("wages", tmp_path).folder
    for text in (pdf_text(folder / "wages.pdf"), compile_latex(folder / "wages.tex")):
        for words in (
            "education 0.881593 0.082272",
            "4.568 on 530 degrees",
            "0.2145",
            "48.25",
            "0.881593 0.881593 0.082272 0.082272",
        ):
            assert words in squeezed(text)


def test_the_papers_tables_and_numbers_go_into_a_plain_article(tmp_path):
    results = build("paper", tmp_path)
    inputs = "".join(f"\\input{{tables/{name}}}" for name in results.tables)
    preamble = "\\documentclass{article}\\usepackage{booktabs,dcolumn,graphicx}\\input{numbers}"
    (path := results.folder / "plain.tex").write_text(
        f"{preamble}\\begin{{document}}Table~\\ref{{tab:main}}: \\stateYears{{}}.{inputs}\\end{{document}}"
    )
    text = squeezed(compile_latex(path))
    # Stock and Watson's pooled estimate on these data is -0.443.
    assert "Table 2: 1,173." in text and "-0.443" in text and "Panel B" in text


def test_the_lab_is_a_full_handout_with_rs_numbers(tmp_path):
    folder = build("regression_lab", tmp_path, params={"replications": 40}).folder
    for text in (pdf_text(folder / "regression_lab.pdf"), compile_latex(folder / "regression_lab.tex")):
        assert text.count("\f") >= 20 and "Figure 10." in text
        # What R prints for the same seeds, and the probability limit of the attenuated slope.
        for words in (
            "x1 1.58939 0.04351 36.53",
            "1.07",
            "-2.788",
            "the limit is -0.67",
            "0.56669",
            "-8.8639",
            "-0.69758 0.09934",
            "0.620",
        ):
            assert words in squeezed(text)


def test_the_problem_set_has_five_exercises_and_a_separate_key(tmp_path):
    entries = build("problem_set", tmp_path).entries
    student, key = (pdf_text(entries[name].folder / "problem_set.pdf") for name in ("student", "key"))
    assert [len(re.findall("^ *(Exercise|Solution)", text, re.MULTILINE)) for text in (student, key)] == [5, 10]
    assert not (entries["student"].folder / "models").exists()


def test_the_weekly_report_says_what_changed(tmp_path):
    for year in (1998, 1999):
        arguments = [
            "build",
            ROOT / "specs/weekly.yaml",
            "--out",
            tmp_path / "out",
            "--archive",
            "-p",
            f"through={year}",
            "-p",
            "region=West",
        ]
        subprocess.run([sys.executable, "-m", "regpress", *arguments], check=True)
    assert f"Num. obs. {13 * 22} {13 * 23}" in squeezed(pdf_text(tmp_path / "out/West/weekly.pdf"))


@pytest.mark.parametrize("spec", SPECS, ids=lambda spec: spec.stem)
def test_editors_accept_the_shipped_specs(spec):
    jsonschema.validate(yaml.safe_load(spec.read_text("utf-8")), json_schema())


def test_the_schema_catches_a_typo_and_describes_every_key():
    schema = json_schema()
    for wrong in (
        {"tables": {"t": {"digts": 2}}},
        {"figures": {"f": {"kind": "bar", "smooth": "lm"}}},
        {"data": {"d": {"steps": [{"fliter": "x"}]}}},
    ):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(wrong, schema)
    parts = [schema, *(part for own in schema["$defs"].values() for part in own.get("anyOf", [own]))]
    assert all("description" in key for part in parts for key in part.get("properties", {}).values())
