import csv
import re
import zipfile
from datetime import date

import pytest
from bs4 import BeautifulSoup

import regpress
from regpress.cli.words import listed_words
from regpress.document.exercises import points_in_words
from regpress.pipeline.deliver.delivery import Report, deliver
from regpress.pipeline.deliver.sent import SentLog
from regpress.pipeline.plan.delivery_keys import EmailKeys
from regpress.spec.language import LanguageKeys
from regpress.spec.validation import validate
from regpress.text.catalogue import catalogue_of, entries_of, placeholders_in, word
from regpress.text.language import ENGLISH, LANGUAGES, Language, current_language, in_language
from regpress.text.number_formats import formatted, write_date
from support import PANEL, R, compile_latex, pdf_text, squeezed

TRANSLATED = [code for code in LANGUAGES if code != "en"]
SLOPE = R["models"]["ols"]["estimate"][1]
SMALL = (
    PANEL
    + """
models:
  m: {formula: y ~ x + z + kind}
tables:
  t: {models: m, digits: 3, formats: [txt, csv]}
"""
)


def with_comma(number):
    return f"{number:.3f}".replace(".", ",")


@pytest.mark.parametrize("code", TRANSLATED)
def test_every_language_has_every_entry(code):
    english = entries_of("en")
    translations = entries_of(code)
    assert sorted(english.keys() - translations.keys()) == [], "these entries are not translated"
    assert sorted(translations.keys() - english.keys()) == [], "these entries are no longer used"
    assert [key for key in translations if placeholders_in(translations[key]) != placeholders_in(english[key])] == []
    assert [key for key in translations if translations[key].count("$") != english[key].count("$")] == []


@pytest.mark.parametrize("tag", [*LANGUAGES, "es-MX", "de-AT", "de-CH", "pt-PT"])
def test_a_catalogue_passes_the_checks_of_a_users_words(tag):
    entries = catalogue_of(Language(tag))
    language = validate(LanguageKeys, {"language": "xx", "words": dict(entries)}, {}).for_readers()
    assert catalogue_of(language) == entries


@pytest.mark.parametrize(
    ("tag", "expected"),
    [
        ("en-GB", "22 January 2026; 12.5%; €1,235; 1.5 points"),
        ("es", "22 de enero de 2026; 12,5 %; 1.235 €; 1,5 puntos"),
        ("es-MX", "22 de enero de 2026; 12.5 %; €1,235; 1.5 puntos"),
        ("de", "22. Januar 2026; 12,5 %; 1.235 €; 1,5 Punkte"),
        ("de-CH", "22. Januar 2026; 12.5 %; € 1'235; 1.5 Punkte"),
        ("fr-CA", "22 janvier 2026; 12,5 %; 1 235 €; 1,5 point"),
        ("pt-BR", "22 de janeiro de 2026; 12,5%; € 1.235; 1,5 ponto"),
    ],
)
def test_dates_numbers_and_plurals(tag, expected):
    with in_language(Language(tag)):
        parts = [write_date(date(2026, 1, 22)), formatted(0.125, "percent"), formatted(1234.6, "EUR")]
        assert squeezed("; ".join([*parts, points_in_words(1.5)])) == expected


def test_a_word_changes_before_a_sound():
    with in_language(Language("es")):
        lists = [word("tables.and", first="edad", last=last) for last in ("ingreso", "hijos", "hierro", "sexo")]
    assert lists == ["edad e ingreso", "edad e hijos", "edad y hierro", "edad y sexo"]
    with in_language(Language("fr")):
        assert [word("tables.mean_of", outcome=name) for name in ("âge", "y")] == ["Moyenne d’âge", "Moyenne de y"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("language: it", "en (English), es (Spanish), de (German), fr (French) or pt (Portuguese). For another"),
        ("language: Spanish", "write its `words`"),
        ("words: {document.tabel: X}", "did you mean 'document.table'?"),
        ("words: {nobs: X}", "did you mean 'models.nobs'?"),
        ("words: {document.points: '{pints} marks'}", "it takes {points}"),
        ("words: {document.points: '{points.real}'}", "it takes {points}"),
        ("words: {table: 'a { b'}", "write it twice"),
        ("words: {numbers.months: 'one, two'}", "takes 12 items"),
        ("words: {numbers.long_date: '%J'}", "not part of a date"),
        ("words: {numbers.decimal_mark: ','}", "set both"),
    ],
)
def test_a_mistake_in_the_language_has_its_line_and_cure(project, keys, message):
    faults = project.refuse(f"title: T\ndocument:\n  formats: html\n  {keys}")
    assert faults.startswith("spec.yaml:4") and message in faults and "\n" not in faults


