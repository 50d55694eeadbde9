"""How many rows each model read, lost and used."""

from regpress.analyses.base import ModelList
from regpress.analyses.inputs import Inputs
from regpress.models.results.fit import Fit
from regpress.models.rows.selection import Sample, reason_text, reasons_in
from regpress.notices.faults import Fault
from regpress.spec.parts import key
from regpress.tables.base import TableSpec
from regpress.tables.table import Cell, Table, heading, line, ruled_off
from regpress.text.catalogue import phrase, word


def _sample_of(fit: Fit) -> Sample:
    if fit.sample is None:
        raise Fault(
            "sample_unknown", "the results of {model} do not say which rows were used; leave it out", model=fit.name
        )
    return fit.sample


class SampleFlow(TableSpec):
    """Rows read, lost for each reason, and used."""

    models: ModelList = key(..., "The columns: a list of models, or `heading: model`.")

    def check(self) -> None:
        super().check()
        for name in ("digits", "significant", "leading_zero"):
            self.check_effect(name, False, "is for decimals, and this table has only counts")

    def content(self, inputs: Inputs) -> Table:
        named = self.models.fits(inputs)
        samples = [_sample_of(fit) for _, fit in named]
        count = self.notation.count
        body = [line(phrase("tables.rows_read"), [count(sample.rows_read) for sample in samples])]
        for reason in reasons_in(samples):
            label = phrase("tables.rows_lost", reason=reason_text(reason))
            body.append(line(label, [count(sample.dropped.get(reason, 0)) for sample in samples], indented=True))
        body += ruled_off([line(phrase("tables.rows_used"), [count(sample.rows_used) for sample in samples])])
        head = (Cell(), *(heading(name) for name, _ in named))
        return Table((head,), tuple(body), subject=word("tables.sample"))
