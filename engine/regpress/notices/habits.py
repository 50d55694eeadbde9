"""What people type out of habit from R, Stata or Python, where the nearest spelling would be no help."""

from collections.abc import Collection


def _by_name(cures: dict[str, str]) -> dict[str, str]:
    return {name: cure for names, cure in cures.items() for name in names.split()}


_KEYS = _by_name(
    {
        "subset if filter": "where",
        "vcov vce robust cov_type": "se",
        "cluster": "se: {cluster: COLUMN}",
        "fe fixef absorb fixed_effects": "formula: y ~ x | firm + year",
        "iv instruments": "formula: y ~ w | x ~ z",
        "estimator method link": "family",
        "path source": "file",
        "title": "caption",
        "keep coefficients coef_map": "terms",
        "drop exclude": "omit",
        "gof stats": "statistics",
        "size figsize": "width: 6, height: 4",
        "group fill hue": "color",
        "alpha level conf_level": "confidence",
        "reps": "replications",
    }
)
VALUES = _by_name(
    {
        "cluster clustered": "write `se: {cluster: COLUMN}`",
        "HAC NW newey_west": "write `se: {newey_west: LAGS}`",
        "binomial logistic": "write logit or probit",
        "ologit polr ordinal": "write ordered_logit",
        "oprobit": "write ordered_probit",
        "mlogit multinom": "write multinomial",
        "negbin nbreg": "write negative_binomial",
        "clogit": "write conditional_logit",
        "quasipoisson quasibinomial": "write poisson or logit, with `se: robust`",
    }
)
VERBS = _by_name(
    {
        "by group_by ungroup": "write `by` beside the verb that it groups",
        "count tally": "write `summarize: {n: n()}`, with `by`",
        "left_join inner_join full_join merge": "write `join`, with `data`, `on` and `how`",
        "slice slice_head slice_max top_n": "write `arrange`, then `head`",
    }
)
FUNCTIONS = _by_name(
    {
        "l L": "write lag(x)",
        "f F": "write lead(x)",
        "d D": "write diff(x)",
        "C": "write factor(x)",
        "ln np.log": "write log(x)",
        "Q": "put an odd column name in `backticks`",
        "s te rcs pspline": "write ns(x, 3) or bs(x, 5)",
        "sw sw0 csw csw0": "use it in a model's formula",
        "cluster": "remove it, and write `se: {cluster: COLUMN}`",
        "frailty": "write strata(g), or `se: {cluster: g}`",
        "recode case_match": "write case_when(x == 1 ~ 'a', TRUE ~ 'b')",
        "across": "write an expression for each column",
        "replace_na": "write coalesce(x, 0)",
        "fct_relevel": "write relevel(x, ref = 'a'), or list the levels under `factors`",
        "set.seed": "give the dataset a `seed`",
    }
)


def cure_for_key(name: str, known: Collection[str]) -> str | None:
    cure = _KEYS.get(name, "")
    return f"write `{cure}`" if cure.partition(":")[0] in known else None
