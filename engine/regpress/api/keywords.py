"""The keywords of `fit`, `table` and `figure`, for editors. docs/make_keywords.py writes this file."""

# fmt: off
# ruff: noqa: E501
from typing import Any, Literal, TypedDict

# A table has a key called `float`, which would hide the type.
Number = float


class FitKeys(TypedDict, total=False):
    aggregate: Literal["event", "cohort", "overall"] | None
    """With sunab() or `kind: did`: an effect for each period since treatment, for each cohort, or one."""
    bandwidth: Any
    """With `kind: rd`: a number, [left, right], or one of rdrobust's ways to choose it."""
    cohort: Any
    """With `kind: did`: each unit's first treated period; missing or 0 for never."""
    comparison: Literal["never", "not_yet"] | None
    """With `kind: did`: compare with the units that are never treated, or with all not yet treated."""
    confidence: Number | None
    """The level of confidence intervals."""
    correlation: Literal["independence", "exchangeable", "ar1"] | None
    """With `kind: gee`: the working correlation within a cluster. ar1 follows the dataset's `panel`."""
    covariates: Any
    """With `kind: rd`: columns to adjust for."""
    cutoff: Number | None
    """With `kind: rd`: rows whose running variable is at least this are on the right side."""
    extends: Any
    """Another model, whose keys this one starts from."""
    factors: Any
    """Level order by column; the first level is the reference."""
    family: Literal["gaussian", "logit", "probit", "poisson", "ordered_logit", "ordered_probit", "multinomial", "negative_binomial", "tobit", "cox", "conditional_logit"] | str | None
    """The outcome's distribution and link; gaussian is least squares."""
    fuzzy: Any
    """With `kind: rd`: the treatment, where the cutoff only changes its chance."""
    imputations: Any
    """The column that numbers stacked imputations, such as .imp. Each is fitted, and the fits are pooled."""
    kernel: Literal["triangular", "epanechnikov", "uniform"] | None
    """With `kind: rd`: how a row's weight falls with its distance from the cutoff."""
    kind: Literal["regression", "did", "rd", "gee", "quantile", "random_effects"] | str | None
    """An estimator that `family` and the formula do not choose."""
    left: Number | None
    """For tobit: the outcome is censored at or below this; -Inf for no such limit."""
    let: Any
    """Constants and scratch values, in order. A list of lists is a matrix."""
    order: int | None
    """With `kind: rd`: the order of the local polynomials."""
    outcomes: Any
    """Fit once for each outcome; in the formula, `.` stands for it."""
    panel: Any
    """Units and periods, for lags and for Newey-West and Driscoll-Kraay errors."""
    reml: bool | None
    """For a linear mixed model: restricted maximum likelihood, or with false the full one."""
    right: Number | None
    """For tobit: the outcome is censored at or above this."""
    se: Any
    """iid, HC0 to HC3, robust, or {cluster: ...} and others."""
    seed: Any
    """Starts the random stream, as R's set.seed does. May use parameters."""
    split: Any
    """Fit once for each level of this column."""
    steps: Any
    """Verbs to apply in order, as in dplyr and tidyr."""
    tau: Any
    """For `kind: quantile`: the quantile, or a list with one fit for each."""
    weights: Any
    """Analytic weights. With a `family` they count cases, and `se` is required."""
    where: Any
    """Fit on the rows where this holds. `.` stands for an inherited condition, and {replace: ...} drops it."""


