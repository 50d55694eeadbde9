"""The tables that describe data, in R."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from regpress.analyses.named_columns import columns_named
from regpress.analyses.source import OfRows
from regpress.expressions.parser import Expression
from regpress.expressions.syntax import call_to
from regpress.models.formula.parser import parse_formula
from regpress.r_export import r_code as r
from regpress.r_export.chunk import Chunk
from regpress.r_export.figures.sources import FigureSource, after_steps, dataset_source
from regpress.r_export.translation import Translation
from regpress.r_export.unrepeatable import Unrepeatable
from regpress.tables.descriptive.balance import Balance
from regpress.tables.descriptive.comparisons import Controls
from regpress.tables.descriptive.correlation import Correlation, MatrixTable
from regpress.tables.descriptive.crosstab import Crosstab
from regpress.tables.descriptive.listing import DataTable
from regpress.tables.descriptive.summary import Summary

_STATISTICS = {
    "n": "sum(!is.na(value))",
    "missing": "sum(is.na(value))",
    "distinct": "n_distinct(value, na.rm = TRUE)",
    "mean": "mean(value, na.rm = TRUE)",
    "sd": "sd(value, na.rm = TRUE)",
    "min": "min(value, na.rm = TRUE)",
    "q25": "quantile(value, 0.25, na.rm = TRUE)",
    "median": "median(value, na.rm = TRUE)",
    "q75": "quantile(value, 0.75, na.rm = TRUE)",
    "max": "max(value, na.rm = TRUE)",
    "sum": "sum(value, na.rm = TRUE)",
}
_WEIGHTED_STATISTICS = {
    **{name: _STATISTICS[name] for name in ("n", "missing", "distinct", "min", "max")},
    "mean": "weighted.mean(value, .weight, na.rm = TRUE)",
    "sd": "weighted_sd(value, .weight)",
    "sum": "sum(value * .weight, na.rm = TRUE)",
}


def _source(spec: OfRows, translation: Translation, chunk: Chunk) -> FigureSource:
    return after_steps(dataset_source(str(spec.data), translation, chunk), spec)


def _numbers(source: FigureSource, names: Iterable[str]) -> dict[str, str]:
    """Return R code for each row of a table by its name: a number, or an indicator for each level of a category."""
    rows: dict[str, str] = {}
    for name in names:
        values = source.to_r.value_of(source.tree(name))
        if values is not None and values.is_categorical:
            code = source.expression(name, as_labels=True)
            rows |= {f"{name}: {level}": f"as.numeric({code} == {r.string(level)})" for level in values.used_levels()}
        elif values is not None and values.kind == "number" and not values.value_labels:
            rows[name] = source.expression(name)
        else:
            rows[name] = f"as.numeric({source.expression(name)})"
    return rows


def _assignments(columns: dict[str, str]) -> list[str]:
    return [code if code == r.name(name) else f"{r.name(name)} = {code}" for name, code in columns.items()]


def _description(
    source: FigureSource, names: Collection[str], statistics: Sequence[str], by: str | None, weights: Expression | None
) -> str:
    chunk = source.to_r.chunk
    chunk.uses("tidyr")
    known = _WEIGHTED_STATISTICS if weights else _STATISTICS
    if any(name not in known for name in statistics):
        chunk.caution("Base R has no weighted quantiles, so its table leaves them out.")
    if weights and "sd" in statistics:
        chunk.helper("weighted_sd")
    # The dots keep these apart from the data's own names.
    kept = {".group": source.expression(by, as_labels=True)} if by else {}
    if weights:
        kept[".weight"] = source.to_r.as_column(weights.tree)
    groups = [".group", "name"] if by else ["name"]
    rows = _numbers(source, names)
    if levels := [name for name in rows if name not in names]:
        known = known | {"n": f"sum(!is.na(value) & (value == 1 | !name %in% {r.strings(levels)}))"}
    verbs = [r.call("transmute", *_assignments(kept | rows))]
    if weights:
        verbs.append("filter(.weight > 0)")
    verbs += [
        r.call("pivot_longer", f"-{r.vector(kept)}" if kept else "everything()"),
        r.call(
            "summarise",
            *(f"{name} = {known[name]}" for name in dict.fromkeys(statistics) if name in known),
            f".by = {r.vector(groups)}",
        ),
        "as.data.frame()",
    ]
    return source.piped(*verbs)


def summary(spec: Summary, translation: Translation, chunk: Chunk) -> list[str]:
    if spec.model:
        raise Unrepeatable("it describes a model's own rows, which the script does not keep")
    if spec.style == "medical" and not spec.given("statistics"):
        raise Unrepeatable("the export has no R code for the statistics that `style: medical` chooses")
    source = _source(spec, translation, chunk)
    columns = spec.variables(spec.described(translation.inputs), translation.inputs)
    if len(spec.by) > 1:
        raise Unrepeatable("the export groups a summary by one column")
    groupings = [*spec.by, None] if spec.overall or not spec.by else [*spec.by]
    return [_description(source, columns, spec.statistics, by, spec.weights) for by in groupings]


def balance(spec: Balance, translation: Translation, chunk: Chunk) -> list[str]:
    """Return the statements that print each group's means, and then their differences by fixest."""
    source = _source(spec, translation, chunk)
    names = list(spec.variables(source.to_r.frame, translation.inputs))
    statistics = ("mean", "sd", "n")
    means = [_description(source, names, statistics, spec.by, spec.weights)]
    if spec.overall:
        grouped = replace(source, code=source.piped(f"filter(!is.na({source.expression(spec.by)}))"))
        means.append(_description(grouped, names, statistics, None, spec.weights))
    if spec.se.kind not in ("iid", "HC1", "cluster") or not _are_summed(spec):
        chunk.caution("R's balance table has the means alone, as its errors or controls are beyond one call of feols.")
        return means
    if spec.joint_test or "p" in (spec.show or ()):
        chunk.caution("R's balance table leaves out the joint tests.")
    return [*means, _differences(spec, source, names)]


