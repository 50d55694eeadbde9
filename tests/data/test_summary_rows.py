"""Last rows of totals and means, which must never become observations unasked."""

import re

import pytest

from regpress.notices.faults import Fault
from support import as_lists, read

# The sums are 10 and 24, and the means 2.5 and 6.
STATES = "state,x,y\na,1,9\nb,2,7\nc,3,6\nd,4,2\n"
NUMBERS = "x,y\n1,9\n2,7\n3,6\n4,2\n"


@pytest.mark.parametrize(
    "last",
    [
        "Total,10,24",
        "Total (all states),10,24",
        '"TOTAL, all states",10,5.1',
        "Insgesamt,10,24",
        "Average,2.5,6",
        "National average,2.50,6.00",
        "Total,10,24\nMean,2.5,6",
        "\nTotal,10,24\n\nSource: a survey",
    ],
)
def test_a_summary_by_its_label_and_its_numbers_is_left_out(last):
    assert as_lists(read(f"{STATES}{last}\n", warnings := [])) == as_lists(read(STATES))
    assert "of totals or means" in warnings[0].message


@pytest.mark.parametrize("title", ["", "A title\n\n"])
@pytest.mark.parametrize(
    ("table", "last"),
    [
        (STATES, ",10,24"),
        (STATES, ",2.5,6"),
        (STATES, ",10,24\n,2.5,6"),
        (STATES, "World,10,5.1"),
        (STATES, "All states,10,24"),
        (STATES, "Average,2.7,6.1"),
        (STATES, "Min,1,2\nMax,4,9\nMean,2.5,6"),
        (STATES, "Min,1,2\nMax,4,9\nN,4,4"),
        (STATES, "N,4,4"),
        (STATES, "Mean,2.5,6\nSD,1.3,2.9\nMedian,2.5,6.5\nMin,1,2\nMax,4,9\nN,4,4\nQ1,1.75,5\nQ3,3.25,7.5\nSkew,0,-1"),
        (STATES, "Average,2.5,38.2"),
        (STATES, "Average,10,38.2"),
        ("rating,n\nPoor,10\nFair,25\nGood,30\nFine,15\n", "Average,20"),
        (NUMBERS, "10,24"),
        (NUMBERS, "2.5,6"),
    ],
)
def test_a_summary_by_one_sign_is_refused_with_a_range_for_each_reading(table, last, title):
    text = f"{title}{table}{last}\n"
    with pytest.raises(Fault, match="totals or means") as refusal:
        read(text)
    without, whole = re.findall(r"`range: (\w+:\w+)`", str(refusal.value))
    assert as_lists(read(text, range=without)) == as_lists(read(table))
    assert read(text, range=whole).rows == 5 + last.count("\n")


def test_a_rating_named_average_stays_above_a_total_that_counts_it():
    assert read("rating,n\nPoor,10\nGood,25\nAverage,20\nTotal,55\n")["n"].tolist() == [10, 25, 20]


@pytest.mark.parametrize(
    "text",
    [
        STATES + "Total Recall,5,1\n",
        STATES + "Max,5,1\n",
        STATES + ",5,1\n",
        "sex,n\nMen,1\nWomen,2\nTotal,3\nMen,4\nWomen,5\nTotal,9\n",
        "dose,y\n1,5\n1,3\n2,4\n4,8\n8,7\n16,9\n",
        "a,b\n1,1\n5,1\n1,5\n5,5\n3,3\n3,3\n",
        "id,town\n1,Leeds\n2,York\n3,\n",
    ],
    ids=["a film", "a name", "no label", "a category", "doubling", "centre points", "a running number"],
)
def test_an_observation_that_resembles_a_summary_is_kept(text):
    assert read(text, warnings := []).rows == text.count("\n") - 1
    assert not warnings
