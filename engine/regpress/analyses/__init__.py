"""Analyses: from fits to rows. A new kind is a subclass of `Analysis`, listed in `KINDS`."""

KINDS = {
    "predictions": "regpress.analyses.marginal.predictions:Predictions",
    "slopes": "regpress.analyses.marginal.slopes:Slopes",
    "forecast": "regpress.analyses.marginal.forecast:Forecast",
    "fitted": "regpress.analyses.fitted:Fitted",
    "test": "regpress.analyses.hypotheses:WaldTest",
    "delta_method": "regpress.analyses.hypotheses:DeltaMethod",
    "anova": "regpress.analyses.anova:Anova",
    "diagnostics": "regpress.analyses.diagnostics.analysis:Diagnostics",
    "omitted_variable_bias": "regpress.analyses.omitted:OmittedVariableBias",
    "bacon": "regpress.analyses.bacon:Bacon",
    "rd_density": "regpress.analyses.rd_density:RdDensity",
    "estimates": "regpress.analyses.estimates:Estimates",
    "compute": "regpress.analyses.compute:Compute",
    "bootstrap": "regpress.analyses.bootstrap.analysis:Bootstrap",
    "monte_carlo": "regpress.analyses.monte_carlo.study:MonteCarlo",
}