def _are_summed(spec: Balance) -> bool:
    """Return whether the controls are variables joined by + alone."""
    variables = spec.control_variables()
    terms, strata = (" + ".join(parts) or "1" for parts in Controls.read(spec.controls))
    pending = [parse_formula(f"~ {terms} + {strata}").regressors]
    while pending:
        tree = pending.pop()
        if addition := call_to(tree, "+"):
            pending += addition.args
        elif tree.text not in (*variables, "1"):
            return False
    return True


def _differences(spec: Balance, source: FigureSource, names: list[str]) -> str:
    source.to_r.chunk.uses("fixest")
    outcomes = {f"y{number}": code for number, code in enumerate(_numbers(source, names).values(), start=1)}
    absorbed = Controls.read(spec.controls)._replace(terms=()).variables()
    controls: dict[str, str] = {}
    strata: dict[str, str] = {}
    for number, name in enumerate(spec.control_variables(), start=1):
        columns = strata if name in absorbed else controls
        columns[f"control{number}"] = source.expression(name, as_labels=_is_category(source, name))
    clusters = {
        f"cluster{number}": source.to_r.as_column(cluster.tree) for number, cluster in enumerate(spec.se.cluster, 1)
    }
    weights = {"weight": source.to_r.as_column(spec.weights.tree)} if spec.weights else {}
    group = {"group": _as_factor(source, spec.by)}
    formula = f"{r.call('c', *outcomes) if len(outcomes) > 1 else 'y1'} ~ {' + '.join([*group, *controls])}"
    if strata:
        formula += f" | {' + '.join(strata)}"
    vcov = f"~{' + '.join(clusters)}" if clusters else r.string("iid" if spec.se.kind == "iid" else "hetero")
    # Unlike a verb, data.frame() lets no new column hide one of the data's.
    columns = outcomes | group | controls | strata | clusters | weights
    data = r.chain(source.code, [r.call("with", r.call("data.frame", *_assignments(columns)))])
    fits = r.call("feols", formula, f"data = {data}", "weights = ~weight" if weights else "", f"vcov = {vcov}")
    stars = [f'"{"*" * count}" = {r.number(level)}' for count, level in enumerate(sorted(spec.stars)[::-1], start=1)]
    return r.call(
        "etable",
        fits,
        'keep = "group"',
        "headers = " + r.strings(_numbers(source, names)),
        f"signif.code = {r.vector(stars[:3]) if stars else 'NA'}",
    )


def _is_category(source: FigureSource, name: str) -> bool:
    values = source.to_r.value_of(source.tree(name))
    return values is not None and values.is_categorical


def _as_factor(source: FigureSource, name: str) -> str:
    """Return code for the column as a factor with regpress's order of levels, whatever R's locale."""
    code = source.expression(name, as_labels=True)
    values = source.to_r.value_of(source.tree(name))
    if values is None or values.kind != "text":
        return f"factor({code})"
    return r.call("factor", code, "levels = " + r.strings(values.used_levels()))


def matrix(spec: MatrixTable, translation: Translation, chunk: Chunk) -> list[str]:
    source = _source(spec, translation, chunk)
    names = spec.variables(source.to_r.frame, translation.inputs)
    columns = {name: source.expression(name) for name in names}
    complete = 'use = "complete.obs"'
    if isinstance(spec, Correlation):
        call = r.call("cor", complete, 'method = "spearman"' if spec.method == "spearman" else "")
    else:
        call = r.call("cov", complete)
    return [source.piped(r.call("transmute", *_assignments(columns)), call, f"round({spec.digits})")]


def crosstab(spec: Crosstab, translation: Translation, chunk: Chunk) -> list[str]:
    source = _source(spec, translation, chunk)
    by = [f"factor({source.expression(spec.by, as_labels=True)})"] if spec.by else []
    statements = []
    for name in columns_named(spec.rows, source.to_r.frame, translation.inputs):
        factors = [f"factor({source.expression(name, as_labels=True)})", *by]
        counts = r.call("table", *factors)
        sums = counts
        if spec.weights:
            weights = source.to_r.as_column(spec.weights.tree)
            counts = r.call("table", *(f"{factor}[which(({weights}) > 0)]" for factor in factors))
            sums = r.call("tapply", weights, r.call("list", *factors), "sum", "na.rm = TRUE", "default = 0")
        statements.append(r.chain(source.code, [r.call("with", counts), "addmargins()"]))
        if spec.base:
            shares = ["proportions()", "addmargins()"]
            if by and spec.base in ("row", "column"):
                within, across = (1, 2) if spec.base == "row" else (2, 1)
                shares = [f"addmargins({within})", f"proportions({within})", f"addmargins({across})"]
            statements.append(r.chain(source.code, [r.call("with", sums), *shares]))
    return statements


def listing(spec: DataTable, translation: Translation, chunk: Chunk) -> list[str]:
    source = _source(spec, translation, chunk)
    if not spec.columns:
        return [r.chain(source.code, ["as.data.frame()"])]
    names = columns_named(spec.columns, source.to_r.frame, translation.inputs)
    columns = {name: source.expression(name, as_labels=_is_category(source, name)) for name in names}
    return [source.piped(r.call("transmute", *_assignments(columns)), "as.data.frame()")]
