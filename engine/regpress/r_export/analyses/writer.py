"""The pieces of R that several kinds of analysis share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from regpress.analyses.base import ModelList
from regpress.data.frame import Frame
from regpress.r_export import r_code as r
from regpress.r_export.chunk import Chunk
from regpress.r_export.estimators.covariances import fixest_counts_alike
from regpress.r_export.expressions import Translator
from regpress.r_export.translation import ScriptFit, Translation
from regpress.r_export.unrepeatable import Unrepeatable

NO_CR2_CONTRASTS = "estimatr gives CR2's degrees of freedom only for single coefficients"


@dataclass(frozen=True)
class Writer:
    """Writes one analysis, and notes in `chunk` what its code needs."""

    name: str
    translation: Translation
    chunk: Chunk

    @property
    def result(self) -> Frame:
        """Return the rows that regpress computed.

        The script may hold their names and order, but never their numbers.
        """
        return self.translation.inputs.frame(self.name)

    @property
    def to_r(self) -> Translator:
        return Translator(self.chunk, self.translation.inputs.params)

    def helper(self, function: str, *arguments: str) -> str:
        return r.call(self.chunk.helper(function), *arguments)

    def scratch(self, wanted: str) -> str:
        """Return a name for a local R variable that hides none of the spec's."""
        return self.translation.variable("local", wanted)

    def fits(self, models: ModelList) -> list[tuple[str, ScriptFit]]:
        """Return each fit of these models, with its heading in the `model` column."""
        fitted = [script_fit for _, name in models for script_fit in self.translation.fits(name)]
        return [(heading, script_fit) for (heading, _), script_fit in zip(models.fits(self.translation.inputs), fitted)]

    def by_model(self, models: ModelList, rows_of: Callable[[ScriptFit], str]) -> str:
        parts = [f"{r.name(heading)} = {rows_of(fitted)}" for heading, fitted in self.fits(models)]
        return self.helper("stack_models", *parts)

    def rows_used(self, fitted: ScriptFit) -> str:
        if not fitted.has_missing_rows:
            return fitted.model.data
        return self.helper("rows_used", fitted.model.name, fitted.model.data)

    def df(self, fitted: ScriptFit, *, is_redrawn: bool = False) -> str:
        """Return the argument `df` for the fit's tests, or "" for the normal.

        For redrawn data, R counts the clusters.
        """
        fit = fitted.model.fit
        if fit.errors.draws:
            self.chunk.caution(f"{self.name}: R takes its tests from the covariance, not from resampling.")
        if fit.errors.df is None:
            return ""
        is_residual = fit.errors.df == fit.statistics.get("df_residual") and fit.estimator.is_linear
        if is_residual and fixest_counts_alike(fitted.model, is_clustered=False):
            return f"df = df.residual({fitted.model.name})"
        counts = list(fit.errors.clusters.values())
        if is_redrawn and counts == [fit.errors.df + 1]:
            return f"df = n_distinct({self.rows_used(fitted)}${fitted.model.clusters[0]}) - 1"
        return f"df = {r.number(fit.errors.df)}"

    def df_function(self, fitted: ScriptFit, *, is_joint: bool = False) -> str:
        """Return the argument `df_of` that gives a linear mixed model's contrasts their degrees of freedom, if any."""
        if not fitted.has_satterthwaite_df:
            return ""
        return "df_of = " + self.helper("satterthwaite", fitted.model.name, "joint = TRUE" if is_joint else "")

    def inference(self, fitted: ScriptFit, *, link: str = "", against: str = "", by_term: bool = False) -> str:
        """Return the step of a pipeline that adds tests and intervals.

        `by_term` is for rows that are the fit's estimates. Other rows of a linear mixed model must have `.df`.
        """
        if not fitted.call.df:
            df = self.df(fitted)
        elif by_term:
            df = f"df = {fitted.call.df}"
        elif fitted.has_satterthwaite_df:
            df = ""
        else:
            self.chunk.caution(f"{self.name}: R leaves out the p-values and intervals, because {NO_CR2_CONTRASTS}.")
            df = "df = NA"
        level = level_argument(fitted.model.fit.confidence)
        scale = f"link = {r.string(link)}" if link else ""
        return self.helper("with_inference", df, level, scale, f"against = {against}" if against else "")


def tail_probabilities(confidence: float) -> list[float]:
    """Return the probabilities below the two ends of an interval."""
    return [round((1 + sign * confidence) / 2, 12) for sign in (-1, 1)]


def level_argument(confidence: float) -> str:
    return "" if confidence == 0.95 else f"level = {r.number(confidence)}"


def local(statements: Sequence[str]) -> str:
    """Return an R expression that runs the statements in a scope of their own and gives the last one's value."""
    return statements[0] if len(statements) == 1 else f"local({r.block(statements)})"


def is_lm_or_glm(fitted: ScriptFit) -> bool:
    start = f"{fitted.model.name} <- "
    return fitted.call.statements[-1].startswith((f"{start}lm(", f"{start}glm("))


def require_variables(fitted: ScriptFit) -> None:
    """Raise `Unrepeatable` if R's fit has a column for each term, and so does not know the variables in them."""
    if fitted.has_term_columns:
        raise Unrepeatable(f"R fits {fitted.model.fit.name} to a column for each term, and not to its variables")


def require_lm_or_glm(fitted: ScriptFit, function: str) -> None:
    if not is_lm_or_glm(fitted):
        raise Unrepeatable(f"{function} reads fits of lm() and glm(), and {fitted.model.fit.name} is neither")
    require_variables(fitted)
