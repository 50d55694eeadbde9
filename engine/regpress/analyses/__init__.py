"""Analyses: from fits to rows. A new kind is a subclass of `Analysis`, listed in `KINDS`."""

from regpress.registry import Registry, RegistryEntry
from regpress.spec.parts import Kinds

KINDS: Kinds = Registry(
    "kind of analysis",
    {
        "predictions": RegistryEntry("regpress.analyses.marginal.predictions:Predictions"),
        "slopes": RegistryEntry("regpress.analyses.marginal.slopes:Slopes"),
        "marginal_means": RegistryEntry("regpress.analyses.marginal.means:MarginalMeans"),
        "johnson_neyman": RegistryEntry("regpress.analyses.marginal.johnson_neyman:JohnsonNeyman"),
        "forecast": RegistryEntry("regpress.analyses.marginal.forecast:Forecast"),
        "fitted": RegistryEntry("regpress.analyses.fitted:Fitted"),
        "test": RegistryEntry("regpress.analyses.hypotheses:WaldTest"),
        "delta_method": RegistryEntry("regpress.analyses.hypotheses:DeltaMethod"),
        "anova": RegistryEntry("regpress.analyses.anova:Anova"),
        "diagnostics": RegistryEntry("regpress.analyses.diagnostics.analysis:Diagnostics"),
        "comparison": RegistryEntry("regpress.analyses.comparison.analysis:Comparison"),
        "cronbach_alpha": RegistryEntry("regpress.analyses.cronbach:CronbachAlpha"),
        "omitted_variable_bias": RegistryEntry("regpress.analyses.omitted:OmittedVariableBias"),
        "bacon": RegistryEntry("regpress.analyses.bacon:Bacon"),
        "rd_density": RegistryEntry("regpress.analyses.rd_density:RdDensity"),
        "survival": RegistryEntry("regpress.analyses.survival.analysis:SurvivalAnalysis"),
        "subgroups": RegistryEntry("regpress.analyses.subgroups:Subgroups"),
        "estimates": RegistryEntry("regpress.analyses.estimates:Estimates"),
        "compute": RegistryEntry("regpress.analyses.compute:Compute"),
        "bootstrap": RegistryEntry("regpress.analyses.bootstrap.analysis:Bootstrap"),
        "monte_carlo": RegistryEntry("regpress.analyses.monte_carlo.study:MonteCarlo"),
    },
    takes_plugins=True,
)
