"""Stacked imputations and overlapping subsets are never counted as one sample."""

import shutil

import pytest

from support import REFERENCE

FILE = "data:\n  d: {file: imputed.csv}"
IMPUTED = "data:\n  d:\n    file: imputed.csv\n    steps: [filter: .imp == 0, select: [arm, x, y, z], impute: 3%s]"
SUBSETS = "data:\n  d: {file: imputed.csv, steps: [filter: .imp == 1, subsets: {All: true, Drug: arm == 'drug'}%s]}"
MODEL = "models:\n  m: {formula: y ~ x%s}"


@pytest.fixture(autouse=True)
def _imputed(project):
    shutil.copy(REFERENCE / "imputed.csv", project.folder)


@pytest.mark.parametrize("name", [".imp", "_mi_m", "Imputation_"])
def test_a_model_of_another_programs_imputations_must_pool(project, name):
    project.write("imputed.csv", (REFERENCE / "imputed.csv").read_text().replace(".imp", name))
    assert f"add `imputations: {name}`" in project.refuse(FILE, MODEL % "")
    assert project.build(FILE, MODEL % f", imputations: {name}").model()["fit"]["nobs"] == 96
    table = "tables:\n  t: {kind: summary, columns: z, formats: txt%s}"
    cure = project.refuse(FILE, table % "").split("add the step `")[1].split("` for")[0]
    assert "z 96" in " ".join(project.build(FILE, table % f", steps: [{{{cure}}}]").lines())


def test_a_large_file_is_known_though_its_imputation_column_is_not_named(project):
    rows = "".join(f"{row % 97}.5,{row % 89}.25,{'note' * 8},{row % 2 + 1}\n" for row in range(50_000))
    project.write("imputed.csv", "y,x,note,.imp\n" + rows)
    assert "add `imputations: .imp`" in project.refuse(FILE, MODEL % "")


def test_statas_partial_imputations_are_refused(project):
    rows = "y,x,_mi_m,_mi_id,_mi_miss\n1,1,0,1,0\n2,3,0,2,0\n3,,0,3,1\n3,2,1,3,\n3,4,2,3,\n"
    project.write("imputed.csv", rows)
    for keys in ("", ", imputations: _mi_m"):
        assert "mi convert flong" in project.refuse(FILE, MODEL % keys)


@pytest.mark.parametrize("steps", ["", ", rename: {copy: .imp}", ", mutate: {x: x * 2}, arrange: x"])
def test_a_model_of_the_step_impute_pools(project, steps):
    fit = project.build(IMPUTED % steps, MODEL % "").model()["fit"]
    assert (fit["nobs"], fit["imputations"]) == (96, 3)


def test_one_imputation_can_be_fitted(project):
    assert "imputations" not in project.build(IMPUTED % "", MODEL % ", where: .imp == 2").model()["fit"]
    assert project.build(IMPUTED % "", MODEL % ", split: .imp").model("m.3")["fit"]["nobs"] == 96


@pytest.mark.parametrize("data", [FILE, IMPUTED % "", SUBSETS % ""])
@pytest.mark.parametrize(
    "part",
    [
        "tables:\n  t: {kind: summary, columns: x}",
        "tables:\n  t: {kind: balance, columns: x, by: arm}",
        "figures:\n  f: {kind: flow}",
        "figures:\n  f: {kind: survival, time: abs(x), at_risk: true}",
        "analyses:\n  a: {kind: survival, time: abs(x)}",
        "analyses:\n  a: {kind: comparison, of: x, by: arm}",
        "analyses:\n  a: {kind: cronbach_alpha, items: [x, y, z]}",
        "tables:\n  t: {kind: summary, steps: [summarize: {x: mean(x)}]}",
        "tables:\n  t: {kind: data, steps: [mutate: {rows: n()}]}",
        "figures:\n  f: {kind: histogram, x: z}",
        "figures:\n  f: {kind: scatter, x: x, y: y, color: arm}",
        "analyses:\n  a: {kind: compute, data: d, columns: {rows: length(x)}}",
        "numbers: {rows: data.d | length}",
    ],
)
def test_nothing_counts_a_stack_as_one_sample(project, data, part):
    assert "would count" in project.refuse(data, part)


def test_versions_that_are_kept_apart_can_be_shown(project):
    project.build(
        SUBSETS % "" + "\n  s: {from: d, steps: [{summarize: {rows: n()}, by: subset}]}",
        "figures:\n  f: {kind: histogram, data: d, x: z, facet: subset}",
        "numbers: {most: data.s.rows | max}",
        "assertions: [numbers.most == 96]",
    )


def test_a_model_of_overlapping_subsets_must_be_split(project):
    assert "add `split: subset`" in project.refuse(SUBSETS % "", MODEL % "")
    assert project.build(SUBSETS % "", MODEL % ", split: subset").model("m.Drug")["fit"]["nobs"] == 48
    assert project.build(SUBSETS % "", MODEL % ", where: subset == 'All'").model()["fit"]["nobs"] == 96


