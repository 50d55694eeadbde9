"""A spec that could mean something other than its author meant is refused, and the cure in the message works."""

import re

import pytest

from model_support import dataset
from support import PANEL, REFERENCE

D = dataset()
SOUTH = D["region"].values == D["region"].levels.index("south")
LATE = D["year"].values > 2004
TREATED = D["treated"].values == 1


def with_where(where, inherited='region == "south" | year > 2004', source="defaults"):
    if source == "defaults":
        return f"{PANEL}defaults:\n  where: {inherited}\nmodels:\n  m:\n    formula: q ~ z\n    where: {where}"
    return (
        f"{PANEL}models:\n  base: {{formula: q ~ z, where: {inherited}}}\n  m:\n    extends: base\n    where: {where}"
    )


@pytest.mark.parametrize("source", ["defaults", "extends"])
@pytest.mark.parametrize(
    ("where", "rows"),
    [
        (". & treated == 1", (SOUTH | LATE) & TREATED),
        ("'!.'", ~(SOUTH | LATE)),
        ("{replace: treated == 1}", TREATED),
        ('region != "south" & year <= 2004 & treated == 1', ~SOUTH & ~LATE & TREATED),
        ("", SOUTH | ~SOUTH),
    ],
)
def test_where_narrows_or_replaces_the_inherited_one(project, source, where, rows):
    assert project.build(with_where(where, source=source)).model()["fit"]["nobs"] == rows.sum()


@pytest.mark.parametrize("source", ["defaults", "extends"])
def test_a_where_that_would_lose_the_inherited_one_is_refused_with_both_cures(project, source):
    said = project.refuse(with_where("treated == 1 | year == 2001", source=source))
    asked = TREATED | (D["year"].values == 2001)
    for cure, rows in zip(re.findall(r"`where: (.*?)`", said), [(SOUTH | LATE) & asked, asked], strict=True):
        assert project.build(with_where(cure, source=source)).model()["fit"]["nobs"] == rows.sum()


def test_conditions_narrow_through_defaults_and_two_models(project):
    project.build(
        PANEL,
        """
        defaults: {where: region == "south"}
        models:
          late: {formula: q ~ z, where: . & year > 2004}
          m: {extends: late, where: . & treated == 1}
          same: {extends: m}
        """,
    )
    assert project.model()["fit"]["nobs"] == project.model("same")["fit"]["nobs"] == (SOUTH & LATE & TREATED).sum()


def test_a_condition_on_a_column_called_t_is_not_lost(project):
    spec = """
    data: {d: {file: panel.csv, steps: [mutate: {T: treated, late: year > 2004}]}}
    defaults: {where: %s}
    models: {m: {formula: q ~ z, where: late == F}}
    """
    assert "would drop the condition" in project.refuse(spec % "T == 1")
    assert project.build(spec % "late == T").model()["fit"]["nobs"] == (~LATE).sum()


def test_a_dot_needs_an_inherited_condition(project):
    assert "none applies here" in project.refuse(PANEL, "models: {m: {formula: q ~ z, where: . & year > 2004}}")


@pytest.mark.parametrize("terms", ["z * z", "z:z", "z * w * z", "log(w):z:log(w)"])
def test_a_variable_times_itself_is_refused_with_its_square(project, terms):
    cure = project.refuse(PANEL, f"models:\n  m:\n    formula: q ~ {terms}").rpartition("write ")[2]
    project.build(PANEL, f"models:\n  m:\n    formula: q ~ {cure}")
    assert [term for term in project.model()["terms"] if term.endswith("^2)")]


def test_sums_may_share_variables_in_a_product(project):
    project.build(PANEL, "models: {m: {formula: q ~ (z + w) * (z + w)}}")
    assert list(project.model()["terms"]) == ["(Intercept)", "z", "w", "z:w"]


def table_with(line, formula="q ~ z"):
    return f"{PANEL}models:\n  m:\n    formula: {formula}\ntables:\n  t:\n    models: m\n    {line}"


@pytest.mark.parametrize("formula", ["q ~ z ## kind", "q ~ z ##kind", "q ~ z # kind", "q ~ z # c.w + year"])
def test_statas_interactions_are_not_lost_as_comments(project, formula):
    assert "write Stata's a ## b as a * b" in project.refuse(table_with("", formula))


@pytest.mark.parametrize(
    "formula", ["q ~ z # the baseline", "q ~ z # + w", "q ~ z # kind comes later", "q ~ z  # kind"]
)
def test_a_formula_may_have_a_comment(project, formula):
    assert list(project.build(table_with("", formula)).model()["terms"]) == ["(Intercept)", "z"]


