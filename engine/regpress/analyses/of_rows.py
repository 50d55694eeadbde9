"""The base of the analyses that summarise a dataset's rows, and not a model."""

from collections.abc import Sequence

from regpress.analyses.base import Analysis
from regpress.analyses.inputs import Inputs
from regpress.analyses.source import OfRows
from regpress.data.frame import Frame
from regpress.data.stacks import check_counted_once
from regpress.notices.faults import blame


class AnalysisOfRows(Analysis, OfRows):
    """An analysis of the rows that `data` and `steps` give."""

    def one_sample(self, inputs: Inputs, by: Sequence[str] | None = None) -> Frame:
        """Return the rows, or raise a fault if they hold an observation twice.

        A kind whose groups each get a result of their own passes its `by`, and those groups may overlap.
        """
        cure = "`filter` to one subset" if by is None else "add NAME to `by`, or `filter` to one subset"
        with blame(self.data):
            frame = self.frame(inputs)
            apart = [frame[name] for name in by or () if name in frame.columns]
            check_counted_once(frame, f"`kind: {self.kind}`", apart, cure)
        return frame
