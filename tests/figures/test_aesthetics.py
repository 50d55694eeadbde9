"""Size, shape, opacity and colour, and the legends that explain them."""

from itertools import combinations

import numpy as np
import pytest
from matplotlib.text import Text
from pytest import approx

from regpress.figures.answer_scales import answer_scores
from regpress.figures.looks import channels_of, hex_of, lightness

FOUR = 'data: {d: {csv: "g,x,n\\na,1,1\\nb,2,4\\nc,3,9\\nd,4,36\\n"}}'
MANY = "data: {d: {simulate: {x: '1:30', g: 'paste0(\"unit \", x)'}}}"
AGREEMENT = ["Strongly disagree", "Disagree", "Somewhat disagree", "Neither agree nor disagree", "Somewhat agree"]
AGREEMENT += ["Agree", "Strongly agree"]


def looks(shown):
    return {str(series.label): series.look for series in shown.series()}


def legend_words(figure):
    return [text.get_text() for text in figure.legends[0].findobj(Text) if text.get_text()]


def of_levels(levels):
    rows = "".join(f"{level}\\n" for level in levels)
    return f'data: {{d: {{csv: "g\\n{rows}"}}}}'


def test_size_is_area_and_the_legend_has_the_same_scale(draw):
    figure = draw("kind: scatter, x: x, y: x, size: n", data=FOUR)
    areas = figure.axes[0].collections[0].get_sizes()
    assert areas / areas[-1] == approx([36, 9, 4, 1])
    assert legend_words(figure) == ["n", "1", "4", "9", "36"]
    keys = figure.legends[0].findobj(lambda artist: hasattr(artist, "get_markersize"))
    assert [key.get_markersize() ** 2 for key in keys] == approx(areas[::-1])


def test_fixed_values_reach_points_lines_and_bands(draw):
    layers = (
        "[{geom: point, size: 2, alpha: 0.5, shape: triangle open}, {geom: smooth, method: lm, size: 1, alpha: 0.6}]"
    )
    (axes,) = draw(f"x: x, y: n, layers: {layers}", data=FOUR).axes
    points, line = axes.lines
    assert (points.get_markersize(), points.get_alpha(), points.get_marker()) == (6, 0.5, "^")
    assert points.get_markerfacecolor() == "none"
    assert (line.get_linewidth(), line.get_alpha(), axes.collections[0].get_alpha()) == (2.13, None, 0.6)


def test_each_aesthetic_has_its_part_of_the_legend(draw):
    figure = draw("kind: scatter, x: x, y: y, color: treated, shape: kind, alpha: w > 1, smooth: lm")
    words = legend_words(figure)
    assert words[3:] == ["kind", "high", "low", "mid", "w > 1", "FALSE", "TRUE", "95% confidence interval"]


def test_a_shape_that_repeats_the_colour_shares_its_keys(draw):
    assert legend_words(draw("kind: scatter, x: x, y: x, color: g, shape: g", data=FOUR)) == ["g", *"abcd"]


def test_a_column_of_opacities_makes_a_line_for_each(show):
    shown = show("x: year, y: z, group: firm, layers: [{geom: line, alpha: firm == 1}]")
    assert [series.alpha for series in shown.series()] == [0.3, 1]


def test_many_numbers_get_a_colour_bar_and_one_fit(draw):
    keys = "kind: scatter, x: x, y: x^2, color: x, smooth: lm, hline: mean(x)"
    figure = draw(keys, data=MANY)
    assert legend_words(figure)[:7] == ["x", "5", "10", "15", "20", "25", "30"]
    assert len(figure.axes[0].lines) == 2
    shades = [lightness(hex_of(fill[:3])) for fill in figure.axes[0].collections[0].get_facecolors()]
    assert (np.diff(shades) < 0).all()


def test_a_gradient_that_spans_zero_is_grey_there_and_darkens_throughout(show):
    gradient = show("kind: scatter, x: x, y: x, color: x - 10", data=MANY).plot.aesthetics.gradient
    assert np.ptp(channels_of(gradient.color(0))) == 0
    assert (np.diff([lightness(gradient.color(value)) for value in range(-9, 21)]) < 0).all()


@pytest.mark.parametrize("color", ["kind", "factor(year %% 3)", "year %% 3", "z > 0", "treated"])
def test_a_level_keeps_its_look_when_the_first_is_filtered_out(show, color):
    keys = f"kind: scatter, x: x, y: y, color: '{color}'"
    everything = looks(show(keys))
    some = looks(show(f"{keys}, steps: [filter: 'as.numeric(factor({color})) > 1']"))
    assert some and some.items() < everything.items()