@pytest.mark.parametrize(
    ("line", "message", "cured", "shown"),
    [
        ("caption: Growth by # of firms", "put quotes", "caption: 'Growth by # of firms'", "Growth by # of firms"),
        ("caption: Growth # check this", "two spaces", "caption: Growth  # check this", "Growth"),
        ("notes: N is {{ models.m.nobs }} # rows", "put quotes", "notes: 'N is {{ models.m.nobs }} # rows'", "# rows"),
        ("notes: [In dollars, hourly]", "loses its comma", "notes: ['In dollars, hourly']", "In dollars, hourly"),
        ("notes: [From Boston, Mass.]", "loses its comma", "notes: [From Boston., Mass.]", "From Boston. Mass."),
        ("extra_rows: {Firms: [1,234]}", "loses its comma", "extra_rows: {Firms: ['1,234']}", "Firms 1,234"),
    ],
)
def test_text_that_yaml_cuts_short_is_refused(project, line, message, cured, shown):
    assert message in project.refuse(table_with(line))
    assert shown in " ".join(project.build(table_with(cured)).lines())


def figure_with(line):
    return f"{PANEL}figures:\n  f:\n    kind: scatter\n    x: z # the regressor\n    y: q\n    formats: svg\n    {line}"


def test_numbers_need_no_space_after_their_commas_nor_columns_two_before_a_comment(project):
    lists = "x_limits: [0,500]\n    x_breaks: [0,250,500]\n    vline: [100,200]"
    tight = project.build(figure_with(lists)).text("plots/f.svg")
    assert tight == project.build(figure_with(lists.replace(",", ", "))).text("plots/f.svg")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("x_breaks: [500, 1,000]", "1,000 is two numbers"),
        ("vline: [1,500, 2,500]", "1,500 is two numbers"),
        ("layers:\n      - geom: text\n        x: 0\n        y: 0\n        label: Ward #3", "put quotes"),
    ],
)
def test_a_figures_number_or_words_that_yaml_cuts_short_are_refused(project, line, message):
    assert message in project.refuse(figure_with(line))


def test_a_colour_is_not_lost_as_a_comment(project):
    assert "put quotes around it" in project.refuse(PANEL, "theme:\n  colors: #1b9e77")


@pytest.mark.parametrize("code", ["0", "9999", "-1"])
@pytest.mark.parametrize(
    "keys", ["formula: 'y ~ sunab(first, year) | firm + year'", "formula: y ~ 1, kind: did, cohort: first"]
)
def test_an_unknown_cohort_is_not_taken_for_never_treated(project, code, keys):
    def spec(first, where="TRUE"):
        return f"""
        data:
          d:
            file: {REFERENCE / "adoption.csv"}
            panel: {{unit: firm, time: year}}
            steps: [mutate: {{first: "{first}"}}]
        models:
          m: {{{keys}, aggregate: overall, where: "{where}"}}
        """

    coded = f"ifelse(firm <= 3, NA, coalesce(na_if(cohort, 0), {code}))"
    assert "where: '!is.na(first)'" in project.refuse(spec(coded))
    cured = project.build(spec(coded, "!is.na(first)")).model()["terms"]["ATT"]["estimate"]
    assert cured == pytest.approx(
        project.build(spec("na_if(cohort, 0)", "firm > 3")).model()["terms"]["ATT"]["estimate"]
    )


def test_a_later_cohort_in_a_short_panel_is_no_code_for_never(project):
    spec = f"""
    data:
      d:
        file: {REFERENCE / "adoption.csv"}
        panel: {{unit: firm, time: year}}
        steps: [filter: year >= 2002 & year <= 2003, mutate: {{first: "ifelse(firm <= 3, %s, na_if(cohort, 0))"}}]
    models: {{m: {{formula: y ~ 1, kind: did, cohort: first, aggregate: overall}}}}
    """
    later, never = (project.build(spec % cohort).model()["terms"]["ATT"]["estimate"] for cohort in (2012, "NA"))
    assert later == never


def with_mutated(column, model, analysis="kind: estimates"):
    return f"""
    data:
      d: {{file: panel.csv, panel: {{unit: firm, time: year}}, steps: [{column}]}}
    models: {{m: {{{model}}}}}
    analyses: {{a: {{model: m, {analysis}}}}}
    """