class TableKeys(TypedDict, total=False):
    adjust: Any
    """Add p-values adjusted over the table's outcomes: holm, bh or romano_wolf."""
    bold: Number | None
    """Set estimates in bold below this p-value."""
    by: Any
    """Describe each group of these columns. All but the last become spanning headings."""
    caption: Any
    """The caption."""
    caption_position: Literal["above", "below"] | None
    """Where the caption goes."""
    cells: Any
    """A pattern such as '{estimate} ({std_error:3})'; a list for lines; or `heading: pattern` for columns."""
    column_digits: Any
    """Decimals by column, over `digits`."""
    column_formats: Any
    """By column: percent, change, thousands, compact, a currency such as $ or EUR, or a date pattern."""
    column_groups: Any
    """Headings that span neighbouring models."""
    column_n: bool | None
    """Show each column's N under its heading. A heading can also read it, as {n}."""
    columns: Any
    """The columns, in order: names, selectors or expressions. By default, all."""
    common_sample: bool | None
    """Refit every column on the rows that all of them share."""
    compare: Any
    """With `by`: columns that compare its groups, of p_value and smd."""
    confidence: Number | None
    """The level of {conf_low} and {conf_high} in `cells`."""
    controls: Any
    """Terms, or `| strata`, that the differences control for, as in a formula."""
    data: Any
    """A dataset or an analysis; may be left out when the spec has one dataset."""
    decimal: Literal[".", ","] | None
    """The decimal mark; by default that of the document's language."""
    digits: int | None
    """Decimals; more are shown where a standard error would print as zero."""
    draws: int | None
    """Draws for romano_wolf."""
    exponentiate: Any
    """Show ratios, such as odds ratios, with delta-method standard errors; or a list of the models to show so."""
    extra_columns: Any
    """Columns of your own, as heading: {term: text}."""
    extra_rows: Any
    """Rows of your own: a value for each column, or one for all."""
    factor_headings: bool | None
    """Give each factor or spline a heading row, with its levels indented under it."""
    factors: Any
    """Level order by column; the first level is the reference."""
    fixed_effect_rows: bool | None
    """False leaves out the Yes/No rows for fixed effects."""
    float: bool | None
    """False writes a bare tabular, for a LaTeX float of your own."""
    font_size: Literal["normal", "small", "footnote", "script"] | None
    """By default, the largest that fits."""
    footnotes: Any
    """Lettered notes, each marked at a `row`, a `column` or both."""
    indicate: Any
    """Yes/No rows in place of these terms."""
    joint_test: bool | None
    """False leaves out the test of all variables together."""
    kind: Literal["regression", "summary", "correlation", "covariance", "balance", "crosstab", "data", "pivot", "sample"] | str | None
    """The kind of table."""
    labels: Any
    """Labels for this table alone, over the spec's."""
    landscape: bool | None
    """Turn the page, or never turn it; by default only a wide table does."""
    language: Any
    """The language of every built-in word, date and number: en, es, de, fr or pt, or a tag such as pt-BR."""
    leading_zero: bool | None
    """False prints .05 for 0.05."""
    let: Any
    """Constants and scratch values, in order. A list of lists is a matrix."""
    method: Literal["pearson", "spearman"] | None
    """Of the values, or of their ranks."""
    method_note: bool | None
    """False leaves out the note on standard errors, weights and instruments."""
    missing: Literal["complete", "pairwise"] | None
    """Use the rows that have every column, or for each pair of columns those that have both."""
    missing_rows: bool | None
    """Count each variable's gaps in a row under it. By default, with `cells` or `style: medical`."""
    model: Any
    """In place of `data`: the rows, variables and weights that this model used."""
    models: Any
    """The columns: a list of models, or `heading: model`. `null` is a blank, and `{merge: [a, b]}` joins fits."""
    notes: Any
    """Notes under the table."""
    numbered: bool | None
    """Show (1), (2), ... as well as the headings."""
    omit: Any
    """Terms or variables to leave out; also `thresholds` or `variances`."""
    outcome_row: bool | None
    """Name each column's outcome; by default, only when they differ."""
    overall: bool | None
    """With `by`: describe all groups together as well."""
    panel: Any
    """Units and periods, for lags and for Newey-West and Driscoll-Kraay errors."""
    panels: Any
    """A column whose values become panels."""
    percent: Literal["column", "row", "total"] | bool | None
    """What the shares add up over; false for none."""
    placement: Literal["htbp", "!htbp", "h", "ht", "t", "b", "p", "H"] | None
    """Where the LaTeX float may go."""
    reference_levels: bool | None
    """Give each factor's reference level a row."""
    row_digits: Any
    """Decimals by row, or by group of rows, over `digits` and `cells`."""
    row_groups: Any
    """Headed blocks of terms, or of the outcomes or models that are the rows."""
    rows: Any
    """With `outcomes` or `models`, each of those is a row, and terms and statistics become columns."""
    se: Any
    """A survey's `cluster` and `strata`, for tests and for {std_error}."""
    seed: int | None
    """The seed of those draws."""
    show: Any
    """Any of means, base_mean, differences, p and n. By default means, differences, and n where it varies."""
    significant: int | None
    """Significant digits, in place of a fixed number of decimals."""
    single_row: bool | None
    """Put the uncertainty beside the estimate."""
    stack: Any
    """In place of `models`: panels, one under another, as `title: [models]` or `title: {models, terms, ...}`."""
    stars: Any
    """The p-values below which stars are given; [] for none."""
    statistics: Any
    """In order: statistics of the fits, `control_mean`, or diagnostic tests; [] for none."""
    steps: Any
    """Verbs to apply first, as in a dataset."""
    style: Literal["texreg", "aer", "apsr", "stata", "apa", "medical"] | None
    """A preset; keys that you give still win. Only apa and medical are for every kind."""
    symbols: Any
    """A symbol for each level of `stars`, in the same order."""
    term_tests: bool | None
    """Give each factor or spline a heading row, with the p-value of a test of its terms."""
    terms: Any
    """The terms or variables to show, in this order; or selectors such as starts_with()."""
    tests: Any
    """Rows of Wald tests, each of terms that are jointly zero or of equations such as `a = b`."""
    theme: Any
    """A font, colours, a logo and a footer for the whole report."""
    thousands: Literal["", ",", ".", " ", "'"] | None
    """The thousands separator. A table of data has one from five digits, unless this is ''."""
    triangle: Literal["lower", "upper", "both"] | None
    """Which half of the matrix to print."""
    uncertainty: Any
    """What goes with each estimate: se, ci, t, p, or a list of them."""
    weights: Any
    """Analytic weights; tests and standard errors take them as a survey's."""
    where: Any
    """Describe only these rows. Unlike a `filter`, it keeps a survey's design."""
    words: Any
    """Your own wording for built-in words, as `Tabla: Cuadro`. `regpress words` lists them."""


