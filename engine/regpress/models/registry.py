"""Every estimator and covariance, and what in a spec chooses it. A module is imported only when it is chosen."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, Literal

from regpress.notices.faults import Fault
from regpress.registry import Registry, RegistryEntry

DEFAULT_KIND = "regression"
DEFAULT_FAMILY = "gaussian"
# The operators of random effects, as in (1 | group).
BARS = ("|", "||")
_ESTIMATORS = "regpress.models.estimators"
_COVARIANCES = "regpress.models.covariances"


@dataclass(frozen=True)
class EstimatorEntry(RegistryEntry[Any]):
    """A subclass of `Estimator`, and which models it fits."""

    family: str = DEFAULT_FAMILY
    kind: str = DEFAULT_KIND
    # Whether its formula has instruments; None if it may or may not.
    instruments: bool | None = False
    # Calls in a formula that the estimator reads itself, and that make no columns.
    special_terms: tuple[str, ...] = ()


# The first entry that matches a model fits it.
ESTIMATORS: Registry[EstimatorEntry] = Registry(
    "estimator",
    {
        "least_squares": EstimatorEntry(f"{_ESTIMATORS}.least_squares:LeastSquares"),
        "sun_abraham": EstimatorEntry(f"{_ESTIMATORS}.sun_abraham:SunAbraham", special_terms=("sunab",)),
        "callaway_santanna": EstimatorEntry(f"{_ESTIMATORS}.callaway_santanna:CallawaySantAnna", kind="did"),
        "discontinuity": EstimatorEntry(f"{_ESTIMATORS}.discontinuity:Discontinuity", kind="rd"),
        "two_stage": EstimatorEntry(f"{_ESTIMATORS}.two_stage:TwoStage", instruments=True),
        "logit": EstimatorEntry(f"{_ESTIMATORS}.binomial:Logit", family="logit"),
        "probit": EstimatorEntry(f"{_ESTIMATORS}.binomial:Probit", family="probit"),
        "poisson": EstimatorEntry(f"{_ESTIMATORS}.poisson:Poisson", family="poisson"),
        "ordered_logit": EstimatorEntry(f"{_ESTIMATORS}.ordered:OrderedLogit", family="ordered_logit"),
        "ordered_probit": EstimatorEntry(f"{_ESTIMATORS}.ordered:OrderedProbit", family="ordered_probit"),
        "multinomial": EstimatorEntry(f"{_ESTIMATORS}.multinomial:Multinomial", family="multinomial"),
        "negative_binomial": EstimatorEntry(
            f"{_ESTIMATORS}.negative_binomial:NegativeBinomial", family="negative_binomial"
        ),
        "tobit": EstimatorEntry(f"{_ESTIMATORS}.tobit:Tobit", family="tobit"),
        "cox": EstimatorEntry(f"{_ESTIMATORS}.cox:Cox", family="cox", special_terms=("strata",)),
        "conditional_logit": EstimatorEntry(
            f"{_ESTIMATORS}.conditional_logit:ConditionalLogit", family="conditional_logit", special_terms=("strata",)
        ),
        "linear_mixed": EstimatorEntry(f"{_ESTIMATORS}.linear_mixed:LinearMixed", special_terms=BARS),
        "mixed_logit": EstimatorEntry(
            f"{_ESTIMATORS}.generalized_mixed:MixedLogit", family="logit", special_terms=BARS
        ),
        "mixed_poisson": EstimatorEntry(
            f"{_ESTIMATORS}.generalized_mixed:MixedPoisson", family="poisson", special_terms=BARS
        ),
        "gee_linear": EstimatorEntry(f"{_ESTIMATORS}.gee:LinearGee", kind="gee"),
        "gee_logit": EstimatorEntry(f"{_ESTIMATORS}.gee:LogitGee", kind="gee", family="logit"),
        "gee_probit": EstimatorEntry(f"{_ESTIMATORS}.gee:ProbitGee", kind="gee", family="probit"),
        "gee_poisson": EstimatorEntry(f"{_ESTIMATORS}.gee:PoissonGee", kind="gee", family="poisson"),
        "quantile": EstimatorEntry(f"{_ESTIMATORS}.quantile:Quantile", kind="quantile"),
        "random_effects": EstimatorEntry(f"{_ESTIMATORS}.random_effects:RandomEffectsPanel", kind="random_effects"),
    },
    takes_plugins=True,
)


@dataclass(frozen=True)
class ExtractorEntry(RegistryEntry[Callable[[str, Any], Any]]):
    """A function from a name and another library's result to a `Fit`, and the class of the results that it reads."""

    reads: type


# By the name of the class.
EXTRACTORS: Registry[ExtractorEntry] = Registry("extractor", takes_plugins=True)
# regpress reads these packages' objects itself, so no installed plug-in is looked for.
_LIBRARIES_READ = ("statsmodels", "pyfixest", "linearmodels", "regpress", "builtins", "datetime", "numpy", "pandas")


def extractor_of(result: object) -> Callable[[str, Any], Any] | None:
    """Return the function with which a plug-in reads this result, or None if there is none."""
    is_read = type(result).__module__.partition(".")[0] in _LIBRARIES_READ
    for kind in type(result).__mro__:
        entry = EXTRACTORS.get(kind.__name__) if is_read else EXTRACTORS.find(kind.__name__)
        if entry and entry.reads is kind:
            return entry.load()
    return None


