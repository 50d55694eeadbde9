"""Whatever is typed, the outcome is a result or a refusal. `make fuzz` runs these for longer, with fresh seeds."""

import copy
from contextlib import suppress

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from regpress.data.steps import VERBS
from regpress.expressions.evaluate import check_calls, evaluate
from regpress.expressions.parser import parse
from regpress.expressions.registry import FUNCTIONS
from regpress.expressions.stream import Stream
from regpress.notices.faults import Fault, Faults
from regpress.pipeline import run
from regpress.pipeline.plan.json_schema import classes_of
from regpress.pipeline.plan.sections import SECTIONS
from regpress.pipeline.request import Request
from regpress.spec.loader import load_tree
from support import REFERENCE, Project, read

ROWS = read((REFERENCE / "panel.csv").read_bytes()).take(slice(30))
WHOLE_BUILDS = settings(max_examples=settings().max_examples // 2)
NAMES = [name for name in FUNCTIONS if name[0].isalpha()]
ATOMS = st.sampled_from(
    [
        "x",
        "z",
        "kind",
        "firm",
        "year",
        "0",
        "1",
        "2",
        "-1",
        "0.5",
        "1e308",
        "NA",
        "Inf",
        "TRUE",
        "'a'",
        "''",
        "c()",
        "1:3",
        "diag(2)",
        "cbind(x, z)",
        "as.Date('2020-01-31')",
        "factor(kind)",
    ]
)


def soup(*tokens, size=14):
    return st.lists(st.sampled_from(tokens), max_size=size).map("".join)


def calls(inner):
    operators = st.sampled_from([name for name in FUNCTIONS if not name[0].isalpha() and name not in "([!"])
    called = st.builds(
        lambda name, args: f"{name}({', '.join(args)})", st.sampled_from(NAMES), st.lists(inner, max_size=4)
    )
    return called | st.builds("({} {} {})".format, inner, operators, inner) | st.builds("{}[{}]".format, inner, inner)


EXPRESSIONS = st.recursive(ATOMS, calls, max_leaves=6)


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("fuzz"))


def assert_explained(project):
    outcome = run.check(Request(project.spec))
    assert bool(outcome.status) == bool(outcome.faults)


@given(EXPRESSIONS | soup(*"()[],+-^%!=<>&|~`'\"\\.$: x1e", "%in%", "log", "\n"), st.booleans())
def test_expressions(source, is_grouped):
    with suppress(Fault):
        check_calls(tree := parse(source))
        scope = ROWS.scope({}, stream=Stream.seeded(1), groups=ROWS.groups(["firm"]) if is_grouped else None)
        assert evaluate(tree, scope).values.dtype == float


@WHOLE_BUILDS
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["+", "+", "*", ":", "-", "/", "|", "^", "~", "%in%"]),
            ATOMS | EXPRESSIONS | st.sampled_from([".", "i(year, treated)", "offset(w)", "lag(x)", "q"]),
        ),
        min_size=1,
        max_size=4,
    ),
    st.sampled_from(["y", "event", "kind", "count"]),
    st.sampled_from(
        [
            {},
            {"se": "HC3"},
            {"se": {"cluster": "firm", "type": "CR2"}},
            {"family": "poisson"},
            {"family": "logit"},
            {"weights": "w"},
        ]
    ),
)
def test_formulas(scratch, links, outcome, keys):
    formula = f"{outcome} ~ " + " ".join(f"{operator} {term}" for operator, term in links).partition(" ")[2]
    spec = {
        "data": {"d": {"file": "panel.csv", "panel": {"unit": "firm", "time": "year"}}},
        "models": {"m": {"formula": formula, **keys}},
    }
    scratch.write(
        "spec.yaml",
        yaml.safe_dump(
            spec | {"tables": {"t": {"models": "m"}}, "analyses": {"a": {"kind": "slopes", "model": "m", "of": "x"}}}
        ),
    )
    assert_explained(scratch)


@given(st.text(max_size=30) | soup(*"{}[]:,-?&*!|>'\"#\\% \n\t", "a", "  ", ": ", "<<", "---", size=25))
def test_yaml(text):
    with suppress(Fault):
        assert isinstance(load_tree(text, "spec.yaml", Faults()), dict)


@given(
    st.binary(max_size=40)
    | soup(
        *',;\t "\n\n\r',
        "a",
        "b",
        "1",
        "2.5",
        "3,5",
        "NA",
        "007",
        "1/2/2020",
        "Total",
        "Source: x",
        "$",
        "-",
        "é",
        size=40,
    )
)
def test_data_files(data):
    with suppress(Fault):
        frame = read(data)
        assert {len(column) for column in frame.columns.values()} <= {frame.rows}


