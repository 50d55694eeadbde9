"""Every estimator and covariance, and what in a spec chooses it. A module is imported only when it is chosen."""

from collections.abc import Callable, Collection
from importlib import import_module
from typing import TYPE_CHECKING, Literal, NamedTuple

from regpress.notices.faults import Fault

if TYPE_CHECKING:
    from regpress.models.covariances.covariance import Covariance
    from regpress.models.estimators.base import Estimator
    from regpress.models.estimators.estimate import Estimate
    from regpress.models.sample.preparation import ModelData

DEFAULT_KIND = "regression"
DEFAULT_FAMILY = "gaussian"
# The operators of random effects, as in (1 | group).
BARS = ("|", "||")


class EstimatorEntry(NamedTuple):
    """`path` is `module:Class` under `estimators/`. The other fields say which models the estimator fits."""

    path: str
    family: str = DEFAULT_FAMILY
    kind: str = DEFAULT_KIND
    instruments: bool = False
    # Calls in a formula that the estimator reads itself, and that make no columns.
    special_terms: tuple[str, ...] = ()


# The first entry that matches a model fits it.
ESTIMATORS = {
    "least_squares": EstimatorEntry("least_squares:LeastSquares"),
    "sun_abraham": EstimatorEntry("sun_abraham:SunAbraham", special_terms=("sunab",)),
    "callaway_santanna": EstimatorEntry("callaway_santanna:CallawaySantAnna", kind="did"),
    "discontinuity": EstimatorEntry("discontinuity:Discontinuity", kind="rd"),
    "two_stage": EstimatorEntry("two_stage:TwoStage", instruments=True),
    "logit": EstimatorEntry("binomial:Logit", family="logit"),
    "probit": EstimatorEntry("binomial:Probit", family="probit"),
    "poisson": EstimatorEntry("poisson:Poisson", family="poisson"),
    "ordered_logit": EstimatorEntry("ordered:OrderedLogit", family="ordered_logit"),
    "ordered_probit": EstimatorEntry("ordered:OrderedProbit", family="ordered_probit"),
    "multinomial": EstimatorEntry("multinomial:Multinomial", family="multinomial"),
    "negative_binomial": EstimatorEntry("negative_binomial:NegativeBinomial", family="negative_binomial"),
    "tobit": EstimatorEntry("tobit:Tobit", family="tobit"),
    "cox": EstimatorEntry("cox:Cox", family="cox", special_terms=("strata",)),
    "conditional_logit": EstimatorEntry(
        "conditional_logit:ConditionalLogit", family="conditional_logit", special_terms=("strata",)
    ),
    "linear_mixed": EstimatorEntry("linear_mixed:LinearMixed", special_terms=BARS),
    "mixed_logit": EstimatorEntry("generalized_mixed:MixedLogit", family="logit", special_terms=BARS),
    "mixed_poisson": EstimatorEntry("generalized_mixed:MixedPoisson", family="poisson", special_terms=BARS),
    "quantile": EstimatorEntry("quantile:Quantile", kind="quantile"),
    "random_effects": EstimatorEntry("random_effects:RandomEffectsPanel", kind="random_effects"),
}

# What an estimator must offer to a covariance: rows' scores, their leverage, or all that least squares has.
Ingredient = Literal["scores", "leverage", "least_squares"]


class CovarianceEntry(NamedTuple):
    """`path` is `module:function` under `covariances/`, and `spelling` is how a message tells a user to ask for it."""

    path: str
    needs: Ingredient | None
    spelling: str


