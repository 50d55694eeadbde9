"""Text whose columns are parted by spaces or told by their position, and the comments above it."""

import pytest

from regpress.notices.faults import Fault
from support import as_lists, read

RANKS = {"Rank": [1, 2, 3], "Team name": ["North St", "Lake, The", "Hill Tech"], "Mean score": [1091, None, 77]}
ALIGNED = """\
Rank  Team name  Mean score
   1  North St        1,091
   2  Lake, The
   3  Hill Tech          77
"""


@pytest.mark.parametrize(
    "text",
    [
        ALIGNED,
        ALIGNED.replace("\n", "   \r\n"),
        ALIGNED.replace("score\n", "score\n----  ---------  ----------\n"),
        f"Ranks, by season\n\n{ALIGNED}\nCounted by the league on the last day\n",
        f"# Ranks, by season\n{ALIGNED}Source: the league\n",
    ],
    ids=["bare", "padded", "ruled", "title and note", "comment and source"],
)
def test_columns_that_line_up_need_no_key(text):
    assert as_lists(read(text)) == RANKS


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Name     Town\nAnn Lee  St Ives\nBo       Leeds\n",
            {"Name": ["Ann Lee", "Bo"], "Town": ["St Ives", "Leeds"]},
        ),
        ("City name  n\nNew York   8\nSan Jose   1\n", {"City name": ["New York", "San Jose"], "n": [8, 1]}),
        ("a b  c\n10 2 3\n4  55 6\n", {"a": [10, 4], "b": [2, 55], "c": [3, 6]}),
        ('town        n\n"St Ives"   8\n"Leeds"     1\n', {"town": ["St Ives", "Leeds"], "n": [8, 1]}),
        ("a,   b\n1,   2\n3,   4\n", {"a": [1, 3], "b": [2, 4]}),
        ("phone\n020 7946 0000\n020 7946 0001\n", {"phone": ["020 7946 0000", "020 7946 0001"]}),
    ],
)
def test_spaces_within_cells_are_told_from_those_between(text, expected):
    assert as_lists(read(text)) == expected


def test_a_cell_of_two_words_far_down_is_one_cell():
    frame = read("team      n\n" + "Lakeside  1\n" * 400 + "North St  2\n")
    assert frame["team"].tolist()[-2:] == ["Lakeside", "North St"]


def test_widths_part_columns_that_touch():
    text = "RankScoreTeam\n   1   91North St\n   2   85Zoë\n"
    with pytest.raises(Fault, match="`widths`"):
        read(text)
    assert as_lists(read(text, widths=[4, 5, 8])) == {"Rank": [1, 2], "Score": [91, 85], "Team": ["North St", "Zoë"]}


def test_text_past_the_widths_is_read_or_skipped_only_when_asked():
    text = "1011234Ann\n1022345Bob\n"
    with pytest.raises(Fault, match="add 3 to read the rest, or -3 to skip it"):
        read(text, widths=[3, 4], header_rows=0)
    assert as_lists(read(text, widths=[3, -4, 3], header_rows=0)) == {"V1": [101, 102], "V2": ["Ann", "Bob"]}
    assert as_lists(read(text, widths=[3, 4, -3], header_rows=0)) == {"V1": [101, 102], "V2": [1234, 2345]}


@pytest.mark.parametrize("options", [{"widths": [4, 0]}, {"widths": [-4]}, {"widths": [4], "separator": ","}])
def test_widths_that_mean_nothing_are_refused(options):
    with pytest.raises(Fault, match="`widths`"):
        read(ALIGNED, **options)


def test_one_column_that_looks_like_several_needs_its_separator():
    text = "remark\nLate.  Came by bus\nFine.  Thanks\n"
    with pytest.raises(Fault, match="`tab` for a single column"):
        read(text)
    assert read(text, separator="tab")["remark"].tolist() == ["Late.  Came by bus", "Fine.  Thanks"]


COMMENTS = '# Readings, as measured\n#at the station, in ppm\n#Ask the "office, not the site\n#\n'


@pytest.mark.parametrize("separator", [" ", "   ", ",", ";", "\t"])
def test_comments_do_not_choose_the_separator(separator):
    rows = "2001 3 315.5\n2001 4 317.25\n".replace(" ", separator)
    columns = [[2001, 2001], [3, 4], [315.5, 317.25]]
    header = separator.join(["year", "month", "gas"])
    assert as_lists(read(f"{COMMENTS}{header}\n{rows}")) == dict(zip(["year", "month", "gas"], columns))
    with pytest.raises(Fault, match="`header_rows: 0`"):
        read(COMMENTS + rows)
    assert list(as_lists(read(COMMENTS + rows, header_rows=0)).values()) == columns


def test_a_last_comment_with_a_word_for_each_column_is_the_header():
    assert as_lists(read("# Readings, monthly\n# month gas\n3 315.5\n4 317\n")) == {
        "month": [3, 4],
        "gas": [315.5, 317],
    }
