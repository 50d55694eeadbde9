"""Tests of a model's assumptions. A new one is a function from a `Subject` to its `Result` rows, listed in `TESTS`."""

from regpress.text.catalogue import word

# Each also has an entry `test_NAME` in the catalogue.
TESTS = {
    "breusch_pagan": "regpress.analyses.diagnostics.specification:breusch_pagan",
    "reset": "regpress.analyses.diagnostics.specification:reset",
    "robust_reset": "regpress.analyses.diagnostics.specification:robust_reset",
    "breusch_godfrey": "regpress.analyses.diagnostics.serial:breusch_godfrey",
    "durbin_watson": "regpress.analyses.diagnostics.serial:durbin_watson",
    "vif": "regpress.analyses.diagnostics.collinearity:variance_inflation",
    "overidentification": "regpress.analyses.diagnostics.instruments:overidentification",
    "endogeneity": "regpress.analyses.diagnostics.instruments:endogeneity",
    "anderson_rubin": "regpress.analyses.diagnostics.anderson_rubin:anderson_rubin",
    "pre_trends": "regpress.analyses.diagnostics.pre_trends:pre_trends",
    "hausman": "regpress.analyses.diagnostics.hausman:hausman",
}


# The tests that assume independent errors of one variance, whatever the model's `se`.
CLASSICAL_TESTS = ("breusch_pagan", "reset", "breusch_godfrey", "durbin_watson", "hausman")


def test_name(test: str) -> str:
    """What a reader calls one of `TESTS`."""
    return word(f"analyses.test_{test}")
