"""Tests of a model's assumptions. A new one is a function from a `Subject` to its `Result` rows, listed in `TESTS`."""

TESTS = {
    "breusch_pagan": "regpress.analyses.diagnostics.specification:breusch_pagan",
    "reset": "regpress.analyses.diagnostics.specification:reset",
    "breusch_godfrey": "regpress.analyses.diagnostics.serial:breusch_godfrey",
    "durbin_watson": "regpress.analyses.diagnostics.serial:durbin_watson",
    "vif": "regpress.analyses.diagnostics.collinearity:variance_inflation",
    "hausman": "regpress.analyses.diagnostics.hausman:hausman",
}
