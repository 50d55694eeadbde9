import json
import re
import subprocess
from functools import cache

import jsonschema
import pytest
import yaml

import regpress
from regpress.pipeline.plan.json_schema import json_schema
from support import ROOT, compile_latex, pdf_text, program, squeezed

SPECS = sorted((ROOT / "specs").glob("*.yaml"))


# What keeps a build short without leaving out any kind of page.
PARAMS = {"regression_lab": {"replications": 40}, "problem_set": {"student": "s01"}}


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    """Builds each shipped spec once."""
    folder = tmp_path_factory.mktemp("shipped")
    return cache(
        lambda name: regpress.build(ROOT / "specs" / f"{name}.yaml", folder / name, params=PARAMS.get(name, {}))
    )


def test_wages_shows_rs_summary_and_the_same_numbers_by_hand(build):
    folder = build("wages").folder
    for text in (pdf_text(folder / "wages.pdf"), compile_latex(folder / "wages.tex")):
        for words in (
            "education 0.881593 0.082272",
            "4.568 on 530 degrees",
            "0.2145",
            "48.25",
            "0.881593 0.881593 0.082272 0.082272",
        ):
            assert words in squeezed(text)


def test_the_papers_tables_and_numbers_go_into_a_plain_article(build):
    results = build("paper")
    inputs = "".join(f"\\input{{tables/{name}}}" for name in results.tables)
    preamble = "\\documentclass{article}\\usepackage{booktabs,dcolumn,graphicx}\\input{numbers}"
    (path := results.folder / "plain.tex").write_text(
        f"{preamble}\\begin{{document}}Table~\\ref{{tab:main}}: \\stateYears{{}}.{inputs}\\end{{document}}"
    )
    text = squeezed(compile_latex(path))
    # Stock and Watson's pooled estimate on these data is -0.443.
    assert "Table 2: 1,173." in text and "-0.443" in text and "Panel B" in text


def test_the_lab_is_a_full_handout_with_rs_numbers(build):
    folder = build("regression_lab").folder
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
            "coeftest(",
        ):
            assert words in squeezed(text)


def test_the_problem_set_gives_a_student_a_sheet_and_the_instructor_its_key(build):
    folder = build("problem_set").folder
    sheet = pdf_text(folder / "student/s01/problem-set-s01.pdf")
    key = pdf_text(folder / "key/s01/problem-set-s01-key.pdf")
    assert [len(re.findall("^ *(Exercise|Solution)", text, re.MULTILINE)) for text in (sheet, key)] == [6, 12]
    assert "Total: 20 points" in sheet and "The true effect is 4." in squeezed(key)
    assert not (folder / "student/s01/models").exists()
    assert (folder / "key/numbers.csv").read_text("utf-8-sig").startswith("login,name,effect,shortSlope")


def test_the_weekly_report_is_one_page_whose_headline_is_the_sum_of_its_table(build):
    folder = build("weekly").folder
    established, young = (pdf_text(folder / name / f"sales-{name}.pdf") for name in ("North", "Online"))
    assert established.count("\f") == young.count("\f") == 1
    assert "prediction interval" in pdf_text(folder / "North/plots/outlook.pdf")
    assert "too early for a forecast" in squeezed(young)
    headline = re.search(r"\$([\d,]+)", established)[1]
    products = re.findall(r"^ *(?:Chairs|Desks|Lamps) +\$([\d,]+)", established, re.MULTILINE)
    total, *parts = (int(amount.replace(",", "")) for amount in (headline, *products))
    assert len(parts) == 3 and total == pytest.approx(sum(parts), abs=2)


def test_the_trial_report_has_rs_numbers(build):
    results = build("trial")
    assert not results.warnings
    text = squeezed(pdf_text(results.folder / "trial.pdf"))
    # From tests/reference/papers.R.
    for words in (
        "Assigned to levamisole alone (n = 310)",
        "123 deaths with chemotherapy and 168",
        "5.7 years (95% CI 4.5 to 7.6)",
        "χ²(1) = 9.97, p = 0.002",
        "Observation 315 239 177 101 7 Chemotherapy 304 244 205 128 12",
        "Chemotherapy 0.69 (0.55 to 0.87) 0.002 0.67 (0.53 to 0.84)",
        "χ²(1) = 1.84, p = 0.175",
        "χ²(5) = 11.66, p = 0.040",
        "Male 48/141 91/166 0.53 (0.37–0.75)",
        "interaction: 0.044",
    ):
        assert squeezed(words) in text


def test_the_apa_paper_has_rs_numbers(build):
    results = build("apa_paper")
    assert not results.warnings
    text = squeezed(pdf_text(results.folder / "apa_paper.pdf"))
    # From tests/reference/papers.R.
    for words in (
        "was .69 for agreeableness, .77 for",
        "and .81 for",
        "Extraversion 4.17 1.06 .47",
        "t(1443.43) = −11.20, p < .001",
        "F(2, 2513) = 342.93, p < .001",
        "F(1, 2512) = 103.21, p < .001",
        "F(2, 2512) = 2.30, p = .101",
        "t(2512) = 2.64, p = .023",
        "ab = −0.071",
        "[−0.085, −0.058]",
    ):
        assert squeezed(words) in text
    assert (results.folder / "tables/omnibus.txt").read_text("utf-8").splitlines()[2].startswith("Term")


def test_every_shipped_pdf_is_accessible(build):
    verapdf = program("verapdf")
    pdfs = []
    for spec in SPECS:
        documents = [path for path in build(spec.stem).folder.rglob("*.pdf") if path.with_suffix(".html").exists()]
        assert documents, spec
        pdfs += documents
    done = subprocess.run([verapdf, "--flavour", "ua1", "--format", "text", *pdfs], capture_output=True, text=True)
    assert [line.split()[0] for line in done.stdout.splitlines()] == ["PASS"] * len(pdfs), done.stdout


@pytest.mark.parametrize("spec", SPECS, ids=lambda spec: spec.stem)
def test_editors_accept_the_shipped_specs(spec):
    # An editor reads a date as text.
    as_json = json.dumps(yaml.safe_load(spec.read_text("utf-8")), default=str)
    jsonschema.validate(json.loads(as_json), json_schema())


def test_the_schema_catches_a_typo_and_describes_every_key():
    schema = json_schema()
    for wrong in (
        {"tables": {"t": {"digts": 2}}},
        {"figures": {"f": {"kind": "bar", "smooth": "lm"}}},
        {"data": {"d": {"steps": [{"fliter": "x"}]}}},
    ):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(wrong, schema)
    parts = [
        schema,
        *(part for definition in schema["$defs"].values() for part in definition.get("anyOf", [definition])),
    ]
    assert all("description" in key for part in parts for key in part.get("properties", {}).values())


@pytest.mark.parametrize("name", [spec.stem for spec in SPECS])
def test_no_text_of_a_figure_is_cut_off_or_overlaps(build, name):
    assert not [warning for warning in build(name).warnings if "raise `width`" in str(warning)]