SPEC = yaml.safe_load("""
title: T
params: {p: 1}
labels: {x: X}
term_sets: {s: [z]}
defaults: {tables: {digits: 3}}
data:
  d: {file: panel.csv, steps: [{filter: firm < 9}, {mutate: {v: x + 1}}]}
  s: {seed: 1, let: {n: 9}, simulate: {x: rnorm(n), y: rnorm(n)}, save: csv}
models:
  m: {data: d, formula: y ~ x + kind + ..s, se: {cluster: firm}}
  n: {data: s, formula: y ~ x}
analyses:
  a: {kind: predictions, model: m, over: x, points: 5}
  b: {kind: monte_carlo, models: n, term: x, truth: 0, replications: 3}
  c: {kind: test, model: m, terms: x}
  e: {kind: compute, columns: {b: coef(m)}}
tables:
  t: {models: [m, m]}
  u: {kind: summary, data: d, columns: [x, kind]}
  v: {kind: balance, data: d, by: kind, columns: x}
  w: {kind: data, data: a}
  x: {kind: correlation, data: s}
figures:
  f: {kind: scatter, data: d, x: x, y: y}
  g: {kind: curve, data: a}
  h: {kind: coefficients, model: m}
numbers: {rows: models.m.nobs}
assertions: {some: models.m.nobs > 0}
document: {formats: [html, tex]}
""")
KINDS = {section: classes_of(SECTIONS[section].kinds) for section in SECTIONS}
WORDS = (
    st.sampled_from(
        ["x", "kind", "firm", "m", "d", "a", "s", "", "a.b", "m.first_stage", "log", "ci", "{{ params.p }}", "$", "*"]
    )
    | ATOMS
)
VALUES = st.recursive(
    WORDS | st.sampled_from([None, True, 0, 1, 2, -1, 0.5, 1e9]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=4,
)


@WHOLE_BUILDS
@given(st.data())
def test_specs(scratch, data):
    spec = copy.deepcopy(SPEC)
    section = data.draw(st.sampled_from([*SECTIONS, *SECTIONS, "top", "steps"]))
    spec["figures"] = spec["figures"] if section == "figures" else {}
    if section == "top":
        spec[data.draw(st.sampled_from([*spec, "editions", "for_each"]))] = data.draw(VALUES)
    elif section == "steps":
        verb = data.draw(st.sampled_from(list(VERBS)))
        spec["data"]["d"]["steps"].append({verb: data.draw(VALUES), **data.draw(st.sampled_from([{}, {"by": "kind"}]))})
    else:
        name = data.draw(st.sampled_from(list(spec[section])))
        entry = spec[section][name]
        spec[section] = {name: entry} if section in ("tables", "figures") else spec[section]
        kind = KINDS[section][entry.get("kind", SECTIONS[section].default_kind)]
        entry |= data.draw(st.dictionaries(st.sampled_from(kind.keys()), VALUES, min_size=1, max_size=2))
    scratch.write("spec.yaml", yaml.safe_dump(spec, sort_keys=False))
    assert_explained(scratch)


@WHOLE_BUILDS
@given(
    soup(
        *[
            "\n",
            "\n\n",
            " ",
            "    ",
            "# ",
            "- ",
            "1. ",
            "> ",
            "|",
            "|---|\n",
            "*",
            "`",
            "```",
            "$",
            "$$",
            "\\(",
            "\\)",
            "\\",
            "x",
            "[",
            "]",
            "(u)",
            "!",
            "[^a]",
            "[^a]: ",
            "^[",
            "{#a}",
            "<!--",
            "-->",
            "Table: ",
            "\n\\newcommand{\\x}[1]{\\x #1}\n",
            "\n(a) ",
            "\n  i. ",
            "\n\\newpage\n",
        ],
        *[
            "{{ 1 }}",
            "{{ table('t') }}",
            "{{ ref('a') }}",
            "{{ ref('t') }}",
            "{{ equation('m') }}",
            "{{ appendix() }}",
            "{% call tip() %}",
            "{% call solution() %}",
            "{% endcall %}",
            "{{",
            "{{ models }}",
        ],
        size=12,
    )
)
def test_bodies(scratch, body):
    scratch.write("body.md", body)
    scratch.write(
        "spec.yaml",
        "data: {d: {file: panel.csv}}\nmodels: {m: {formula: y ~ x}}\ntables: {t: {models: m}}\n"
        "document: {body: body.md}",
    )
    assert_explained(scratch)
