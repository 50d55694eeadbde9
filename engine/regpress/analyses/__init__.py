"""Analyses: from fits to rows. A new kind is a subclass of `Analysis`, listed in `KINDS`."""

KINDS = {
    "predictions": "regpress.analyses.marginal:Predictions",
    "slopes": "regpress.analyses.marginal:Slopes",
    "test": "regpress.analyses.hypotheses:WaldTest",
    "delta_method": "regpress.analyses.hypotheses:DeltaMethod",
    "omitted_variable_bias": "regpress.analyses.omitted:OmittedVariableBias",
    "estimates": "regpress.analyses.estimates:Estimates",
    "compute": "regpress.analyses.compute:Compute",
    "monte_carlo": "regpress.analyses.monte_carlo:MonteCarlo",
}
