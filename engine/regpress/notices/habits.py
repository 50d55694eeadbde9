"""Advice for names that people type out of habit from R, Stata or Python, where the nearest spelling is no help."""

import re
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
        "CR0 CR1 CR1S": "leave `type` out for the usual clustered errors, which are CR1",
        "CR3": "for few clusters, write `type: CR2` or `bootstrap: wild`",
        "bootstrap boot": "add an analysis of `kind: bootstrap`, or write `se: {cluster: COLUMN, bootstrap: wild}`",
        "binomial logistic": "write logit",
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
        "slice": "write `filter: row_number() %in% c(1, 2)`",
        "slice_head": "write `head`",
        "slice_max top_n": "write `filter: min_rank(desc(x)) <= n`",
        "slice_min": "write `filter: min_rank(x) <= n`",
    }
)
FUNCTIONS = _by_name(
    {
        "l L shift": "write lag(x), or lag(x, 2)",
        "f F": "write lead(x), or lead(x, 2)",
        "d D": "write diff(x), or diff(x, 2)",
        "C": "write factor(x)",
        "ln np.log": "write log(x)",
        "Q": "put an odd column name in `backticks`",
        "s te rcs pspline": "for a spline of fixed size without a penalty, write ns(x, 3) or bs(x, 5)",
        "sw sw0 csw csw0": "use it in a model's formula",
        "cluster": "remove it, and write `se: {cluster: COLUMN}`",
        "frailty": "frailties are not fitted; other ways to allow for groups are strata(g) and `se: {cluster: g}`",
        "recode case_match": "write case_when(x == 1 ~ 'a', x == 2 ~ 'b'), with a case for each value",
        "across": "write an expression for each column",
        "replace_na": "write coalesce(x, 0)",
        "fct_relevel": "write relevel(x, ref = 'a'), or list the levels under `factors`",
        "set.seed": "give the dataset a `seed`",
        "missing mi isna isnull is.nan": "write is.na(x)",
        "notna notnull complete.cases": "write !is.na(x)",
        "is.infinite": "write x %in% c(-Inf, Inf)",
        "inlist isin": "write x %in% c(1, 2)",
        "inrange": "write between(x, low, high)",
        "cond np.where": "write ifelse(condition, yes, no)",
        "not": "write !(condition)",
        "nunique": "write n_distinct(x)",
        "std stdev": "write sd(x)",
        "mad": "write 1.4826 * median(abs(x - median(x)))",
        "mod": "write x %% y",
        "ceil": "write ceiling(x)",
        "logit": "write qlogis(p)",
        "invlogit expit": "write plogis(x)",
        "cummean": "write cumsum(x) / row_number()",
        "dense_rank": "write as.integer(factor(x))",
        "rowmax greatest": "write pmax(a, b, na.rm = TRUE)",
        "rowmin least": "write pmin(a, b, na.rm = TRUE)",
        "rowtotal": "write coalesce(a, 0) + coalesce(b, 0)",
        "grep": "write which(grepl(pattern, x))",
        "str_detect": "write grepl(pattern, x), with the pattern first",
        "weekdays": 'write format(x, "%A")',
        "months years": "these differ in length, so move a date with make_date(), as in "
        'make_date(year(x) + 1, month(x), day(x)); for the name of its month, write format(x, "%B")',
        "dseconds dminutes dhours ddays dweeks": "write seconds(), minutes(), hours(), days() or weeks()",
    }
)
_NAMES = _by_name(
    {
        "True": "write TRUE",
        "False": "write FALSE",
        "None NULL nan np.nan": "write NA for a missing value, and is.na(x) to find one",
        "_n": "write row_number()",
        "_N": "write n()",
    }
)
# Names that are made from a column's, which alone would mean something else: Stata's prefixes, and usual names.
_DERIVED = {
    r"i\.(?P<column>.+)": "factor({column})",
    r"i?b(?P<level>\d+)\.(?P<column>.+)": 'relevel(factor({column}), ref = "{level}")',
    r"c\.(?P<column>.+)": "{column}",
    r"(?:log|ln)[_.]?(?P<column>.+)": "log({column})",
    r"lag[_.]?(?P<column>.+)": "lag({column})",
    r"(?P<column>.+?)[_.]?(?:sq|squared)": "I({column}^2)",
}
# Stata's operators on a column, as in L.wage or L2.wage.
_OPERATORS = {"l": "lag", "f": "lead", "s": "diff", "d": "diff"}
_OPERATED = re.compile(r"(?P<operator>[lfsd])(?P<periods>\d*)\.(?P<column>.+)", re.IGNORECASE)


def cure_for_name(name: str, columns: Collection[str]) -> str | None:
    """Return advice for a name that is not a column but means something in another language, or else None."""
    for pattern, cure in _DERIVED.items():
        if (derived := re.fullmatch(pattern, name)) and derived["column"] in columns:
            return "write " + cure.format_map(derived.groupdict())
    match = _OPERATED.fullmatch(name)
    if match is None or match["column"] not in columns:
        return _NAMES.get(name)
    operator = match["operator"].lower()
    arguments = [match["column"]]
    if match["periods"]:
        arguments.append(f"differences = {match['periods']}" if operator == "d" else match["periods"])
    return f"write {_OPERATORS[operator]}({', '.join(arguments)})"


def cure_for_key(name: str, known: Collection[str]) -> str | None:
    cure = _KEYS.get(name, "")
    return f"write `{cure}`" if cure.partition(":")[0] in known else None
