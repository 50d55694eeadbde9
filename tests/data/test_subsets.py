"""The `subsets` step. Expected rows are read off the five in `PEOPLE`."""

import pytest

from regpress.notices import limits

PEOPLE = "id,city,sex,age\n1,c,f,20\n2,b,f,\n3,c,m,40\n4,b,m,50\n5,c,f,60\n"


def spec(project, steps, keys=""):
    project.write("people.csv", PEOPLE)
    return f"data:\n  d:\n    file: people.csv\n    save: csv\n    {keys}\n    steps: [{steps}]"


def columns(project, steps, *names):
    project.build(spec(project, steps))
    return [project.column("d", name) for name in names]


def test_each_subset_gives_its_rows_in_turn_and_a_missing_condition_is_false(project):
    step = '{subsets: {Old: age > 30, All: true, Young women: [sex == "f", age < 30]}}'
    ids, names = columns(project, step, "id", "subset")
    assert ids == [3, 4, 5, 1, 2, 3, 4, 5, 1]
    assert names == ["Old"] * 3 + ["All"] * 5 + ["Young women"]
    assert project.text("data/d.csv").splitlines()[0] == "id,city,sex,age,subset"


def test_groups_and_names_keep_the_order_written_and_a_name_may_stand_in_two_groups(project):
    steps = """{subsets: {Total: true, Women: {Chicago: [sex == "f", city == "c"], Boston: [sex == "f", city == "b"]},
        Men: {Chicago: [sex == "m", city == "c"]}}, names_to: sample},
        {summarize: {ids: sum(id)}, by: [sample_group, sample]}"""
    assert columns(project, steps, "sample_group", "sample", "ids") == [
        ["Total", "Women", "Women", "Men"],
        ["Total", "Chicago", "Boston", "Chicago"],
        [15, 6, 2, 3],
    ]


def test_by_groups_the_conditions(project):
    assert columns(project, "{subsets: {First: id == min(id), Last: id == max(id)}, by: city}", "id") == [[1, 2, 4, 5]]


def test_a_name_may_hold_a_parameter(project):
    project.build("params: {age: 45}", spec(project, "{subsets: {'Over {{ params.age }}': age > params.age}}"))
    assert project.column("d", "subset") == ["Over 45"] * 2


def test_a_panel_holds_in_the_conditions_and_not_after(project):
    panel = "panel: {time: id}"
    step = "{subsets: {All: true, Later: '!is.na(lag(sex, 2))'}}"
    assert project.build(spec(project, step, panel)).column("d", "id") == [1, 2, 3, 4, 5, 3, 4, 5]
    lagged = "{mutate: {earlier: lag(id)}}"
    project.build(spec(project, f"{step}, {{panel: {{unit: subset, time: id}}}}, {lagged}", panel))
    assert project.column("d", "earlier") == [None, 1, 2, 3, 4, None, 3, 4]


def test_a_monte_carlo_study_takes_the_subsets_again_in_each_replication(project):
    study = """
    data:
      sim: {seed: 1, simulate: {x: rnorm(40), y: x + rnorm(40)}, steps: [STEP]}
      d: {from: draws, steps: [select: estimate], save: csv}
    models: {m: {data: sim, formula: y ~ x, where: WHERE}}
    analyses: {draws: {kind: monte_carlo, model: m, term: x, truth: 1, replications: 5, each_draw: true}}
    """
    expected = project.build(study.replace("STEP", "").replace("WHERE", "x > 0")).column("d", "estimate")
    project.build(study.replace("STEP", "subsets: {All: true, High: x > 0}").replace("WHERE", 'subset == "High"'))
    assert project.column("d", "estimate") == pytest.approx(expected) and len(set(expected)) == 5


def test_a_split_model_has_a_fit_for_each_subset(project):
    step = '{subsets: {All: true, Chicago: city == "c"}}'
    project.build(
        spec(project, step), "models: {m: {formula: id ~ 1, split: subset}}\ntables: {t: {models: m, formats: txt}}"
    )
    assert "Num. obs. 5 3" in project.lines()


@pytest.mark.parametrize(
    ("step", "message", "cured"),
    [
        ("subsets: {A: true, B: age > 99}", "the subset 'B' has no rows", "subsets: {A: true}"),
        ("subsets: {G: {B: age > 99}}", "the subset 'B' of 'G' has no rows", "subsets: {G: {B: age > 9}}"),
        ("subsets: {A: true}, names_to: city", "choose another `names_to`", "subsets: {A: true}, names_to: part"),
        ("subsets: {A: age}", "is not true or false", "subsets: {A: age > 0}"),
        ("subsets: {A: agee > 1}", "did you mean age?", "subsets: {A: age > 1}"),
        ("subsets: {}", "`subsets` needs a condition", "subsets: {All: true, Young: age < 30}"),
        ("subsets: {G: {}}", "'G' needs a condition", "subsets: {G: {All: true, Young: age < 30}}"),
        ("subsets: {A: []}", "'A' needs a condition", "subsets: {A: true}"),
        ("subsets: {G: {H: {A: true}}}", "`H` must be a single value", "subsets: {H: {A: true}}"),
        ("subsets: [age > 1]", "`key: value` pairs", "subsets: {A: age > 1}"),
    ],
)
def test_a_mistake_is_refused_with_its_cure(project, step, message, cured):
    assert message in project.refuse(spec(project, f"{{{step}}}"))
    project.build(spec(project, f"{{{cured}}}"))


def test_too_many_rows_are_refused(project, monkeypatch):
    monkeypatch.setattr(limits, "ROWS", 12)
    message = project.refuse(spec(project, "{subsets: {A: true, B: true, C: true, D: true}}"))
    assert "the subsets up to 'C' would have 15 rows and the limit is 12" in message
