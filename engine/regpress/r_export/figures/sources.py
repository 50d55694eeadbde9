"""The data frames that a figure's layers read in R, and the layers' expressions over them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from regpress.analyses.base import only_fit
from regpress.analyses.source import OfRows
from regpress.data.steps import frames_named
from regpress.data.steps.base import StepContext
from regpress.expressions.evaluate import MODEL_FUNCTIONS
from regpress.expressions.scope import match_column
from regpress.expressions.syntax import Call, Name, Tree, call_to
from regpress.figures.rows import tree_of, written_date
from regpress.notices.notice import ignore
from regpress.r_export import r_code as r
from regpress.r_export.chunk import Chunk
from regpress.r_export.expressions import Translator
from regpress.r_export.models import estimates_call
from regpress.r_export.steps import translate_steps
from regpress.r_export.translation import Translation
from regpress.r_export.unrepeatable import Unrepeatable


@dataclass(frozen=True)
class FigureSource:
    """`code` gives the data frame, and is empty for a figure without one."""

    code: str
    to_r: Translator
    translation: Translation
    # R code for the columns that a preset made.
    made: Mapping[str, str] = field(default_factory=dict)

    def piped(self, *verbs: str) -> str:
        if verbs:
            self.to_r.chunk.uses("dplyr")
        return r.chain(self.code, verbs)

    def tree(self, source: str) -> Tree:
        column = match_column(source, self.to_r.frame.columns)
        return Name(column) if column else tree_of(source) or Name(source)

    def reads_columns(self, source: str) -> bool:
        return any(match_column(name, self.to_r.frame.columns) for name in self.tree(source).names())

    def translator(self, tree: Tree, more: Mapping[str, str] | None = None) -> Translator:
        """Return a translator that can also translate this expression's calls on models, such as coef(m)."""
        calls = [call for node in tree.walk() if (call := call_to(node, *MODEL_FUNCTIONS))]
        replacements = {call.text: self._model_value(call) for call in calls}
        if self.code and any(call_to(node, "n", "row_number") for node in tree.walk()):
            replacements |= {"n()": f"nrow({self.code})", "row_number()": f"seq_len(nrow({self.code}))"}
        return replace(self.to_r, replacements={**replacements, **(more or {})})

    def expression(self, source: str, *, as_labels: bool = False) -> str:
        if source in self.made:
            return self.made[source]
        if written_date(source):
            return f"as.Date({r.string(source)})" if len(source) == len("2026-03-31") else moment_in_r(source)
        tree = self.tree(source)
        to_r = self.translator(tree)
        return to_r.as_labels(tree) if as_labels else to_r.as_column(tree)

    def _model_value(self, call: Call) -> str:
        name = call.args[0].names()[0]
        fit = only_fit(self.translation.inputs.fits(name), name)
        (fitted,) = self.translation.fits(name)
        has_same_terms = not (fit.instruments or fitted.call.estimates or fitted.has_term_columns)
        if fit.estimator.link is not None and has_same_terms:
            if call.function == "vcov" and fitted.vcov:
                return fitted.vcov
            kind = ', type = "response"' if call.function in ("resid", "residuals") else ""
            return f"{call.function}({fitted.model.name}{kind})"
        if call.function != "coef" or len(fit.equations) > 1:
            raise Unrepeatable(f"R has no counterpart of `{call.text}` for this estimator")
        # R has these in another order, or under other names.
        named = r.call("with", estimates_call(fitted, self.to_r.chunk), "setNames(estimate, term)")
        return f"{named}[{r.strings(row.term for row in fit.coefficients)}]"


def moment_in_r(written: str) -> str:
    return f'as.POSIXct({r.string(written.replace("T", " "))}, tz = "UTC")'


def dataset_source(name: str | None, translation: Translation, chunk: Chunk) -> FigureSource:
    if name is None:
        return FigureSource("", Translator(chunk, translation.inputs.params), translation)
    return FigureSource(translation.frame(name), translation.over(name, chunk), translation)


def after_steps(source: FigureSource, spec: OfRows) -> FigureSource:
    if not spec.steps:
        return source
    inputs = source.translation.inputs
    context = StepContext(inputs.params, ignore, frames_named(spec.steps, inputs.frame))
    verbs, to_r = translate_steps(spec.steps, source.to_r, context, source.translation.frame)
    return replace(source, code=r.chain(source.code, verbs), to_r=to_r)


def rows_of_layer(spec: OfRows, of_figure: FigureSource) -> FigureSource:
    source = dataset_source(spec.data, of_figure.translation, of_figure.to_r.chunk) if spec.data else of_figure
    return after_steps(source, spec)
