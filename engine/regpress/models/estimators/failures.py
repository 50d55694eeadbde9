"""The faults for a likelihood whose maximum cannot be found."""

from collections.abc import Sequence

from regpress.expressions.vector import Floats
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault, InsufficientDataError
from regpress.notices.phrases import listed


def separation(data: ModelData, names: Sequence[str], movement: Floats) -> Fault:
    """Return the fault for separation, which names the terms still moving when the likelihood has stopped rising.

    `movement` is how far each named term's last step moved the predictor, across the term's range.
    """
    least = max(0.01 * movement.max(initial=0), 1e-4)
    separating = dict.fromkeys(name for name, size in zip(names, movement) if size > least)
    return InsufficientDataError(
        "separation",
        "separation: {culprits} {predict} {outcome} perfectly in some rows, so an estimate is infinite; "
        "drop that term, merge its levels or leave those rows out",
        culprits=listed(separating) or "a combination of the fixed effects",
        predict="predict" if len(separating) > 1 else "predicts",
        outcome=data.outcome,
    )


def no_convergence(data: ModelData, steps: int) -> Fault:
    return InsufficientDataError(
        "no_convergence",
        "the fit of {outcome} did not converge in {steps} steps; look for extreme values in it and in {terms}, "
        "and for terms that predict it almost perfectly",
        outcome=data.outcome,
        steps=steps,
        terms=listed([*(term.name for term in data.terms if term.pieces), *data.offsets], 4) or "its weights",
    )