class FigureKeys(TypedDict, total=False):
    alpha: Any
    """The opacity, from 0 to 1; or a column to show by opacity."""
    alt: Any
    """A description for readers who cannot see the figure."""
    at_risk: bool | None
    """Show the numbers at risk under the ticks of the horizontal axis."""
    axes: bool | None
    """Draw the axes, with their ticks, titles and grid lines."""
    band: Any
    """95% confidence bands; by default, when there is one smoother."""
    band_label: Any
    """What the band is, for the legend; by default, what its columns say."""
    bins: int | None
    """The number of equal bins; by default, bins with round edges."""
    binwidth: Number | None
    """The width of the bins, which are counted from 0."""
    by: Any
    """The column of the arms into which the diagram divides."""
    caption: Any
    """The caption in a document; by default, what the figure shows."""
    causes: Any
    """Of an `event` with several causes, those to draw; by default, all."""
    cells: Any
    """The columns of text, as `heading: pattern`, with a table's patterns."""
    censored: bool | None
    """Mark the censored rows; by default, for up to 1,000 rows."""
    color: Any
    """A column whose groups get their own colour, dashes and marker."""
    colors: Any
    """Colours for levels, as {female: orange}, or a list to take in order."""
    columns: int | None
    """Figures in a row."""
    data: Any
    """A dataset or an analysis; may be left out when the spec has one dataset."""
    density: bool | None
    """Scale each histogram to an area of 1; by default, when a layer is a density."""
    digits: int | None
    """Decimals; more are shown where an interval would have no width."""
    directions: Any
    """Words for the left and the right of the reference line, as [Drug better, Placebo better]."""
    dpi: int | None
    """Dots per inch of a PNG or TIFF, and of dense clouds of points in a PDF or SVG."""
    event: Any
    """1 or true where the event happened; by default, in every row. Several causes give cumulative incidence."""
    exponentiate: bool | None
    """Show ratios, such as odds ratios."""
    facet: Any
    """A column whose groups get their own panel, or two for a grid: [rows, columns]."""
    facet_columns: int | None
    """Panels in a row."""
    factors: Any
    """Level order by column; the first level is the reference."""
    figures: Any
    """The figures, row by row."""
    font_size: Number | None
    """The size of type in points, which lines follow; by default, 8 in a column and 18 on a slide."""
    free_scales: bool | None
    """Let each panel have its own axes."""
    grid: bool | Literal["both", "x", "y", "none"] | None
    """The axes that have grid lines; false for none."""
    group: Any
    """A column whose groups are drawn apart, in the same colour."""
    height: Number | None
    """The height in inches; by default the golden ratio, or more where the text needs it."""
    history: int | None
    """How many periods of actual values to show before a forecast; by default all."""
    hline: Any
    """Horizontal reference lines."""
    horizontal: bool | None
    """Lay the bars on their sides; by default, when their labels need the room."""
    interval: Any
    """Two columns for whiskers, as [conf_low, conf_high]."""
    kind: Literal["layers", "scatter", "line", "bar", "histogram", "coefficients", "curve", "survival", "forest", "flow", "rd", "residuals", "projection", "grid"] | str | None
    """The kind of figure."""
    label: Any
    """The column that names each row of `data`; by default, its columns of text."""
    labels: Any
    """Labels for this figure alone, over the spec's."""
    language: Any
    """The language of every built-in word, date and number: en, es, de, fr or pt, or a tag such as pt-BR."""
    layers: Any
    """More things to draw on the same axes, each a `geom`."""
    legend: Literal["bottom", "top", "right", "direct", "none"] | None
    """Where the legend goes. `direct` labels lines at their ends, as is the default for six or more."""
    legend_title: Any
    """The legend's title."""
    let: Any
    """Constants and scratch values, in order. A list of lists is a matrix."""
    markers: bool | None
    """Mark each row; by default, when up to 7 lines have 15 or fewer each."""
    model: Any
    """The model."""
    models: Any
    """Several models, as a list or as `name: model`. `{merge: [a, b]}` makes one series of several."""
    notes: Any
    """Notes at the foot of the figure, such as the source; [] for none of the theme's."""
    omit: Any
    """Terms or variables to leave out."""
    panel: Any
    """Units and periods, for lags and for Newey-West and Driscoll-Kraay errors."""
    panels: Any
    """Any of fitted, qq, scale and leverage."""
    points: bool | None
    """Show the model's data behind the predictions."""
    seed: Any
    """Starts the random stream, as R's set.seed does. May use parameters."""
    shape: Any
    """The marker, such as square or triangle open; or a column whose groups get their own marker."""
    size: Any
    """The size, as in ggplot2, where 1.5 is usual; or a column of numbers to show by area."""
    smooth: Any
    """Lines to fit, on the axes' scales, within each colour and panel."""
    span: Number | None
    """The share of the rows in each of loess's local fits."""
    split_after: Any
    """The dataset after which the arms divide, so that later losses are by arm; by default, the last."""
    stacked: bool | None
    """Pile the colours up, rather than setting them side by side."""
    steps: Any
    """Verbs to apply first, as in a dataset."""
    subtitle: Any
    """A line under the title."""
    terms: Any
    """The terms or variables to show; by default, the periods of an event study, or all slopes."""
    theme: Any
    """A font, colours, a logo and a footer for the whole report."""
    time: Any
    """The time to the event, or to censoring."""
    title: Any
    """A title inside the figure."""
    vline: Any
    """Vertical reference lines."""
    width: Number | None
    """The width in inches."""
    words: Any
    """Your own wording for built-in words, as `Tabla: Cuadro`. `regpress words` lists them."""
    x: Any
    """The column or expression on the horizontal axis, for layers that name none."""
    x_breaks: Any
    """Where the horizontal axis has ticks; [] for none."""
    x_format: Any
    """How horizontal ticks are written: percent, change, thousands, compact, a currency or a date pattern."""
    x_label: Any
    """The horizontal axis's label."""
    x_limits: Any
    """The horizontal range shown; fits still use every row."""
    x_scale: Literal["linear", "log"] | None
    """The horizontal scale; by default linear, but log for ratios."""
    y: Any
    """The column or expression on the vertical axis, for layers that name none."""
    y_breaks: Any
    """Where the vertical axis has ticks; [] for none."""
    y_format: Any
    """How vertical ticks are written."""
    y_label: Any
    """The vertical axis's label."""
    y_limits: Any
    """The vertical range shown; null leaves an end free."""
    y_scale: Literal["linear", "log"] | None
    """The vertical scale."""
