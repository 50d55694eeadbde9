"""Intervals from draws of the coefficients (King, Tomz and Wittenberg 2000)."""

from collections.abc import Sequence

import numpy as np

from regpress.analyses.marginal.targets import Evaluator, MarginalTarget
from regpress.expressions.stream import Stream
from regpress.expressions.vector import Floats, Ints
from regpress.notices.faults import Fault

# The most single predictions that one analysis may average.
MAX_PREDICTIONS = 20_000_000_000
# Fewer predictions than this are all computed.
_MIN_PREDICTIONS_TO_INTERPOLATE = 200_000_000
# The pilot draws are doubled until they are enough, or until it is plain that the averages do not move together.
_PILOT_DRAWS = 48
_MAX_PILOT_DRAWS = 192
# How closely the pilot draws must be interpolated, in standard errors.
_TOLERANCE = 1e-5


def check_work(predictions: int) -> None:
    if predictions > MAX_PREDICTIONS:
        raise Fault(
            "too_many_predictions",
            "these averages take {predictions:,} predictions and the limit is {limit:,}; use fewer `points` or "
            "`draws`, or `intervals: delta`",
            predictions=predictions,
            limit=MAX_PREDICTIONS,
        )


def normal_draws(means: Floats, root: Floats, count: int, seed: int) -> Floats:
    """Return a row for each draw, with the covariance `root @ root.T`."""
    scale = np.linalg.norm(root, axis=1)
    scale[scale == 0] = 1.0
    vectors, sizes, _ = np.linalg.svd(root / scale[:, None], full_matrices=False)
    # The symmetric root does not depend on the signs of the singular vectors.
    symmetric = (vectors * sizes) @ vectors.T * scale
    return means + Stream.seeded(seed).normals(count * len(means)).reshape(count, -1) @ symmetric


def simulated(evaluator: Evaluator, targets: Sequence[MarginalTarget], draws: Floats) -> Floats:
    """Return the targets' results, with a row for each draw of the parameters.

    Averages along a curve move together from draw to draw: nearly all are linear combinations of a few. So in a large
    job, pilot draws are computed everywhere, to find those few and the combinations (an interpolative decomposition;
    Cheng, Gimbutas, Martinsson and Rokhlin 2005). The other draws are computed at the few alone.
    """

    def computed(chosen: Sequence[MarginalTarget], at: Floats) -> Floats:
        check_work(len(at) * sum(target.place.rows.count for target in chosen))
        return np.hstack([evaluator.drawn(target, at) for target in chosen])

    is_averaged = all(target.place.weights is not None for target in targets)
    if not is_averaged or len(draws) * len(targets) * targets[0].place.rows.count < _MIN_PREDICTIONS_TO_INTERPOLATE:
        return computed(targets, draws)
    pilot = computed(targets, draws[:_PILOT_DRAWS])
    while len(pilot) < len(draws):
        centre = pilot.mean(axis=0)
        spread = pilot.std(axis=0)
        spread[spread == 0] = 1.0
        standardized = (pilot - centre) / spread
        skeleton = _spanning_columns(standardized)
        if skeleton is None:
            end = 2 * len(pilot) if len(pilot) < _MAX_PILOT_DRAWS else len(draws)
            pilot = np.vstack([pilot, computed(targets, draws[len(pilot) : end])])
            continue
        owners, outcomes = np.divmod(skeleton, evaluator.outcomes)
        needed, positions = np.unique(owners, return_inverse=True)
        known = computed([targets[index] for index in needed], draws[len(pilot) :])
        known = (known[:, positions * evaluator.outcomes + outcomes] - centre[skeleton]) / spread[skeleton]
        combinations = np.linalg.lstsq(standardized[:, skeleton], standardized)[0]
        return np.vstack([pilot, centre + spread * (known @ combinations)])
    return pilot


def _spanning_columns(matrix: Floats) -> Ints | None:
    """Return the positions of columns that span the rest, found by Gram-Schmidt with pivoting.

    Return None if there are too few rows to be sure of them.
    """
    remainder = matrix.copy()
    chosen: list[int] = []
    while len(chosen) <= len(matrix) // 2:
        lengths = np.linalg.norm(remainder, axis=0)
        if chosen and lengths.max() < _TOLERANCE * np.sqrt(len(matrix)):
            return np.array(chosen)
        if not lengths.max() > 0:
            break
        chosen.append(int(lengths.argmax()))
        direction = remainder[:, chosen[-1]] / lengths.max()
        remainder -= np.outer(direction, direction @ remainder)
    return None


def summarized(drawn: Floats, confidence: float) -> dict[str, Floats]:
    """Return the standard error and the interval of each column of draws."""
    low, high = np.quantile(drawn, [(1 - confidence) / 2, (1 + confidence) / 2], axis=0)
    return {"std_error": drawn.std(axis=0, ddof=1), "conf_low": low, "conf_high": high}


def simulated_test(estimates: Floats, drawn: Floats) -> dict[str, Floats]:
    """Return the statistic and the p-value of the test that each column of draws is of a quantity that is zero."""
    spread = drawn.std(axis=0, ddof=1)
    tail = np.minimum((drawn <= 0).mean(axis=0), (drawn >= 0).mean(axis=0))
    return {"statistic": estimates / spread, "p_value": np.where(spread > 0, np.minimum(2 * tail, 1), np.nan)}