def test_levels_that_would_share_a_colour_do_not(show):
    some = looks(show("kind: scatter, x: x, y: x, color: g, steps: [filter: x %% 8 == 1]", data=MANY))
    assert all(len(set(values)) == 4 for values in list(zip(*some.values()))[:3])


def test_a_students_figure_does_not_depend_on_the_others_rows(project):
    spec = """
    for_each: {student: {data: roster, key: login}}
    data:
      roster: {file: roster.csv}
      own: {from: roster, steps: [filter: login == params.student]}
    figures: {f: {kind: bar, data: own, x: login, color: team, formats: png, dpi: 50}}
    """
    pictures = []
    for team in ("apes", "zebras"):
        project.write("roster.csv", f"login,team\nann,mice\nbob,{team}\n")
        project.build(spec, params={"student": "ann"})
        pictures.append((project.out / "ann/plots/f.png").read_bytes())
    assert pictures[0] == pictures[1]


def test_a_figures_colours_come_before_the_themes(project, show):
    theme = "theme: {colors: [purple, {a: red, b: '#e69f00'}]}\nlabels: {g.c: Third}"
    shown = looks(show("kind: bar, x: g, color: g, colors: {a: blue, third: green, e: red}", theme, FOUR))
    assert [look.color for look in shown.values()] == ["#0000ff", "#e69f00", "#008000", "#800080"]
    assert "`colors` names 'e'" in project.warnings


def test_a_change_of_the_themes_colours_redraws_the_figure(project, show):
    for color in ("#ff0000", "#0000ff"):
        shown = show("kind: bar, x: g, color: g", f"theme: {{colors: {{a: '{color}'}}}}", FOUR)
        assert looks(shown)["a"].color == color


@pytest.mark.parametrize("color", ["o", "x", "cut(n, c(0, 2, 5, 10, 50))", 'paste0(10 * x, "-", 10 * x + 9)'])
def test_ordered_levels_darken(show, color):
    data = FOUR.replace('"}}', '", steps: [mutate: {o: ordered(g)}]}}')
    shades = [lightness(look.color) for look in looks(show(f"kind: bar, x: g, color: '{color}'", data=data)).values()]
    assert len(shades) == 4 and (np.diff(shades) < -10).all()


def test_a_likert_scale_stands_in_order_and_diverges_also_in_grey(show):
    shown = looks(show("kind: bar, x: g, color: g", data=of_levels(["Do not know", *sorted(AGREEMENT)])))
    assert list(shown) == [*AGREEMENT, "Do not know"]
    colors = [shown[answer].color for answer in AGREEMENT]
    assert [np.sign(channels_of(color) @ [-1, 0, 1]) for color in colors] == [-1, -1, -1, 0, 1, 1, 1]
    assert min(abs(lightness(one) - lightness(other)) for one, other in combinations(colors, 2)) > 9


@pytest.mark.parametrize(
    "answers",
    [
        "Very dissatisfied;Dissatisfied;Satisfied;Very satisfied",
        "Stimme gar nicht zu;Stimme eher nicht zu;Teils/teils;Stimme eher zu;Stimme voll zu",
        "Pas du tout d'accord;Plutôt pas d'accord;Plutôt d'accord;Tout à fait d'accord",
        "Muy en desacuerdo;En desacuerdo;Ni de acuerdo ni en desacuerdo;De acuerdo;Muy de acuerdo",
        "Discordo totalmente;Discordo;Neutro;Concordo;Concordo totalmente",
        "1 Strongly disagree;2;3;4;5 Strongly agree",
    ],
)
def test_answers_are_scored_from_the_middle(answers):
    scores = list(answer_scores(answers.split(";"), are_in_order=True).values())
    assert scores == sorted(scores) == [-score for score in reversed(scores)]


def test_other_words_are_not_a_scale():
    assert answer_scores(["Support", "Sales", "Trust"], are_in_order=True) is None


@pytest.mark.parametrize(
    ("layer", "words", "cured"),
    [
        ("point, size: z", "abs()", "point, size: abs(z)"),
        ("point, alpha: 40", "from 0 to 1", "point, alpha: 0.4"),
        ("point, shape: sqare", "square", "point, shape: square"),
        ("point, shape: z", "cut()", "point, shape: 'cut(z, 3)'"),
        ("smooth, size: w", "give one value", "smooth, size: 1"),
        ("line, color: z", "`point` layer", "point, color: z"),
    ],
)
def test_a_mistake_names_its_cure(show, refuse, layer, words, cured):
    assert words in refuse(f"x: x, y: y, layers: [{{geom: {layer}}}]")
    assert show(f"x: x, y: y, layers: [{{geom: {cured}}}]").plot.series
