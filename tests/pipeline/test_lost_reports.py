"""An entry's last good report outlives what happens to the data."""

import json
import shutil

import pytest

SPEC = """
params: {g: east}
for_each: {g: d.g}
data:
  d: {file: rows.csv}
  own: {from: d, steps: [{filter: g == params.g}], save: csv}
assertions:
  enough rows: data.own | length >= 2
"""


def week(project, *regions):
    project.write("rows.csv", "g,y\n" + "".join(f"{region},1\n" for region in regions))
    return project


def folders(project):
    return sorted(path.name for path in project.out.iterdir() if path.is_dir())


def test_a_region_that_leaves_the_data_keeps_its_report_until_it_is_pruned(project):
    west = week(project, "east", "east", "west", "west").build(SPEC).snapshot(project.out / "west")
    for _ in range(2):
        week(project, "east", "east").build()
        assert project.snapshot(project.out / "west") == west
        assert "no longer in the data, so the last report is kept: west" in project.warnings
    assert project.outcome.entries == {"east": True}
    assert json.loads(project.text("manifest.json"))["entries"] == ["east", "west"]
    project.build(prune=True)
    assert folders(project) == ["east"] and not project.warnings


def test_deleting_the_folder_also_removes_it_and_a_region_that_returns_is_rebuilt(project):
    week(project, "east", "east", "west", "west", "north", "north").build(SPEC)
    shutil.rmtree(week(project, "east", "east").build().out / "north")
    assert "kept: west;" in project.build().warnings
    week(project, "east", "east", "west", "west", "west").build()
    assert not project.warnings and project.text("west/data/own.csv").count("west") == 3


def test_a_value_in_another_case_takes_no_folder_from_the_first(project):
    east = week(project, "east", "east").build(SPEC).snapshot(project.out / "east")
    week(project, "east", "East", "west", "west").refuse(status=3)
    assert project.snapshot(project.out / "east") == east
    week(project, "East", "East").build()
    assert project.snapshot(project.out / "east") == east
    assert len({name.casefold() for name in folders(project)}) == 3


def test_a_renamed_region_is_named_as_new_with_each_check_that_it_skips(project):
    spec = SPEC + "  no fewer: numbers.rows >= previous.numbers.rows\nnumbers: {rows: data.own | length}"
    week(project, "east", "east", "west", "west").build(spec, archive=True)
    week(project, "east", "east", "east", "occident", "occident").build(archive=True)
    assert [(warning.code, "occident" in warning.message) for warning in project.outcome.warnings] == [
        ("assertion_skipped", True),
        ("new_entries", True),
        ("absent_entries", False),
    ]
    assert "'no fewer' was skipped" in project.warnings


@pytest.mark.parametrize(
    "freshness",
    [
        "params.day - (data.d.day | max) <= 7",
        "data.d.day | max >= params.day - 7",
        "params.day - data.d.day[-1] <= 7",
        "(data.d.day | last) + 7 >= params.day",
    ],
)
def test_with_no_rows_a_freshness_assertion_fails_as_an_assertion(project, freshness):
    said = project.refuse(
        f"""
        params: {{day: 2026-03-02}}
        data:
          d: {{csv: "day,y\\n2026-02-27,1", steps: [{{filter: y > 1}}]}}
        models: {{m: {{formula: y ~ 1}}}}
        assertions:
          fresh: {freshness}
        """,
        status=3,
    )
    assert "'fresh' failed" in said and "missing" in said and "NoneType" not in said


def test_a_misspelt_column_is_still_a_fault_when_there_are_no_rows(project):
    spec = 'data: {d: {csv: "y\\n1", steps: [{filter: y > 1}]}}\nassertions: [data.d.z | max > 0]'
    assert "has no 'z'" in project.refuse(spec)
