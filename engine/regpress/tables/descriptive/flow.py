"""How many rows each model read, lost and used."""

from regpress.analyses.base import ModelList
from regpress.analyses.inputs import Inputs
from regpress.models.results.fit import Fit
from regpress.models.rows.selection import Sample, reason_text, reasons_in
from regpress.notices.faults import Fault
from regpress.spec.parts import key
from regpress.tables.base import TableSpec
from regpress.tables.layout import Layout, TaggedValues
from regpress.tables.patterns import CellPatterns
from regpress.tables.values import CellValues, NumberValue, Record, Tag
from regpress.text.catalogue import phrase, word
from regpress.text.inline import Text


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

    def values(self, inputs: Inputs) -> TaggedValues:
        named = self.models.fits(inputs)
        samples = [_sample_of(fit) for _, fit in named]
        read = Tag(phrase("tables.rows_read"), ("rows_read",))
        used = Tag(phrase("tables.rows_used"), ("rows_used",), ruled=True)
        reasons = {
            reason: Tag(phrase("tables.rows_lost", reason=reason_text(reason))) for reason in reasons_in(samples)
        }
        records = []
        for (name, fit), sample in zip(named, samples):
            model = Tag(self.headed(Text.literal(name), sample.rows_used), (fit.name,))
            counts = [
                ({"stage": read}, sample.rows_read),
                *(({"stage": read, "reason": tag}, sample.dropped.get(reason, 0)) for reason, tag in reasons.items()),
                ({"stage": used}, sample.rows_used),
            ]
            for tags, count in counts:
                values = {"n": NumberValue(count, "count"), "percent": NumberValue(count / sample.rows_read, "percent")}
                records.append(Record({"model": model, **tags}, CellValues(values)))
        cells = self.cells_or(CellPatterns.of("{n}"), ("n", "percent"))
        return TaggedValues(
            records, Layout(rows=["stage", "reason"], columns=["model"], cells=cells), word("tables.sample")
        )
