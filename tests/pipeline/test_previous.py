"""Which run is `previous`, what it holds, and the assertions that depend on it."""

import json
import re

import pytest

from regpress.cli.runs import history_text
from regpress.pipeline.publish.archive import archived_runs
from regpress.pipeline.request import Request
from support import PANEL, R, squeezed

SALES = """
data: {d: {file: sales.csv}}
numbers:
  total: data.d.y | sum
  before: previous.numbers.total or 0
"""
WEEKLY = "params: {day: 2026-01-05}" + SALES


def built(project, total, *pieces, **settings):
    """The total that the build found in its previous run."""
    project.write("sales.csv", f"y\n{total}\n")
    project.build(*pieces, **{"archive": True, **settings})
    return int(re.search(r"before\}\{(\d+)", project.text("numbers.tex"))[1])


def on(day):
    return {"params": {"day": f"2026-01-{day:02}"}}


def output(project):
    return Request(project.spec, project.out).output


def test_previous_is_the_latest_earlier_period_as_it_was_last_built(project):
    assert built(project, 10, WEEKLY, **on(5)) == 0
    assert built(project, 99, **on(12)) == 10
    assert built(project, 20, **on(12)) == 10, "a week built again is not compared with itself"
    assert built(project, 11, **on(5)) == 0, "nor an old week with a later one"
    assert built(project, 30, **on(19)) == 20, "and replaying it does not make it the next one's previous"


def test_period_names_the_parameter_and_its_numbers_sort_by_size(project):
    spec = "params: {week: W9, day: 2026-01-05}\nperiod: week" + SALES
    assert built(project, 9, spec) == 0
    assert built(project, 10, params={"week": "W10"}) == 9
    assert built(project, 11, params={"week": "W11"}) == 10
    assert "did you mean 'week'" in project.refuse(spec.replace("period: week", "period: weeks"))


@pytest.mark.parametrize("top", ["", "params: {launch: 2020-01-01}\nperiod: none"])
def test_without_a_period_it_is_the_last_run_with_other_inputs(project, top):
    assert built(project, 1, top + SALES) == 0
    assert built(project, 2) == 1
    assert built(project, 2, top + SALES + "title: Only the prose differs") == 1
    assert built(project, 1) == 2


def test_keep_spares_what_a_week_is_compared_with_and_the_latest_week(project):
    for total, day in ((1, 5), (2, 12), (3, 19), (4, 19)):
        built(project, total, WEEKLY, keep=1, **on(day))
    assert len(archived_runs(output(project))) == 2
    assert built(project, 5, keep=1, **on(19)) == 2
    built(project, 1, keep=1, **on(5))
    assert built(project, 6, keep=1, **on(26)) == 5


def test_keep_spares_the_last_run_of_an_entry_that_was_not_built(project):
    spec = "params: {g: east, n: 5}\nfor_each: {g: [east, west]}\nassertions: [params.n >= previous.params.n]"
    project.build(spec, archive=True)
    for n in "678":
        project.build(params={"g": "east", "n": n}, archive=True, keep=1)
    assert "4 >= 5" in project.refuse(params={"g": "west", "n": "4"}, status=3)


def test_an_accepted_failure_is_on_the_record_once_and_becomes_the_baseline(project):
    spec = WEEKLY + "assertions:\n  steady: numbers.total < 2 * previous.numbers.total\n  small: numbers.total < 99"
    built(project, 10, spec, **on(5))
    assert "'steady' was skipped: no run of this report is archived yet" in project.warnings
    project.write("sales.csv", "y\n100\n")
    assert "'small' failed" in project.refuse(accept=["steady"], status=3, **on(12))
    assert "did you mean 'steady'" in project.refuse(accept=["stedy"], **on(12))
    built(project, 50, accept=["steady"], **on(12))
    assert "'steady' failed and was accepted" in json.loads(project.text("manifest.json"))["warnings"][0]
    assert "accepted 'steady'" in history_text(output(project), as_json=False)
    assert "50 < 20" in project.refuse(status=3, **on(12))
    assert built(project, 55, **on(19)) == 50 and not project.warnings


