"""How many rows each model read, lost and used."""

from regpress.analyses.base import Headed
from regpress.analyses.inputs import Inputs
from regpress.models.sample.selection import REASONS
from regpress.notices.faults import Fault
from regpress.spec.parts import key
from regpress.tables.base import TableSpec
from regpress.tables.table import Cell, Table, heading, line, ruled_off


class SampleFlow(TableSpec):
    """Rows read, lost for each reason, and used."""

    models: Headed = key(..., "The columns: a list of models, or `heading: model`.")

    def content(self, inputs: Inputs) -> Table:
        named, count = self.models.fits(inputs), self.notation.count
        samples = [fit.sample for _, fit in named if fit.sample]
        if len(samples) < len(named):
            outside = next(fit.name for _, fit in named if not fit.sample)
            raise Fault(
                "sample_unknown",
                "the results of {outside} do not say which rows were used; leave it out",
                outside=outside,
            )
        body = [line("Rows read", [count(sample.rows_read) for sample in samples])]
        for reason, words in REASONS.items():
            if any(reason in sample.dropped for sample in samples):
                body.append(
                    line(f"less: {words}", [count(own.dropped.get(reason, 0)) for own in samples], indented=True)
                )
        body += ruled_off([line("Rows used", [count(sample.rows_used) for sample in samples])])
        return Table(((Cell(), *(heading(name) for name, _ in named)),), tuple(body), subject="Sample")
