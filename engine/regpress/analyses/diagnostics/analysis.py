"""`kind: diagnostics`."""

from regpress.analyses.base import OfModels
from regpress.analyses.columns import Columns, by_model, numbers
from regpress.analyses.diagnostics import TESTS
from regpress.analyses.diagnostics.confidence_sets import set_columns
from regpress.analyses.diagnostics.context import DiagnosticContext, Result
from regpress.analyses.inputs import Inputs
from regpress.data.frame import Frame
from regpress.data.provenance import Provenance
from regpress.expressions.vector import factor
from regpress.notices.faults import Fault, blame, unknown
from regpress.spec.parts import Many, Word, key


class Diagnostics(OfModels):
    """Tests of a model's assumptions, in the order asked."""

    tests: Many[Word] = key(..., f"Any of {', '.join(TESTS)}.", min_length=1)
    lags: int = key(1, "The order of serial correlation that breusch_godfrey tests.", ge=1, le=1000)

    def check(self) -> None:
        super().check()
        for name in self.tests:
            if name not in TESTS:
                raise unknown("test named", name, TESTS)
        if self.given("lags") and "breusch_godfrey" not in self.tests:
            raise Fault("lags_without_test", "`lags` belongs to breusch_godfrey; add that to `tests`, or remove it")

    def rows(self, inputs: Inputs) -> Frame:
        parts = []
        symbols = []
        for (heading, fit), data in zip(self.chosen.fits(inputs), self.chosen.model_data(inputs)):
            rows: list[tuple[str, Result]] = []
            for name in self.tests:
                test = TESTS[name].load()
                with blame(name):
                    rows += [
                        (name, result) for result in test(DiagnosticContext(name, fit, data, self.lags, inputs.warn))
                    ]
            parts.append((heading, _columns(rows)))
            symbols += [result.symbol for _, result in rows]
        has_robust_errors = any(not fit.errors.is_classical for _, fit in self.chosen.fits(inputs))
        classical = [str(name) for name in self.tests if has_robust_errors and TESTS[name].is_classical]
        notes = ["analyses.classical_tests"] if classical else []
        return by_model(parts, Provenance(classical_tests=classical, notes=notes, symbols=symbols))


def _columns(rows: list[tuple[str, Result]]) -> Columns:
    columns = {"test": factor(name for name, _ in rows)}
    if any(result.term for _, result in rows):
        columns["term"] = factor(result.term for _, result in rows)
    names = ("statistic", "df1", "df2", "p_value")
    columns |= numbers({name: [getattr(result, name) for _, result in rows] for name in names})
    if any(result.confidence_set is not None for _, result in rows):
        columns |= set_columns([result.confidence_set for _, result in rows])
    return columns