@pytest.mark.parametrize("written", ["{large: {warn: params.n > 5}}", "[{warn: params.n > 5}]"])
def test_an_assertion_may_only_warn(project, written):
    project.build(f"params: {{n: 3}}\nassertions: {written}")
    assert "does not hold" in project.warnings and "3 > 5" in project.warnings
    assert not project.build(params={"n": "6"}).warnings


def test_a_formatted_number_prints_as_it_did_and_counts_as_its_value(project):
    spec = "params: {day: 2026-01-05, n: 1234.5}\nnumbers: {total: 'params.n | num(0, \",\")'}\n"
    body = "{% if previous %}{{ previous.numbers.total }}; {{ previous.numbers.total * 2 }}; "
    body += "{{ previous.params.day | date }}{% endif %}"
    project.build(spec + "document: {body: body.md, formats: html}", body=body, archive=True)
    assert "1,234; 2469; 5 January 2026" in project.build(**on(12)).text("spec.html")


def test_a_check_on_what_the_previous_run_lacks_is_skipped_aloud(project):
    spec = PANEL + "params: {day: 2026-01-05}\n"
    project.build(spec, archive=True)
    spec += "models: {m: {formula: y ~ x}}\nnumbers: {size: models.m.nobs}\n"
    project.build(spec + "assertions: [previous.models.m.nobs > 999, previous.numbers.size > 999]", **on(12))
    assert project.warnings.count("skipped: the previous run has no such value") == 2


def test_a_folder_that_hides_its_models_is_still_checked_against_them(project):
    spec = "params: {solutions: false, sign: 1}\nmodels: {m: {formula: I(params.sign * y) ~ x}}\n"
    project.build(PANEL, spec + "assertions: [previous.sign_changes == 0]", archive=True)
    assert "2 == 0" in project.refuse(params={"sign": "-1"}, status=3)


def test_changes_speaks_in_the_reports_labels_and_formats(project):
    spec = """
        params: {scale: 1000}
        labels: {revenue: Revenue, share: Share, nobs: Orders, m: Demand}
        models: {m: {formula: I(params.scale * y) ~ x + z + kind}}
        tables:
          t: {models: m, terms: [x], labels: {x: Price}, digits: 1, thousands: ","}
        numbers:
          revenue: params.scale | num(0, ",")
          share: (params.scale / 100000) | percent
          unlabelled: params.scale
        document: {body: body.md, formats: html}
        """
    project.build(PANEL, spec, body="{{ changes() }}", archive=True).build(params={"scale": "10000"})
    table = re.search(r"<table.*</table>", project.text("spec.html"), re.DOTALL)[0]
    rows = [squeezed(re.sub(r"<[^>]*>", "", re.sub(r"</t[dh]>", " ", row))) for row in table.split("</tr>")]
    slope, error = (1000 * R["models"]["ols"][name][1] for name in ("estimate", "std_error"))
    assert rows[1:5] == [
        "Revenue 1,000 10,000 +900.0%",
        "Share 1.0% 10.0% +9.0 points",
        "Demand",
        f"Price {slope:,.1f} {10 * slope:,.1f} {9 * slope / error:.2f}",
    ]
    assert rows[5].startswith("Orders")


def test_changes_gives_a_loss_no_percentage_and_can_leave_out_the_models(project):
    spec = """
        params: {profit: -6000}
        labels: {profit: Profit}
        models: {m: {formula: y ~ x}}
        numbers: {profit: params.profit | currency("EUR")}
        document: {body: body.md, formats: html}
        """
    project.build(PANEL, spec, body="{{ changes(models=false) }}", archive=True).build(params={"profit": "2500"})
    text = re.sub(r"<[^>]*>", "", project.text("spec.html").partition("<body")[2])
    assert "+€8,500" in text and "Changes since the previous run" in text and "Intercept" not in text
