"""The files of Stata, SPSS, SAS and R."""

from datetime import date, datetime

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from regpress.data.reading.files import read_file
from regpress.data.reading.options import Reading, ReadOptions
from regpress.notices.faults import Fault
from regpress.notices.notice import ignore
from support import REFERENCE, as_lists, read

VISITS = {
    "WEIGHT": [0, 71.5, None],
    "SITE": ["North", None, "South"],
    "SEEN": [date(2020, 2, 29), date(1959, 12, 31), None],
    "AT": [datetime(2020, 2, 29, 13, 45, 10), datetime(1959, 12, 31, 0, 0, 1), None],
}


def saved_by_r(name):
    return (REFERENCE / "values" / name).read_bytes()


@pytest.fixture
def displayed(tmp_path):
    """The bytes of a file whose one column, x, has this display format."""

    def write(writer, values, display_format):
        path = tmp_path / "data"
        writer(pd.DataFrame({"x": np.array(values, dtype=float)}), str(path), variable_format={"x": display_format})
        return path.read_bytes()

    return write


@pytest.mark.parametrize("name", ["visits.sas7bdat", "visits_5.xpt", "visits_8.xpt"])
def test_sas_files_keep_labels_and_dates(name):
    frame = read(saved_by_r(name))
    assert as_lists(frame) == VISITS
    assert frame.labels == {"WEIGHT": "Weight in kg"}


def test_a_transport_file_with_two_datasets_needs_a_choice():
    library_header = 240
    data = saved_by_r("visits_5.xpt") + saved_by_r("doses.xpt")[library_header:]
    with pytest.raises(Fault, match=r"VISITS.*DOSES.*sheet"):
        read(data)
    assert as_lists(read(data, sheet="VISITS")) == VISITS
    assert as_lists(read(data, sheet="DOSES")) == {"DOSE": [5, 10]}


def test_a_transport_file_from_windows_keeps_its_accents():
    data = saved_by_r("visits_5.xpt").replace(b"North", "Nörth".encode("cp1252"))
    assert read(data)["SITE"].texts()[0] == "Nörth"


def test_a_transport_file_that_lost_its_end_is_refused():
    with pytest.raises(Fault, match="cut short"):
        read(saved_by_r("visits_5.xpt")[:-50])


@pytest.mark.parametrize("name", ["refused.sav", "refused.rds"])
def test_user_missing_values_are_missing_and_durations_are_seconds(name):
    assert as_lists(read(saved_by_r(name))) == {
        "score": ["Bad", "Good", None, None, None],
        "answer": ["Yes", "No", None, "Yes", "No"],
        "took": [30, 3600, 90000, 200000, None],
    }


# 2020 began 21,915 days and 27 leap seconds after 1960 did.
@pytest.mark.parametrize(
    ("display_format", "stored", "expected"),
    [
        ("%tdDD/NN/CCYY", 21915, date(2020, 1, 1)),
        ("%-td", -1, date(1959, 12, 31)),
        ("%dM_d,_CY", 21915, date(2020, 1, 1)),
        ("%tcHH:MM", 21915 * 86_400_000 + 61_000, datetime(2020, 1, 1, 0, 1, 1)),
        ("%tC", 21915 * 86_400_000 + 27_000 + 61_000, datetime(2020, 1, 1, 0, 1, 1)),
        ("%tw", 60 * 52 + 1, date(2020, 1, 8)),
        ("%tmMon_CCYY", 60 * 12 + 2, date(2020, 3, 1)),
        ("%tq", -1, date(1959, 10, 1)),
        ("%th", 121, date(2020, 7, 1)),
        ("%ty", 2020, 2020),
        ("%9.0g", 21915, 21915),
    ],
)
def test_stata_dates_in_any_display_format(displayed, display_format, stored, expected):
    data = displayed(pyreadstat.write_dta, [stored, np.nan], display_format)
    assert read(data)["x"].tolist() == [expected, None]
    assert read(data, types={"x": "number"})["x"].tolist() == [stored, None]


def test_a_code_for_the_whole_file_does_not_blank_a_date(displayed):
    data = displayed(pyreadstat.write_dta, [99, 0], "%td")
    assert read(data, missing=[99, "1960-01-01"])["x"].tolist() == [date(1960, 4, 9), None]
    assert read(data, missing={"x": [99]})["x"].tolist() == [None, date(1960, 1, 1)]


def test_one_impossible_date_is_missing_and_named(displayed):
    warnings = []
    frame = read(displayed(pyreadstat.write_sav, [86400, 1e15], "EDATE10"), warnings)
    assert frame["x"].tolist() == [date(1582, 10, 15), None]
    assert [(warning.code, warning.arguments["row"]) for warning in warnings] == [("impossible_dates", 2)]


@pytest.mark.parametrize("name", ["survey.dta", "survey.sav"])
def test_only_the_wanted_columns_are_read(name):
    data = saved_by_r(name)

    def names_read(*wanted):
        return list(read_file(lambda: data, Reading(name, ReadOptions(), ignore, frozenset(wanted))).columns)

    assert names_read("RISK", "y") == ["y", "risk"]
    assert names_read("rsik", "y") == list(read(data).columns)


def test_labelled_text_is_compared_joined_and_ordered_by_its_codes(project):
    people = pd.DataFrame({"sex": ["M", "F", "M"], "land": ["DE", "XK", "DE"], "rank": [1, 2, 1]})
    labels = {"sex": {"M": "Male", "F": "Female"}, "land": {"DE": "Germany"}, "rank": {1: "Low", 2: "High"}}
    pyreadstat.write_sav(people, str(project.folder / "people.sav"), variable_value_labels=labels)
    project.write("pay.csv", "sex,pay\nF,20\nM,10\n")
    project.build("""
        data:
          pay: {file: pay.csv}
          d:
            file: people.sav
            factors: {sex: [M, F], rank: [2, 1]}
            steps:
              - join: pay
              - mutate:
                  by_code: 1 * (sex == "M")
                  by_label: 1 * (sex %in% c("Male") & land == "Germany")
                  position: 10 * as.numeric(factor(sex)) + as.numeric(factor(rank))
            save: csv
    """)
    assert project.column("d", "pay") == [10, 20, 10]
    assert project.column("d", "by_code") == project.column("d", "by_label") == [1, 0, 1]
    assert project.column("d", "position") == [12, 21, 12]
    assert not project.warnings


def test_a_portable_file_keeps_labels_and_dates(tmp_path):
    table = pd.DataFrame({"WEIGHT": [0, 71.5, None], "SITE": ["North", "", "South"], "SEEN": VISITS["SEEN"]})
    pyreadstat.write_por(table, str(tmp_path / "visits.por"), column_labels={"WEIGHT": "Weight in kg"})
    content = (tmp_path / "visits.por").read_bytes()
    for saved in (content, content.replace(b"\r\n", b"\n")):
        frame = read(saved)
        assert as_lists(frame) == {name: VISITS[name] for name in table}
        assert frame.labels == {"WEIGHT": "Weight in kg"}


@pytest.mark.parametrize("options", [{"layout": "plain"}, {"widths": [4]}, {"range": "A1:B2"}, {"skip": 1}])
def test_the_keys_of_text_files_are_refused_for_others(options):
    with pytest.raises(Fault, match=f"`{next(iter(options))}` has no effect"):
        read(saved_by_r("visits.sas7bdat"), **options)