def test_one_name_in_two_groups_is_two_subsets(project):
    groups = "{A: {Low: x < 0, High: x >= 0}, B: {Low: z < 0, High: z >= 0}}"
    data = f"data:\n  d: {{file: imputed.csv, steps: [filter: .imp == 1, subsets: {groups}]}}"
    assert "split: paste(subset_group, subset)" in project.refuse(data, MODEL % ", split: subset")
    project.build(data, MODEL % ", split: 'paste(subset_group, subset)'")
    assert project.build(data, MODEL % ", where: subset_group == 'A'").model()["fit"]["nobs"] == 96


@pytest.mark.parametrize(
    "data",
    [
        IMPUTED % ", select: [x, y]",
        SUBSETS % ", select: [x, y]",
        SUBSETS % ", rename: {sample: subset}",
        SUBSETS % ", mutate: {subset: tolower(subset)}",
        "data:\n  d: {file: imputed.csv, steps: [mutate: {k: 1}, select: [x, y]]}",
    ],
)
def test_steps_do_not_hide_a_stack(project, data):
    assert "would count" in project.refuse(data, MODEL % "")


def test_imputations_of_subsets_pool_within_each(project):
    data = IMPUTED % ", subsets: {All: true, Drug: arm == 'drug'}"
    assert "add `split: subset`" in project.refuse(data, MODEL % "")
    fit = project.build(data, MODEL % ", split: subset").model("m.Drug")["fit"]
    assert (fit["nobs"], fit["imputations"]) == (48, 3)


@pytest.mark.parametrize(
    ("kept", "step"),
    [("[.id, x]", "join: {data: other, on: .id}"), ("[x, z]", "bind_rows: other")],
)
def test_another_dataset_cannot_bring_imputations_without_their_column(project, kept, step):
    def data(columns):
        return (
            f"data:\n  other: {{file: imputed.csv, steps: [filter: .imp != 0, select: {columns}]}}\n"
            f"  d: {{file: imputed.csv, steps: [filter: .imp == 0, select: [.id, z], {step}, drop_na: x]}}"
        )

    model = "models:\n  m: {data: d, formula: z ~ x%s}"
    assert "keep .imp in other" in project.refuse(data(kept), model % "")
    cured = project.build(data(kept.replace("[", "[.imp, ")), model % ", imputations: .imp")
    assert cured.model()["fit"]["nobs"] == 96


def test_a_join_of_two_stacks_must_match_their_imputations(project):
    data = (
        "data:\n  other: {file: imputed.csv, steps: [select: [.imp, .id, x]]}\n"
        "  d: {file: imputed.csv, steps: [filter: .imp == 1, select: [.imp, .id, y], join: {data: other, on: %s}]}"
    )
    assert "list it under the `on`" in project.refuse(data % ".id", MODEL % ", data: d")
    assert project.build(data % "[.id, .imp]", MODEL % ", data: d").model()["fit"]["nobs"] == 96


def test_a_stack_may_choose_the_rows_of_another_dataset(project):
    data = (
        "data:\n  other: {file: imputed.csv, steps: [select: .id]}\n"
        "  d: {file: imputed.csv, steps: [filter: .imp == 1, join: {data: other, how: semi}]}"
    )
    assert project.build(data, MODEL % ", data: d").model()["fit"]["nobs"] == 96


@pytest.mark.parametrize("steps", [", distinct: [x, y]", ", select: [x, y], distinct"])
def test_distinct_imputed_values_are_still_a_stack(project, steps):
    assert "would count" in project.refuse(IMPUTED % steps, MODEL % "")


@pytest.mark.parametrize(
    "steps", ["distinct: [.id, z]", "select: [.imp, .id, x], pivot_wider: {names_from: .imp, values_from: x}"]
)
def test_a_row_for_each_observation_is_one_sample(project, steps):
    data = f"data:\n  d: {{file: imputed.csv, steps: [{steps}]}}"
    project.build(data, "numbers: {rows: data.d | length}", "assertions: [numbers.rows == 96]")


def test_mutate_cannot_merge_imputations(project):
    assert "another name" in project.refuse(IMPUTED % ", mutate: {.imp: .imp > 1}", MODEL % "")
    for cured in ("later: .imp > 1", ".imp: factor(.imp)"):
        fit = project.build(IMPUTED % f", mutate: {{{cured}}}", MODEL % "").model()["fit"]
        assert (fit["nobs"], fit["imputations"]) == (96, 3)


def test_an_average_over_imputations_leaves_out_the_originals(project):
    data = (
        "data:\n  d:\n    file: imputed.csv\n"
        "    steps: [{summarize: {known: sum(!is.na(x))}, by: .imp}, %ssummarize: {known: mean(known)}]"
    )
    quoted = ("numbers: {known: data.d.known | max}", "assertions: [numbers.known == 96]")
    assert "`filter: .imp != 0`" in project.refuse(data % "", *quoted)
    project.build(data % "filter: .imp != 0, ", *quoted)
    by_imputation = data.replace(", %ssummarize: {known: mean(known)}", "")
    assert "`filter: .imp != 0`" in project.refuse(by_imputation, "numbers: {known: data.d.known | mean}")
