import numpy as np
import pytest

from model_support import assert_as_in_r, fitted, refusal
from regpress.models.results.prediction import Predictor
from support import answers, read

R = answers("ordered")
GRADE = "cut(y, c(-Inf, 0, 1, 2.5, Inf), labels = c('a', 'b', 'c', 'd'))"
LOGIT = f'formula: "{GRADE} ~ x + z + kind", family: ordered_logit'
MODELS = {
    "logit": LOGIT,
    "weighted": f'formula: "{GRADE} ~ x + z + offset(q)", family: ordered_logit, weights: w, se: iid',
    "robust": f"{LOGIT}, se: HC0",
    "clustered": f"{LOGIT}, se: {{cluster: firm}}",
}


@pytest.mark.parametrize("name", MODELS)
def test_it_has_rs_numbers(name):
    assert_as_in_r(fitted(MODELS[name]), R[name])


def test_each_level_has_its_probability():
    predictor = Predictor(fitted(LOGIT))
    predicted = predictor.level(predictor.values, np.array([[1, -0.5, 1, 0, 0]]))
    (jacobian,) = predicted.jacobian
    errors = np.sqrt((jacobian @ fitted(LOGIT).covariance() @ jacobian.T).diagonal())
    assert predictor.outcomes == ("a", "b", "c", "d")
    assert predicted.value[0] == pytest.approx(R["probabilities"]["estimate"])
    assert errors == pytest.approx(R["probabilities"]["std_error"], rel=1e-4)


def test_badly_scaled_terms_and_offsets_change_no_test():
    fit = fitted(f'formula: "{GRADE} ~ I(1e9 * x + 1e12) + I(z / 1e9) + kind + offset(300 * z)", family: ordered_logit')
    position = R["logit"]["terms"].index("x")
    assert fit.coefficients[0].estimate * 1e9 == pytest.approx(R["logit"]["estimate"][position])
    assert fit.coefficients[0].std_error * 1e9 == pytest.approx(R["logit"]["std_error"][position])


def test_an_empty_level_is_left_out_by_name():
    warnings = []
    fit = fitted(f"{LOGIT}, where: y < 0 | y > 1", warnings=warnings)
    assert [row.term for row in fit.coefficients if row.role == "threshold"] == ["a|c", "c|d"]
    assert any(warning.code == "empty_category" and "'b'" in warning.message for warning in warnings)


@pytest.mark.parametrize("term", ["I(y > 2.5)", "y"])
def test_separation_names_the_term(term):
    notice = refusal(f'formula: "{GRADE} ~ z + {term}", family: ordered_logit')
    assert notice.code == "separation"
    assert term in notice.arguments["culprits"]


def test_text_is_not_taken_in_alphabetical_order():
    assert "kind: [high, low, mid]" in refusal("formula: kind ~ x, family: ordered_logit").message


def test_without_terms_the_thresholds_are_the_shares_logits():
    fit = fitted("formula: y ~ 1, family: ordered_logit", read("y\n1\n2\n2\n3\n3\n3\n3\n3\n"))
    assert fit.estimates == pytest.approx(np.log([1 / 7, 3 / 5]))
