import pytest

from support import PANEL

MODEL = "models:\n  m: {formula: y ~ x}\n"


def test_all_faults_come_at_once_with_line_value_and_cure(project):
    said = project.refuse(
        PANEL,
        """
        models:
          a: {formula: y ~ x, wieghts: w}
          b: {formula: y ~ xx}
          c: {formula: y ~ x}
        tables:
          t: {models: [c], digits: many}
          u: {models: [cc]}
        figurs: {}
        """,
    ).splitlines()
    assert said == [
        "spec.yaml:4: unknown key 'wieghts'; did you mean 'weights'?",
        "spec.yaml:5: there is no column 'xx'; did you mean x?",
        "spec.yaml:8: `digits` must be a whole number, not 'many'",
        "spec.yaml:9: there is no model 'cc'; did you mean 'c'?",
        "spec.yaml:10: unknown key 'figurs'; did you mean 'figures'?",
    ]
    assert not project.out.exists()


@pytest.mark.parametrize(
    ("spec", "line", "words"),
    [
        ("title: a\ntitle: b", 2, "repeated"),
        ("title: a\n\tauthor: b", 2, "spaces, not tabs"),
        ('title: "$\\beta$"', 1, "single quotes"),
        ("title: {{ params.a }}", 1, "quotes"),
        ("title: '{{ params.regoin }}'\nparams: {region: a}", 1, "did you mean 'region'"),
        ("title: $\\bta$", 1, "bta"),
        ("- a\n- b", 1, "key: value"),
        ("```yaml\ntitle: a\n```", 1, "backticks"),
        (PANEL + "models:\n  m: {formula: y ~ x, se: robbust}", 4, "`se` cannot be 'robbust'"),
        (PANEL + "models:\n  m: {formula: y ~ x, subset: x > 0}", 4, "write `where`"),
        (PANEL + "models:\n  m: {formula: y ~ x, se: cluster}", 4, "se: {cluster: COLUMN}"),
        (PANEL + "models:\n  m: {formula: y ~ x, se: {cluster: ~firm}}", 4, "write firm"),
        (PANEL + "models:\n  m: {formula: 'y ~ splines::ns(x, 3)'}", 4, "leave out the package's name"),
        (PANEL + "models:\n  m: {formula: y ~ d(x)}", 4, "write diff(x)"),
        (PANEL + "models:\n  m: {formula: y ~ x + cluster(firm)}", 4, "se: {cluster: COLUMN}"),
        (PANEL + "models:\n  m: {formula: y ~ x, family: ologit}", 4, "write ordered_logit"),
        ("data: [a]", 1, "`data` must be"),
        ("data:\n  d: panel.csv", 2, "file: my.csv"),
        ("data:\n  d: {file: pannel.csv}", 2, "did you mean 'panel.csv'"),
        ("data:\n  my data: {file: panel.csv}", 2, "my_data"),
        ("data:\n  a: {from: b}\n  b: {from: a}", 2, "cycle"),
        (PANEL + "models:\n  a: {extends: b}\n  b: {extends: a}", 4, "cycle"),
        (PANEL + "models:\n  m:\n    formula: y ~ x\n    where: ! treated", 6, "quotes"),
        (PANEL + "models:\n  m: {formula: y ~ poly(x, 2)}", 4, "quotes"),
        (PANEL + "models:\n  m: {formula: y ~ ..controls}", 4, "term set"),
        (PANEL + "  e: {from: d}\n" + MODEL, 5, "d or e"),
        (PANEL + MODEL + "analyses:\n  d: {kind: estimates, model: m}", 6, "already"),
        (PANEL + MODEL + "analyses:\n  a: {kind: slope, model: m}", 6, "did you mean 'slopes'"),
        (PANEL + MODEL + "defaults:\n  tables: {digts: 3}", 6, "did you mean 'digits'"),
        (PANEL + MODEL + "defaults:\n  digits: 3", 6, "put it under"),
        (PANEL + MODEL + "tables:\n  t: {models: [m], omit: [xx]}", 6, "xx"),
        (PANEL + MODEL + "tables:\n  t: {models: [m.female]}", 6, "female"),
        (PANEL + MODEL + "numbers:\n  r2: models.m.r_squared", 6, "letters only"),
        (PANEL + MODEL + "numbers:\n  slope: models.m.coef.xx", 6, "did you mean 'x'"),
        ("params: {solutions: 'no'}", 1, "true or false"),
    ],
)
def test_a_mistake_names_its_line_and_cure(project, spec, line, words):
    said = project.refuse(spec)
    assert f"spec.yaml:{line}:" in said and words in said, said


def test_an_alias_bomb_is_refused(project):
    levels = [f"k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * 9)}]" for n in range(1, 12)]
    assert "limit" in project.refuse("\n".join(["k0: &k0 [x]", *levels]))


def test_words_that_yaml_would_retype_stay_text(project):
    project.build(
        """
        data:
          d:
            csv: |
              y,g
              1,no
              2,NO
              4,on
              3,no
              6,on
            factors: {g: [on, no, NO]}
        models:
          m: {formula: y ~ g}
        tables:
          t: {models: {True: m, 01001: m}, stars: [1e-3]}
        """
    )
    assert list(project.model()["terms"]) == ["(Intercept)", "gno", "gNO"]
    assert "True 01001" in project.lines() and "* p < 0.001" in project.lines()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_spec_as_windows_saves_it(project, encoding):
    project.write(
        "spec.yaml",
        (PANEL + MODEL + "tables:\n  t: {models: [m], caption: Größe}\n").replace("\n", "\r\n").encode(encoding),
    )
    assert project.build().lines()[0] == "Größe"


def test_a_spec_pasted_from_a_web_page_keeps_non_breaking_spaces_only_in_its_text(project):
    project.build(PANEL, MODEL, "tables:\n\xa0\xa0t:\n\xa0 \xa0 models:\xa0m\n    caption:\xa0Part\xa01")
    assert project.text("tables/t.txt").startswith("Part\xa01")


def test_own_keys_win_over_extended_ones_and_those_over_defaults(project):
    project.build(
        PANEL,
        """
        term_sets: {controls: [z, q]}
        defaults:
          models: {se: HC1, weights: w}
        models:
          base: {formula: y ~ x + ..controls | firm, se: HC0}
          heir: {extends: base, formula: log(w) ~ . - q, weights: null}
        """,
    )
    heir = project.model("heir")
    assert (list(heir["terms"]), heir["outcome"], list(heir["effects"])) == (["x", "z"], "log(w)", ["firm"])
    assert (heir["se"]["kind"], heir["weights"], project.model("base")["weights"]) == ("HC0", "", "w")
