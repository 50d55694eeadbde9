"""A key of a figure takes effect, or is refused."""

import pytest

SHARES = r'data: {d: {csv: "q,g,n\nQ1,A,31\nQ1,B,12\nQ2,A,12\nQ2,B,8\n"}}'
BARS = "kind: bar, x: q, y: n, color: g"
PAIRS = "kind: scatter, x: z, y: w"
PREDICTIONS = """
models: {m: {formula: y ~ z + kind}}
analyses: {p: {kind: predictions, model: m, over: kind}, s: {kind: slopes, model: m}}
"""


def test_an_empty_list_of_breaks_leaves_an_axis_without_ticks(draw):
    (axes,) = draw(f"{BARS}, x_breaks: [], y_breaks: []", data=SHARES).axes
    assert len(axes.get_xticks()) == len(axes.get_yticks()) == 0


def test_breaks_name_categories(draw, refuse):
    (axes,) = draw(f"{BARS}, x_breaks: [Q2]", data=SHARES).axes
    assert [label.get_text() for label in axes.get_xticklabels()] == ["Q2"]
    assert "no category 'Z9'" in refuse(f"{BARS}, x_breaks: [Z9]", data=SHARES)


def test_an_empty_label_hides_the_title_of_an_axis_or_a_legend(project, draw):
    figure = draw(f"{BARS}, labels: {{q: '', g: ''}}", "labels: {n: ''}", SHARES)
    assert figure.axes[0].get_xlabel() == figure.axes[0].get_ylabel() == ""
    assert [text.get_text() for text in figure.legends[0].get_texts()] == ["A", "B"]


def test_a_layer_with_an_empty_label_has_no_entry_in_the_legend(show):
    keys = "x: z, y: w, layers: [{geom: smooth, method: lm%s}]"
    assert show(keys % "").legend == ["95% confidence interval"]
    assert show(keys % ", label: ''").legend == []


def test_an_empty_caption_is_not_replaced(project):
    figure = f"figures: {{f: {{{BARS}, caption: '', formats: png}}}}"
    project.build(SHARES, figure, "document: {body: body.md, formats: html}", body="{{ figure('f') }}")
    assert "1.</span> </figcaption>" in project.text("spec.html")


def test_words_beyond_the_first_category_are_drawn(draw):
    (axes,) = draw(f"{BARS}, horizontal: true, layers: [{{geom: text, x: 5, y: -1, label: Note}}]", data=SHARES).axes
    assert [text.get_text() for text in axes.texts] == ["Note"]
    assert axes.get_ylim()[1] < -1


def test_a_grids_labels_apply_to_its_figures(show):
    shown = show(f"kind: grid, figures: a, labels: {{n: Count}}}}\n  a: {{{BARS}", data=SHARES)
    assert str(shown.plot.y.title) == "Count"


def test_the_data_stand_behind_predictions_at_levels(show):
    assert len(show("kind: curve, data: p, points: true", PREDICTIONS).columns(1)["y"]) > 100


@pytest.mark.parametrize(
    ("keys", "code"),
    [
        (f"{PAIRS}, y_limits: [0, 10], hline: 20", "line_beyond_limits"),
        (f"{PAIRS}, x_breaks: [100, 200]", "breaks_beyond_axis"),
        ("kind: survival, time: w, layers: [{geom: text, x: 1, y: 1.5, label: Note}]", "rows_beyond_limits"),
    ],
)
def test_what_lies_beyond_an_axis_gets_a_warning(project, draw, keys, code):
    draw(keys)
    assert [warning.code for warning in project.outcome.warnings] == [code]


@pytest.mark.parametrize(
    ("keys", "idle", "need"),
    [
        (PAIRS, "band: true", "smooth: lm"),
        (PAIRS, "span: 0.5", "smooth: loess"),
        (PAIRS, "group: kind", "smooth: lm"),
        (PAIRS, "facet_columns: 2", "facet: kind"),
        (PAIRS, "free_scales: true", "facet: kind"),
        (PAIRS, "legend: right", "color: kind"),
        (PAIRS, "legend_title: Kind", "color: kind"),
        ("kind: line, x: z, y: w", "band_label: Range", "band: [w - 1, w + 1]"),
        ("kind: bar, x: kind", "stacked: true", "color: region"),
        ("kind: residuals, model: m", "x_label: Fit", "panels: fitted"),
    ],
)
def test_a_key_without_what_it_needs_is_refused_unless_it_is_a_default(show, refuse, keys, idle, need):
    model = "models: {m: {formula: w ~ z}}"
    assert f"`{idle.partition(':')[0]}`" in refuse(f"{keys}, {idle}", model)
    show(f"{keys}, {idle}, {need}", model)
    show(keys, f"{model}\ndefaults: {{figures: {{{idle}}}}}")


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("x: z, y: w, layers: [histogram]", "`y` is for the layers"),
        ("x: z, y: w, color: kind, layers: [{geom: point, color: none}]", "`color` is for the layers"),
        ("x: kind, y: w, layers: [{geom: box, group: region}]", "`group` draws"),
        ("x: z, y: w, layers: [{geom: smooth, method: lm, span: 0.5}]", "`span` goes with"),
        ("x: kind, layers: [{geom: bar, stacked: true}]", "`stacked` piles"),
        ("x: z, y: w, layers: [{geom: text, label: kind, format: percent}]", "`format` is for"),
        ("x: z, y: w, layers: [{geom: text, label: z, format: '%Y'}]", "`format` is for"),
        (f"{PAIRS}, layers: [{{geom: text, x: 0, y: 1, label: ''}}]", "writes nothing"),
        (f"{PAIRS}, color: kind, labels: {{kind.low: ''}}", "kind.low is empty"),
        (f"{PAIRS}, alt: ''", "`alt` is empty"),
        ("kind: coefficients, model: m, labels: {z: ''}", "z is empty"),
        ("kind: curve, data: s, points: true", "`points`"),
        ("kind: projection, labels: {x3: Third}", "renames only"),
    ],
)
def test_a_key_that_cannot_take_effect_is_refused(refuse, keys, words):
    assert words in refuse(keys, PREDICTIONS)


def test_stacked_segments_take_no_error_bars_but_their_totals_do(show, refuse):
    keys = f"{BARS}, stacked: true, layers: [{{geom: errorbar, ymin: n - 1, ymax: n + 1%s}}]"
    for more in ("", ", color: black"):
        assert "remove `stacked`" in refuse(keys % more, data=SHARES)
    shown = show(keys % ", color: none, steps: [{summarize: {n: sum(n)}, by: q}]", data=SHARES)
    assert shown.columns(1) == {"x": [0, 1], "ymin": [42, 19], "ymax": [44, 21]}
    assert shown.series(0)[1].columns["ymax"].tolist() == [43, 20]
