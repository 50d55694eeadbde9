import pytest

from regpress.data.dataset import Dataset, make_dataset
from regpress.data.frame import Frame
from regpress.expressions.value_labels import ValueLabel, ValueLabels
from regpress.expressions.vector import Vector, at_single_precision, labelled, number
from regpress.notices.faults import Fault
from regpress.notices.notice import ignore
from regpress.spec.validation import validate
from support import R, answers, as_lists, close_to, read

SMALL = """
data:
  d: {file: panel.csv}
  small: {from: d, steps: [{head: 20}]}
  later: {from: small, steps: [{head: 6}, {filter: row_number() > 2}, {select: [year, z]}]}
  totals: {from: small, steps: [{summarize: {total: sum(w)}, by: kind}, {filter: kind != "low"}]}
"""
STEPS = {
    "grouped": ("d", '{summarize: {mean_x: "mean(x, na.rm = TRUE)", top: max(z), rows: n()}, by: [region, kind]}'),
    "centred": (
        "small",
        "{mutate: {gap: z - mean(z), running: cumsum(w)}, by: firm}, {filter: gap > -0.5}, {select: [firm, "
        "year, gap, running]}",
    ),
    "sorted": ("small", "{arrange: [kind, desc(x)]}, {select: [kind, x]}"),
    "longer": ("small", "{head: 3}, {select: [year, x, z]}, {pivot_longer: {columns: [x, z]}}"),
    "wider": ("small", "{select: [firm, year, z]}, {pivot_wider: {names_from: firm, values_from: z}}"),
    "filled": (
        "small",
        "{head: 14}, {select: [kind, firm, z, q]}, {head: 1, by: [kind, firm]}, "
        "{pivot_wider: {names_from: kind, values_from: [z, q], values_fill: 0}}",
    ),
    "full": ("small", "{head: 4}, {select: [year, z]}, {join: {data: later, on: year, how: full}}"),
    "right": ("small", "{head: 4}, {select: [year, z]}, {join: {data: later, on: year, how: right}}"),
    "chosen": ("small", """{head: 2}, {select: ["z:w", 'starts_with("ev")', -q]}"""),
    "per_group": (
        "small",
        '{mutate: {third: "sort(z)[3]", bin: "as.numeric(cut(z, 2))", share: w / sum(w)}, by: firm}, '
        "{select: [third, bin, share]}",
    ),
    "joined": ("small", "{select: [firm, year, kind]}, {join: {data: totals, on: kind}}"),
}


def derived(source, steps):
    return SMALL + f"  out: {{from: {source}, save: csv, steps: [{steps}]}}"


@pytest.mark.parametrize("name", STEPS)
def test_steps_give_what_dplyr_and_tidyr_give(project, name):
    project.build(derived(*STEPS[name]))
    assert project.text("data/out.csv").splitlines()[0].split(",") == list(R["steps"][name])
    for column, values in R["steps"][name].items():
        assert project.column("out", column) == close_to(values)


def test_a_many_to_many_join_must_be_asked_for(project):
    steps = "{select: [kind]}, {join: {data: small, on: kind%s}}"
    assert "many_to_many" in project.refuse(derived("small", steps % ""))
    project.build(derived("small", steps % ", many_to_many: true"))
    kinds = R["steps"]["sorted"]["kind"]
    assert len(project.column("out", "kind")) == sum(kinds.count(kind) for kind in kinds)


def test_rename_distinct_drop_na_and_bind_rows(project):
    project.build(
        """
        data:
          a: {csv: "g,v\\nx,1\\nx,1\\ny,\\nz,3"}
          b: {csv: "group,extra\\nw,7"}
          out: {from: a, save: csv, steps: [distinct, drop_na, {rename: {group: g}}, {bind_rows: b}]}
        """
    )
    assert project.text("data/out.csv") == "group,v,extra\nx,1,\nz,3,\nw,,7\n"


def test_lags_follow_units_and_gaps_whatever_the_order_of_rows(project):
    project.build(
        """
        data:
          d:
            csv: "u,t,v\\nb,2005,50\\na,2015,4\\na,2000,1\\nb,2000,40\\na,2005,2"
            panel: {unit: u, time: t, every: 5}
            steps: [{mutate: {before: lag(v), after: lead(v), change: diff(v)}}]
            save: csv
        """
    )
    assert project.column("d", "before") == [40, None, None, None, 1]
    assert project.column("d", "after") == [None, None, 2, 50, None]
    assert project.column("d", "change") == [10, None, None, None, 1]


