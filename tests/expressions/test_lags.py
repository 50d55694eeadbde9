"""Lags and leads at the ends of a unit or a group."""

SPEC = """
data:
  d:
    csv: |
      firm,year,owner,x
      a,1,old,10
      a,2,old,20
      a,3,new,30
      a,4,new,40
      b,1,old,50
      b,2,old,60
    panel: {unit: firm, time: year}
    steps: [%s]
    save: csv
"""


def test_the_default_fills_the_period_beyond_each_end_of_a_unit(project):
    project.build(SPEC % 'mutate: {before: "lag(x, default = -1)", after: "lead(x, default = -1)"}')
    assert project.column("d", "before") == [-1, 10, 20, 30, -1, 50]
    assert project.column("d", "after") == [20, 30, 40, -1, 60, -1]


def test_a_lag_under_by_takes_no_value_from_another_group(project):
    project.build(SPEC % "{mutate: {before: lag(x), after: lead(x)}, by: owner}")
    assert project.column("d", "before") == [None, 10, None, 30, None, 50]
    assert project.column("d", "after") == [20, None, 40, None, 60, None]