COVARIANCES = {
    "iid": CovarianceEntry("classical:classical", None, "iid"),
    "HC0": CovarianceEntry("heteroskedastic:heteroskedastic", "scores", "HC0"),
    "HC1": CovarianceEntry("heteroskedastic:heteroskedastic", "scores", "HC1"),
    "HC2": CovarianceEntry("heteroskedastic:heteroskedastic", "leverage", "HC2"),
    "HC3": CovarianceEntry("heteroskedastic:heteroskedastic", "leverage", "HC3"),
    "cluster": CovarianceEntry("clustered:clustered", "scores", "{cluster: COLUMN}"),
    "CR2": CovarianceEntry("bias_reduced:bias_reduced", "least_squares", "{cluster: COLUMN, type: CR2}"),
    "wild": CovarianceEntry("wild:wild", "least_squares", "{cluster: COLUMN, bootstrap: wild}"),
    "permutation": CovarianceEntry("permutation:permutation", "least_squares", "{permute: TREATMENT}"),
    "newey_west": CovarianceEntry("serial:newey_west", "scores", "{newey_west: LAGS}"),
    "driscoll_kraay": CovarianceEntry("serial:driscoll_kraay", "scores", "{driscoll_kraay: LAGS}"),
    "survey": CovarianceEntry("survey:survey", "scores", "{cluster: COLUMN, strata: STRATUM}"),
}

FAMILIES = tuple(dict.fromkeys(entry.family for entry in ESTIMATORS.values()))
KINDS = tuple(dict.fromkeys(entry.kind for entry in ESTIMATORS.values()))
SPECIAL_TERMS = frozenset(term for entry in ESTIMATORS.values() for term in entry.special_terms)


def estimator_class(name: str) -> "type[Estimator]":
    module, _, attribute = ESTIMATORS[name].path.partition(":")
    return getattr(import_module(f"regpress.models.estimators.{module}"), attribute)


def covariance_function(kind: str) -> "Callable[[ModelData, Estimate], Covariance]":
    module, _, attribute = COVARIANCES[kind].path.partition(":")
    return getattr(import_module(f"regpress.models.covariances.{module}"), attribute)


def _keys_written(kind: str, family: str) -> str:
    keys = []
    if kind != DEFAULT_KIND:
        keys.append(f"`kind: {kind}`")
    if family != DEFAULT_FAMILY:
        keys.append(f"`family: {family}`")
    return " and ".join(keys)


def as_written(name: str) -> str:
    """What chooses this estimator in a spec, for messages: "`family: logit`", or "instruments"."""
    entry = ESTIMATORS[name]
    if entry.instruments:
        return "instruments"
    if entry.special_terms == BARS:
        return "a mixed model" if entry.family != DEFAULT_FAMILY else "a linear mixed model"
    calls = " or ".join(f"{function}()" for function in entry.special_terms)
    return _keys_written(entry.kind, entry.family) or calls or name.replace("_", " ")


def choose_estimator(kind: str, family: str, *, instruments: bool, special_terms: Collection[tuple[str, str]]) -> str:
    """The name of the estimator for a model. Each special term comes as its function and its text."""
    written = _keys_written(kind, family)
    candidates = {name: entry for name, entry in ESTIMATORS.items() if (entry.kind, entry.family) == (kind, family)}
    if not candidates:
        raise Fault("kind_with_family", "no estimator has {written}; remove `family` or `kind`", written=written)
    candidates = {name: entry for name, entry in candidates.items() if entry.instruments == instruments}
    if not candidates:
        raise Fault(
            "instruments_unsupported",
            "instruments are not supported with {written}; use least squares",
            written=written,
        )
    for function, text in special_terms:
        candidates = {name: entry for name, entry in candidates.items() if function in entry.special_terms}
        if not candidates and function in BARS:
            raise Fault(
                "random_effects_unsupported",
                "the random effects ({text}) are not supported with {written}, only in linear, logit and Poisson "
                "models; remove them, and allow for the groups with `se: {{cluster: COLUMN}}` or a factor(...) term",
                text=text,
                written="instruments" if instruments else written,
            )
        if not candidates:
            readers = [entry for entry in ESTIMATORS.values() if function in entry.special_terms]
            raise Fault(
                "special_term_unsupported",
                "{text} cannot be in this model; remove it, or use it without instruments and with {choices}",
                text=text,
                choices=" or ".join(_keys_written(entry.kind, entry.family) or "no `family`" for entry in readers),
            )
    return next(iter(candidates))