def test_editions_in_three_languages_share_a_process_and_a_cache(project):
    spec = """
        params: {tongue: en}
        editions: {a: {tongue: de}, b: {tongue: en}, c: {tongue: fr}, d: {tongue: pt_br}}
        document: {formats: html, language: "{{ params.tongue }}"}
    """
    project.build(SMALL, spec, jobs=2)
    tables = [project.text(f"{name}/tables/t.txt") for name in "abcd"]
    for table, words in zip(tables, ("Beobachtungen", "Num. obs.", "Observations", "Observações")):
        assert words in table
        assert (f"{SLOPE:.3f}" if words == "Num. obs." else with_comma(SLOPE)) in table
    assert '<html lang="pt-BR">' in project.text("d/spec.html")
    assert project.text("a/models/m.json") == project.text("b/models/m.json")
    assert current_language() == ENGLISH

    project.build(SMALL, spec.replace("formats: html", "formats: html, words: {Num. obs.: Cases, table: Exhibit}"))
    assert "Cases" in project.text("a/tables/t.txt") and "Exhibit" in project.text("b/spec.html")
    assert "table t" in " ".join(project.rebuilt) and "model m" not in " ".join(project.rebuilt)


def test_a_table_keeps_its_language_in_python(project):
    project.build(SMALL, "document: {formats: html, language: es}")
    results = regpress.build(project.spec, project.out)
    assert "Observaciones" in results.tables["t"].render()
    assert "Beobachtungen" in regpress.table([results.models["m"]], language="de").render()
    assert "Num. obs." in regpress.table([results.models["m"]]).render()


def test_a_letter_is_in_its_reports_language(tmp_path):
    (tmp_path / "informe.html").touch()
    report = Report(
        "", "", tmp_path, {"day": date(2026, 1, 22)}, ["informe.html"], "Informe", False, language=Language("es")
    )
    email = validate(EmailKeys, {"to": "ana@example.org", "subject": "{{ params.day | date }}"}, {})
    (letter,) = deliver(email, [report], SentLog(tmp_path / "sent.jsonl"), server=None).emails
    assert (letter.subject, letter.text) == ("22 de enero de 2026", "Informe\n\nSe adjunta: informe.html")


def test_files_for_programs_keep_the_decimal_point(project):
    project.build(
        SMALL.replace("digits: 3", "digits: 3, uncertainty: ci"),
        """
        for_each: {who: [ana]}
        numbers: {slope: models.m.coef.x | num(3), sales: 1234.5 | thousands(1), share: 0.125 | percent}
        document: {formats: html, language: de}
        """,
    )
    table = project.text("ana/tables/t.csv")
    assert f"{SLOPE:.3f}" in table and "p < 0.05" in table and re.search(r"\[-?\d\.\d+, -?\d\.\d+\]", table)
    assert list(csv.reader(project.text("numbers.csv").splitlines()))[1] == ["ana", f"{SLOPE:.3f}", "1,234.5", "12.5%"]
    assert with_comma(SLOPE) in project.text("ana/numbers.tex")


def test_a_number_has_the_readers_mark_in_prose_and_math_and_a_point_in_code(project):
    body = """
        "Wert" {{ 1 / 4 }}, {{ [0.5, 1.5] }}, {{ 1234.5 | num(1, ",") }}, `x <- {{ 1 / 4 }}`, $a = {{ 1 / 4 }}$,
        [Seite](https://example.org/?x={{ 1 / 4 }}), $\\sqrt{ {{ 1 / 8 }} }$

        | Name | Wert |
        |---|---|
        | a | 1,25 |
        | b | 10,5 |
    """
    project.build("document: {body: body.md, formats: [html, tex], language: de}", body=body)
    page = BeautifulSoup(project.text("spec.html"), "html.parser")
    assert "„Wert“ 0,25, 0,5; 1,5, 1.234,5, x <- 0.25, a = 0,25," in squeezed(page.body.get_text())
    assert page.select_one("mn").text == "0,125"
    assert page.select_one("a[href$='x=0.25']")
    assert "$a = 0{,}25$" in project.text("spec.tex") and "D{,}" in project.text("spec.tex")