@pytest.mark.parametrize("analysis", ["kind: slopes", "kind: slopes, of: z", "kind: predictions, over: z"])
def test_a_square_from_mutate_is_not_held_while_its_root_varies(project, analysis):
    said = project.refuse(with_mutated("mutate: {square: z^2}", "formula: q ~ z + square", analysis))
    assert "write I(z^2) in its place" in said
    project.build(with_mutated("mutate: {square: z^2}", "formula: q ~ z + I(z^2)", analysis))


@pytest.mark.parametrize(("square", "formula"), [("Z^2", "q ~ z + square"), ("z^2", "q ~ Z + Square")])
def test_a_square_from_mutate_is_known_in_any_letter_case(project, square, formula):
    said = project.refuse(with_mutated(f"mutate: {{square: {square}}}", f"formula: {formula}", "kind: slopes"))
    assert f"write I({square}) in its place" in said


def test_a_long_chain_of_mutated_columns_is_followed_once(project):
    chain = ", ".join(f"v{index}: (v{index - 1} + v{index - 2}) / 2" for index in range(2, 61))
    said = project.refuse(with_mutated(f"mutate: {{v0: z, v1: z^2, {chain}}}", "formula: q ~ z + v60", "kind: slopes"))
    assert "makes v60 from z" in said


@pytest.mark.parametrize("column", ["mutate: {v: lag(z)}", "{mutate: {v: mean(z)}, by: firm}", "mutate: {v: z - w}"])
def test_a_column_that_can_stay_while_another_varies_is_held(project, column):
    project.build(with_mutated(column, "formula: q ~ z + v", "kind: slopes, of: z"))
    assert project.column("a", "estimate") == [pytest.approx(project.model()["terms"]["z"]["estimate"])]


def test_a_product_from_mutate_is_not_left_out_of_a_permutation(project):
    column = "mutate: {product: treated * z}"
    said = project.refuse(with_mutated(column, "formula: q ~ treated + z + product, se: {permute: treated}"))
    assert "such as treated:x" in said
    project.build(with_mutated(column, "formula: q ~ treated + z + treated:z, se: {permute: treated, draws: 99}"))


@pytest.mark.parametrize(
    ("name", "term"),
    [
        ("i.year", "factor(year)2002"),
        ("ib2002.year", 'relevel(factor(year), ref = "2002")2001'),
        ("c.z", "z"),
        ("L.z", "lag(z)"),
        ("log_w", "log(w)"),
        ("z_sq", "I(z^2)"),
    ],
)
def test_a_derived_name_is_not_offered_its_plain_column(project, name, term):
    cure = project.refuse(table_with("", f"q ~ {name}")).rpartition("write ")[2]
    assert term in project.build(table_with("", f"q ~ {cure}")).model()["terms"]


@pytest.mark.parametrize("cluster", ["firm + year", "~firm + year", "firm * year"])
def test_clusters_are_not_the_sums_of_two_columns(project, cluster):
    def spec(cluster):
        return (
            f"{PANEL}models:\n  m:\n    formula: q ~ z\n    se:\n      cluster: {cluster}\ntables: {{t: {{models: m}}}}"
        )

    assert "write [firm, year], or for a group of each combination firm^year" in project.refuse(spec(cluster))
    assert list(project.build(spec("[firm, year]")).model()["se"]["clusters"]) == ["firm", "year"]
    pairs = len(set(zip(D["treated"].values, D["year"].values)))
    assert f"clustered by treated × year ({pairs} clusters)" in " ".join(project.build(spec("treated^year")).lines())


@pytest.mark.parametrize(
    ("model", "test", "cure", "cured_model", "cured_test", "restrictions"),
    [
        ("q ~ z + w", "hypotheses: z = w = 0", "[z = w, w = 0]", "q ~ z + w", "hypotheses: [z = w, w = 0]", 2),
        ("q ~ z * kind", "terms: z*kind", "write z:kind", "q ~ z * kind", "terms: z:kind", 2),
        ("y ~ z + (x = q)", "terms: x", "| x ~ q", "y ~ z | x ~ q", "terms: x", 1),
    ],
)
def test_statas_notation_is_led_to_the_same_meaning(project, model, test, cure, cured_model, cured_test, restrictions):
    def spec(formula, test):
        return f"{PANEL}models: {{m: {{formula: {formula}}}}}\nanalyses: {{a: {{kind: test, model: m, {test}}}}}"

    assert cure in project.refuse(spec(model, test))
    assert project.build(spec(cured_model, cured_test)).column("a", "df1") == [restrictions]