# What an estimator must offer to a covariance: rows' scores, their leverage, or all that least squares has.
Requirement = Literal["scores", "leverage", "least_squares"]


@dataclass(frozen=True)
class CovarianceEntry(RegistryEntry[Any]):
    """A function from a `ModelData` and an `Estimate` to a `Covariance`, and what other code must know of it."""

    needs: Requirement | None
    # How a message tells a user to ask for it.
    spelling: str
    # Whether it is the model's own: of independent errors that have the variance which the model assumes.
    is_classical: bool = False
    # Whether the errors may be correlated over a panel's time, and whether also between its units.
    is_serial: bool = False
    is_correlated_across_units: bool = False
    # Whether the rows, or their clusters, can be resampled as independent draws.
    has_independent_clusters: bool = True
    # Whether each coefficient has degrees of freedom of its own.
    has_term_df: bool = False
    # Whether inference uses the sampling design alone, so that no likelihood is reported.
    is_design_based: bool = False
    # For a table's note: the catalogue's key where there are clusters, and the method's authors where there are lags.
    clustered_wording: str = ""
    authors: str = ""


COVARIANCES = Registry(
    "covariance",
    {
        "iid": CovarianceEntry(f"{_COVARIANCES}.classical:classical", None, "iid", is_classical=True),
        "HC0": CovarianceEntry(f"{_COVARIANCES}.heteroskedastic:heteroskedastic", "scores", "HC0"),
        "HC1": CovarianceEntry(f"{_COVARIANCES}.heteroskedastic:heteroskedastic", "scores", "HC1"),
        "HC2": CovarianceEntry(f"{_COVARIANCES}.heteroskedastic:heteroskedastic", "leverage", "HC2"),
        "HC3": CovarianceEntry(f"{_COVARIANCES}.heteroskedastic:heteroskedastic", "leverage", "HC3"),
        "cluster": CovarianceEntry(
            f"{_COVARIANCES}.clustered:clustered",
            "scores",
            "{cluster: COLUMN}",
            clustered_wording="models.errors_clustered",
        ),
        "CR2": CovarianceEntry(
            f"{_COVARIANCES}.bias_reduced:bias_reduced",
            "least_squares",
            "{cluster: COLUMN, type: CR2}",
            has_term_df=True,
            clustered_wording="models.errors_cr2",
        ),
        "wild": CovarianceEntry(
            f"{_COVARIANCES}.wild:wild",
            "least_squares",
            "{cluster: COLUMN, bootstrap: wild}",
            clustered_wording="models.errors_wild",
        ),
        "permutation": CovarianceEntry(
            f"{_COVARIANCES}.permutation:permutation",
            "least_squares",
            "{permute: TREATMENT}",
            has_independent_clusters=False,
        ),
        "newey_west": CovarianceEntry(
            f"{_COVARIANCES}.serial:newey_west",
            "scores",
            "{newey_west: LAGS}",
            is_serial=True,
            has_independent_clusters=False,
            authors="Newey–West",
        ),
        "driscoll_kraay": CovarianceEntry(
            f"{_COVARIANCES}.serial:driscoll_kraay",
            "scores",
            "{driscoll_kraay: LAGS}",
            is_serial=True,
            is_correlated_across_units=True,
            has_independent_clusters=False,
            authors="Driscoll–Kraay",
        ),
        "survey": CovarianceEntry(
            f"{_COVARIANCES}.survey:survey",
            "scores",
            "{cluster: COLUMN, strata: STRATUM}",
            has_independent_clusters=False,
            is_design_based=True,
        ),
    },
)


def families() -> list[str]:
    return list(dict.fromkeys(entry.family for entry in ESTIMATORS.values()))


def kinds() -> list[str]:
    return list(dict.fromkeys(entry.kind for entry in ESTIMATORS.values()))


def is_special_term(function: str) -> bool:
    """Return whether some estimator reads calls of this function in a formula."""
    return any(function in entry.special_terms for entry in ESTIMATORS.values())


def _keys_written(kind: str, family: str) -> str:
    keys = []
    if kind != DEFAULT_KIND:
        keys.append(f"`kind: {kind}`")
    if family != DEFAULT_FAMILY:
        keys.append(f"`family: {family}`")
    return " and ".join(keys)


def as_written(name: str) -> str:
    """Return what chooses this estimator in a spec, for messages: "`family: logit`", or "instruments"."""
    entry = ESTIMATORS[name]
    if entry.instruments:
        return "instruments"
    if entry.special_terms == BARS:
        return "a mixed model" if entry.family != DEFAULT_FAMILY else "a linear mixed model"
    calls = " or ".join(f"{function}()" for function in entry.special_terms)
    return _keys_written(entry.kind, entry.family) or calls or name.replace("_", " ")


def choose_estimator(kind: str, family: str, *, instruments: bool, special_terms: Collection[tuple[str, str]]) -> str:
    """Return the name of the estimator for a model. Each special term comes as its function and its text."""
    written = _keys_written(kind, family)
    candidates = {name: entry for name, entry in ESTIMATORS.items() if (entry.kind, entry.family) == (kind, family)}
    if not candidates:
        raise Fault("kind_with_family", "no estimator has {written}; remove `family` or `kind`", written=written)
    candidates = {name: entry for name, entry in candidates.items() if entry.instruments in (instruments, None)}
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
