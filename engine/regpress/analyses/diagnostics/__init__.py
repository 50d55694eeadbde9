"""Tests of a model's assumptions.

To add one, write a function from a `DiagnosticContext` to a list of `Result`, and list it in `TESTS`.
"""

from collections.abc import Callable
from dataclasses import dataclass

from regpress.analyses.diagnostics.context import DiagnosticContext, Result
from regpress.registry import Registry, RegistryEntry
from regpress.text.catalogue import word


@dataclass(frozen=True)
class Diagnostic(RegistryEntry[Callable[[DiagnosticContext], list[Result]]]):
    # Whether the test assumes independent errors of one variance, whatever the model's `se`.
    is_classical: bool = False


# Each also has an entry `test_NAME` in the catalogue.
TESTS: Registry[Diagnostic] = Registry(
    "test",
    {
        "breusch_pagan": Diagnostic("regpress.analyses.diagnostics.specification:breusch_pagan", is_classical=True),
        "reset": Diagnostic("regpress.analyses.diagnostics.specification:reset", is_classical=True),
        "robust_reset": Diagnostic("regpress.analyses.diagnostics.specification:robust_reset"),
        "breusch_godfrey": Diagnostic("regpress.analyses.diagnostics.serial:breusch_godfrey", is_classical=True),
        "durbin_watson": Diagnostic("regpress.analyses.diagnostics.serial:durbin_watson", is_classical=True),
        "vif": Diagnostic("regpress.analyses.diagnostics.collinearity:variance_inflation"),
        "overidentification": Diagnostic("regpress.analyses.diagnostics.instruments:overidentification"),
        "endogeneity": Diagnostic("regpress.analyses.diagnostics.instruments:endogeneity"),
        "anderson_rubin": Diagnostic("regpress.analyses.diagnostics.anderson_rubin:anderson_rubin"),
        "pre_trends": Diagnostic("regpress.analyses.diagnostics.pre_trends:pre_trends"),
        "hausman": Diagnostic("regpress.analyses.diagnostics.hausman:hausman", is_classical=True),
        "proportional_hazards": Diagnostic(
            "regpress.analyses.diagnostics.proportional_hazards:proportional_hazards", is_classical=True
        ),
    },
)


def test_name(test: str) -> str:
    """Return the name of one of `TESTS` in the reader's language."""
    return word(f"analyses.test_{test}")
