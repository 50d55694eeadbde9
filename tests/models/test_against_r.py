import pytest

import regpress
from regpress.models.results.summary import summarise
from support import ROOT, R


@pytest.mark.parametrize("name", R["models"])
def test_a_model_has_rs_numbers(reference, name):
    fit, expected = reference.models[name], R["models"][name]
    spelled = {"l(x, 1)": "lag(x)", "d(z)": "diff(z)"}
    assert [row.term for row in fit.coefficients] == [spelled.get(term, term) for term in expected["terms"]]
    for field in ("estimate", "std_error", "p_value"):
        assert [getattr(row, field) for row in fit.coefficients] == pytest.approx(expected[field], rel=1e-6, abs=0)
    for statistic, value in (expected["fit"] or {}).items():
        assert fit.statistics[statistic] == pytest.approx(value, rel=1e-7)


def test_the_summary_reads_as_rs(project):
    project.write(
        "spec.yaml",
        f"data: {{d: {{file: '{ROOT}/data/cps1985.csv'}}}}\n"
        f"models: {{m: {{formula: wage ~ education + experience + I(experience^2)}}}}",
    )
    lines = summarise(regpress.build(project.spec, project.out).models["m"]).splitlines()
    for expected in (
        "-8.624 -2.827 -0.826 2.010 37.298",
        "(Intercept) -5.396661 1.222301 -4.415 1.22e-05 ***",
        "education 0.881593 0.082272 10.716 < 2e-16 ***",
        "Residual standard error: 4.568 on 530 degrees of freedom",
        "Multiple R-squared: 0.2145, Adjusted R-squared: 0.2101",
        "F-statistic: 48.25 on 3 and 530 DF, p-value: < 2.2e-16",
    ):
        assert expected.split() in [line.split() for line in lines]
