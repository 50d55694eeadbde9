"""The commonest analyses as a course would write them, for a handout.

A replication script needs helper functions so that every estimator gives the same columns. On a student's sheet those
would fill pages, and one fit of `lm()` or `glm()` needs none.
"""

from dataclasses import replace

from regpress.analyses.base import Analysis, OfModels
from regpress.analyses.bootstrap.analysis import Bootstrap
from regpress.analyses.marginal.common import Marginal
from regpress.analyses.monte_carlo.study import MonteCarlo
from regpress.r_export.analyses.bootstrap import short_bootstrap
from regpress.r_export.analyses.marginal import direct_call
from regpress.r_export.analyses.monte_carlo import short_monte_carlo
from regpress.r_export.analyses.writer import Writer, is_lm_or_glm
from regpress.r_export.chunk import Chunk
from regpress.r_export.translation import ScriptFit, Translation


def _only_plain_fit(part: OfModels, writer: Writer) -> ScriptFit | None:
    """Return the analysis's only fit if R's `coef()` gives all its terms under regpress's names, and else None."""
    (_, fitted), *others = writer.fits(part.chosen)
    fit = fitted.model.fit
    if others or not is_lm_or_glm(fitted) or fitted.terms or fitted.call.estimates or fit.errors.draws:
        return None
    return fitted if all(row.estimate is not None for row in fit.coefficients) else None


def short_rows(name: str, part: Analysis, translation: Translation, full: Chunk) -> Chunk:
    """Return shorter code that makes the same rows as `full`, or `full` itself if there is none."""
    writer = Writer(name, translation, Chunk(caveats=list(full.caveats), parameters=set(full.parameters)))
    statements = None
    if isinstance(part, Bootstrap) and (fitted := _only_plain_fit(part, writer)):
        statements = short_bootstrap(part, fitted, writer)
    if isinstance(part, MonteCarlo):
        statements = short_monte_carlo(part, writer)
    return replace(writer.chunk, statements=statements) if statements else full


def short_printout(name: str, part: Analysis, translation: Translation) -> Chunk | None:
    """Return one call that prints the analysis in its package's columns and assigns nothing, or None."""
    writer = Writer(name, translation, Chunk())
    if isinstance(part, Marginal) and (fitted := _only_plain_fit(part, writer)):
        call = direct_call(part, fitted, writer)
        if call:
            return replace(writer.chunk, statements=[call])
    return None
