"""Any estimator, analysis, table, layer or reference, with any of its keys, gives a result or a refusal."""

from contextlib import suppress

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from regpress.cli.export import export_spec
from regpress.document.bibliography.bibtex import BibFile
from regpress.document.bibliography.references import Cite, References
from regpress.document.bibliography.style import Style
from regpress.document.formulas import drawn
from regpress.figures.layers import LAYERS
from regpress.formats.mathml import as_mathml
from regpress.formats.word.equations import equation
from regpress.notices.faults import Fault
from regpress.pipeline.plan.json_schema import classes_of
from regpress.pipeline.plan.sections import SECTIONS
from regpress.pipeline.request import Request
from support import REFERENCE, ROOT, Project

WHOLE_BUILDS = settings(max_examples=settings().max_examples // 4)
EXAMPLES = [path.read_text("utf-8").splitlines() for path in sorted((ROOT / "tests/models/examples").iterdir())]
MODELS = [
    (lines[0].removeprefix("# data: ") if lines[0].startswith("#") else "panel.csv", yaml.safe_load(f"{{{line}}}"))
    for lines in EXAMPLES
    for line in lines
    if not line.startswith("#")
]
WORDS = st.sampled_from(
    ["x", "z", "y", "kind", "firm", "year", "event", "treated", "w", "m", "d", "", "mean(x)", "x > 0", "NA", "percent"]
)
VALUES = WORDS | st.sampled_from([True, False, 0, 1, 2, -1, 0.5]) | st.lists(WORDS, max_size=2)
MODEL_KEYS = st.fixed_dictionaries(
    {},
    optional={
        "where": st.sampled_from(["x > 0", "firm < 3", "year == 2005", "treated == 1"]),
        "split": st.sampled_from(["treated", "x > 1"]),
        "optional": st.just(True),
        "se": st.sampled_from(
            ["iid", "HC3", {"cluster": "firm"}, {"cluster": ["firm", "year"]}, {"strata": "treated"}, {"newey_west": 1}]
        ),
    },
)
ANALYSES = st.sampled_from(
    [
        {"kind": "predictions", "over": "x", "points": 3},
        {"kind": "slopes"},
        {"kind": "forecast", "over": "year", "horizon": 2},
        {"kind": "test", "terms": "x"},
        {"kind": "bootstrap", "replications": 3},
        *({"kind": kind} for kind in ("fitted", "anova", "estimates", "bacon")),
        *({"kind": "diagnostics", "tests": test} for test in ("vif", "reset", "hausman", "anderson_rubin")),
    ]
)


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("fuzz"))
    for file, _ in MODELS:
        project.write(file, (REFERENCE / file).read_bytes())
    return project


def some_keys(data, kind):
    return data.draw(st.dictionaries(st.sampled_from(kind.keys()), VALUES, max_size=2))


def assert_exported_or_refused(project, spec, file="panel.csv"):
    """An export computes every part, and then writes it in R."""
    panel = {} if file == "threshold.csv" else {"panel": {"unit": "firm", "time": "year"}}
    project.write("spec.yaml", yaml.safe_dump({"data": {"d": {"file": file, **panel}}, **spec}))
    try:
        assert export_spec(Request(project.spec, force=True), None, project.out).files["replicate.R"]
    except Fault as fault:
        assert fault.notices


@WHOLE_BUILDS
@given(st.data(), st.sampled_from(MODELS), MODEL_KEYS, ANALYSES)
def test_estimators_with_their_analyses_and_tables(scratch, data, example, keys, analysis):
    file, model = example
    shape = data.draw(st.sampled_from([{}, {"exponentiate": True}, {"rows": "outcomes"}, {"adjust": "holm"}]))
    spec = {
        "models": {"m": model | keys},
        "analyses": {
            "a": {"model": "m", **analysis, **some_keys(data, classes_of(SECTIONS["analyses"].kinds)[analysis["kind"]])}
        },
        "tables": {"t": {"models": "m", **shape}},
    }
    assert_exported_or_refused(scratch, spec, file)


@WHOLE_BUILDS
@given(st.data(), st.lists(st.sampled_from(list(LAYERS)), min_size=1, max_size=2))
def test_layers(scratch, data, geoms):
    layers = [{**some_keys(data, LAYERS[geom].load()), "geom": geom} for geom in geoms]
    figure = {
        "x": data.draw(WORDS),
        "y": "y",
        "layers": layers,
        **some_keys(data, classes_of(SECTIONS["figures"].kinds)["layers"]),
    }
    assert_exported_or_refused(scratch, {"figures": {"f": figure}})


@WHOLE_BUILDS
@given(st.data(), st.sampled_from(["balance", "crosstab", "summary"]))
def test_descriptive_tables(scratch, data, kind):
    rows = {"rows": "kind"} if kind == "crosstab" else {"columns": ["x", "kind"]}
    table = {"by": "treated", **rows, **some_keys(data, classes_of(SECTIONS["tables"].kinds)[kind]), "kind": kind}
    assert_exported_or_refused(scratch, {"tables": {"t": table}})


def soup(*tokens, size=12):
    return st.lists(st.sampled_from(tokens), max_size=size).map("".join)


FIELDS = st.dictionaries(
    st.sampled_from(["author", "editor", "title", "year", "date", "month", "pages", "journal", "url", "crossref"]),
    soup(*'{}\\$,- "~%&', "Ash", "van ", " and ", "others", "2001", "\\emph", "\\'e", "\\url", "a", size=6),
    max_size=4,
)


@pytest.fixture(scope="module")
def styles():
    return [Style.built_in("chicago"), Style.built_in("apa")]


@WHOLE_BUILDS
@given(st.sampled_from(["article", "book", "thesis", "online", "incollection"]), FIELDS)
def test_references(styles, kind, fields):
    source = f"@{kind}{{a, " + ", ".join(f"{name} = {{{value}}}" for name, value in fields.items()) + "}"
    for style in styles:
        with suppress(Fault):
            references = References(BibFile(source, "refs.bib"), style, {"a": None})
            assert references.narrative(Cite("a")) and list(references.entries()) == ["a"]


@given(
    soup(
        *"()[]{}^_&|'=+x1 ,",
        *(r"\sum", r"\frac", r"\sqrt", r"\hat", r"\left(", r"\right)", r"\\", r"\text{a}", r"\log ", r"\big("),
        *(r"\begin{matrix}", r"\end{matrix}", r"\overset", r"\underbrace", r"\,", r"\lim ", r"\mathbf"),
    )
)
def test_a_formula_that_can_be_drawn_can_be_written_for_word_and_browsers(tex):
    with suppress(Fault):
        drawn(tex)
        as_mathml(tex)
        assert equation(tex, is_display=True).tag.endswith("oMathPara")