def test_french_reaches_every_format(project):
    project.write("works.bib", "@book{ab, author={Ash, A. and Bee, B.}, title={Titre}, year=2001, publisher={P}}")
    body = """
        # Début

        Voir {{ ref("t") }} : "un mot" de @ab, et $\\frac{1}{2}$ ; {{ 12345 | thousands }}.

        {{ table("t") }}
    """
    document = "{body: body.md, formats: [html, pdf, tex, docx], language: fr, bibliography: works.bib, contents: true}"
    project.build(SMALL, f"title: Titre\ndocument: {document}", body=body)
    with zipfile.ZipFile(project.out / "spec.docx") as file:
        assert 'w:val="fr"' in file.read("word/styles.xml").decode()
        in_word = "".join(run.text for run in BeautifulSoup(file.read("word/document.xml"), "xml")("w:t"))
    in_html = BeautifulSoup(project.text("spec.html"), "html.parser").body.get_text()
    for text in (in_html, in_word, pdf_text(project.out / "spec.pdf"), compile_latex(project.out / "spec.tex")):
        for words in ("Voir Tableau 1 : « un mot » de Ash et Bee (2001)", "Table des matières", "Références"):
            assert words in squeezed(text)
        assert with_comma(SLOPE) in text and "Table 1" not in text
    assert "Tableau\u00a01\u00a0: «\u00a0un" in in_html
    assert r"\babelprovide[import=fr,main,hyphenrules=french nohyphenation]{french}" in project.text("spec.tex")


# A reader sees no word of this spec's that has two letters or more.
EVERYTHING = """
title: A
params: {solutions: true, day: 2026-01-22}
labels: {firm: F, year: T, region: R, kind: K, treated: D, event: E, count: C, kind.low: L, kind.mid: M, kind.high: H,
  region.south: S, region.north: N, region.east: O, region.west: W}
models:
  a: {formula: y ~ x + I(x^2) + z + kind, se: {cluster: [firm, year]}, weights: w}
  i: {formula: y ~ 1 | x ~ z + q}
  b: {formula: y ~ x | firm, se: robust}
  c: {formula: event ~ x, family: logit}
  e: {formula: y ~ x + z}
analyses:
  s: {kind: slopes, model: c}
  p: {kind: predictions, model: e, over: x}
  v: {kind: anova, model: e}
  g: {kind: diagnostics, model: e, tests: [reset, vif]}
tables:
  t1: {models: [a, b, c, s, i]}
  t2: {models: [a], uncertainty: [ci, p], thousands: ","}
  t3: {kind: summary, columns: [x, kind], by: treated, overall: true}
  t4: {kind: balance, by: treated, columns: [x, z]}
  t5: {kind: crosstab, rows: kind, by: treated}
  t6: {kind: sample, models: [a]}
  t7: {kind: data, data: v}
  t8: {kind: data, data: g}
  t9: {kind: correlation, columns: [x, z]}
figures:
  f1: {kind: coefficients, model: c, formats: []}
  f2: {kind: curve, data: p, formats: []}
  f3: {kind: histogram, data: d, x: x, formats: []}
defaults: {tables: {formats: []}}
"""
EVERY_DIRECTIVE = """
# B {#b}

{{ params.day | date }} {{ ref("b") }} {{ ref("t1") }} {{ ref("f1") }} {{ ref("q") }}[^1] {{ changes() }}

[^1]: {{ 1 / 8 }}

{{ headline("G", 0.25, previous=0.125, format="percent") }}
{{ equation("e", estimates=true, label="q") }}
{% for number in range(1, 10) %}{{ table("t" ~ number) }}{% endfor %}
{% for number in range(1, 4) %}{{ figure("f" ~ number) }}{% endfor %}
{% call tip() %}I{% endcall %}
{% call exercise(points=2.5) %}J{% endcall %}
{% call solution() %}U{% endcall %}
{{ appendix() }}

# V
"""


def test_a_users_own_language_leaves_no_english(project):
    """Every word of the catalogue becomes "zz", as if translated from what `regpress words` prints."""

    def translated(line):
        key, _, entry = line.partition(": ")
        if re.search("_date|day_and", key):
            return line
        if key.endswith("_mark"):
            return line.translate(str.maketrans({",": "."})) if "thousands" in key else f'{key}: ","'
        return f"{key}: " + re.sub(r"\{\w+\}|\$[^$]*\$|[A-Za-z]+", lambda m: "zz" if m[0].isalpha() else m[0], entry)

    heading, *lines = listed_words("en").splitlines()
    document = ["document:", "  body: body.md", "  formats: html", "  language: sv", "  contents: true", heading]
    project.build(PANEL, EVERYTHING, "\n".join([*document, *map(translated, lines)]), body=EVERY_DIRECTIVE)
    page = BeautifulSoup(project.text("spec.html"), "html.parser")
    for source in page.select("details, .tex"):
        source.decompose()
    spoken = [tag.get("alt") or tag.get("aria-label", "") for tag in page.body.find_all()]
    text = " ".join([page.title.get_text(), page.body.get_text(" "), *spoken])
    assert len(page.select("table")) == 9 and len(page.select("img")) == 3
    assert {found for found in re.findall("[A-Za-z]{2,}", text) if found.lower() != "zz"} == {"HC"}
    assert re.findall(r"\d\.\d\d?\b|\b0\.\d+", text) == []