@pytest.mark.parametrize(
    ("periods", "every"),
    [
        ("2019Q3 2019Q4 2020Q1 2020Q3", "null"),
        ("2019-11 2019-12 2020-01 2020-03", "null"),
        ("2020-01-31 2020-02-29 2020-03-31 2020-05-31", "null"),
        ("2019-07-01 2019-10-01 2020-01-01 2020-07-01", "null"),
        ("2019-12-23 2019-12-30 2020-01-06 2020-01-20", "null"),
        ("2020-01-02 2020-01-03 2020-01-06 2020-01-08", "weekday"),
        ("2020-01-31 2020-02-03 2020-03-15 2020-05-01", "month"),
    ],
)
def test_lags_follow_the_calendar(project, periods, every):
    project.write("d.csv", "t,v\n" + "".join(f"{period},{n}\n" for n, period in enumerate(periods.split(), 1)))
    steps = "[{mutate: {before: lag(v), or_zero: 'lag(v, default = 0)'}}]"
    project.build(f"data:\n  d: {{file: d.csv, panel: {{time: t, every: {every}}}, steps: {steps}, save: csv}}")
    assert (project.column("d", "before"), project.column("d", "or_zero")) == ([None, 1, 2, None], [0, 1, 2, 0])


def test_a_repeated_unit_and_period_is_refused(project):
    assert "u a, t 1" in project.refuse('data:\n  d: {csv: "u,t\\na,1\\na,1", panel: {unit: u, time: t}}')


def test_a_grouped_mutate_over_many_groups(project):
    project.build(
        """
        data:
          d:
            simulate: {g: "rep(1:100000, each = 2)", v: 1:200000}
            steps:
              - {mutate: {gap: v - mean(v)}, by: g}
              - summarize: {total: sum(abs(gap))}
            save: csv
        """
    )
    assert project.column("d", "total") == [100_000]


def test_draws_need_a_seed_and_a_reused_one_is_named(project):
    assert "seed" in project.refuse("data:\n  d: {simulate: {x: rnorm(5)}}")
    project.build(
        "data:\n  d: {seed: 123, simulate: {x: rnorm(5)}}\n"
        "  e: {from: d, seed: 123, steps: [{mutate: {u: rnorm(n())}}]}"
    )
    assert "seed 123" in project.warnings


def after(steps, frame, **frames):
    dataset = validate(Dataset, {"from": "source", "steps": steps}, {})
    return make_dataset(dataset, frame, frames, {}, ignore)


def test_joins_suffix_names_as_dplyr_does():
    a = read("id,v,v.x,k\n1,1,2,3")
    b = read("id,v,v.y,key\n1,4,5,3")
    joins = [
        [{"data": "b", "on": "id"}],
        [{"data": "b", "on": {"k": "key"}}],
        [{"data": "b", "on": {"id": "v"}}],
        [{"data": "a", "on": "id"}, {"data": "a", "on": "id"}],
    ]
    names = [list(after([{"join": join} for join in chain], a, a=a, b=b).columns) for chain in joins]
    assert names == answers("verbs")["joins"]


def states(codes, labels):
    pairs = tuple(ValueLabel(float(code), label) for code, label in zip(codes, labels))
    return labelled(number(codes), ValueLabels("state", pairs))


def test_labelled_keys_match_by_code_and_keep_their_labels():
    here = Frame({"state": states([36, 6], ["New York", "California"])})
    abbreviated = Frame({"state": states([6, 36], ["CA", "NY"]), "v": number([1, 2])}, labels={"v": "Votes"})
    plain = Frame({"state": number([6, 36]), "v": number([3, 4])})
    joined = after([{"join": {"data": name, "on": "state"}} for name in "ab"], here, a=abbreviated, b=plain)
    assert as_lists(joined) == {"state": ["New York", "California"], "v.x": [2, 1], "v.y": [4, 3]}
    assert joined.labels == {"v.x": "Votes"}
    stacked = after([{"bind_rows": "b"}, {"summarize": {"top": "max(state)", "total": "sum(state)"}}], here, b=plain)
    assert as_lists(stacked) == {"top": [36], "total": [84]}


def test_a_key_stored_as_a_float_matches_the_number_that_it_shows():
    here = Frame({"dose": Vector(at_single_precision(number([0.1, 0.3]).values), single_precision=True)})
    joined = after([{"join": "b"}], here, b=read("dose,v\n0.3,1\n0.1,2"))
    assert joined["v"].tolist() == [2, 1] and joined["dose"].single_precision


def test_a_fill_of_another_kind_does_not_turn_numbers_into_text():
    step = {"pivot_wider": {"names_from": "k", "values_from": "v", "values_fill": "'none'"}}
    with pytest.raises(Fault, match="mix"):
        after([step], read("id,k,v\n1,a,1\n2,b,2"))


def test_joining_two_simulations_from_one_seed_gets_a_warning(project):
    spec = """
        data:
          a: {seed: 1, simulate: {id: "1:5", x: rnorm(5)}}
          b: {seed: 1, simulate: {id: "1:5", e: rnorm(5)}}
          means: {from: a, steps: [{summarize: {m: mean(x)}, by: id}]}
          both: {from: a, steps: [{join: OTHER}], save: csv}
    """
    assert "seed 1 drew both" in project.build(spec.replace("OTHER", "b")).warnings
    assert "drew both" not in project.build(spec.replace("OTHER", "means")).warnings
