"""The rows that a table or a figure shows."""

from regpress.analyses.inputs import Inputs
from regpress.data.frame import Frame
from regpress.data.steps import Steps, frames_named, run_steps
from regpress.data.steps.base import StepContext
from regpress.spec.parts import DataName, Part, key


class OfRows(Part):
    data: DataName | None = key(None, "A dataset or an analysis; may be left out when the spec has one dataset.")
    steps: Steps = key((), "Verbs to apply first, as in a dataset.")

    def frame(self, inputs: Inputs) -> Frame:
        return self.stepped(inputs.frame(str(self.data)), inputs)

    def stepped(self, frame: Frame, inputs: Inputs) -> Frame:
        others = frames_named(self.steps, inputs.frame)
        return run_steps(self.steps, frame, StepContext(inputs.params, inputs.warn, others))
