"""A regression table shows every estimate that was asked for, beside its like, and asserts nothing that is unknown."""

import numpy as np

from model_support import dataset
from support import PANEL


def test_outcomes_with_only_an_intercept_show_their_means(project):
    project.build(
        PANEL,
        """
        models:
          mean: {formula: . ~ 1, outcomes: [z, q]}
          effect: {formula: . ~ treated, outcomes: [z, q]}
        tables: {t: {models: {Mean: mean, Effect: effect}, rows: outcomes, stars: []}}
        """,
    )
    z, treated = dataset()["z"].values, dataset()["treated"].values == 1
    assert f"z {z.mean():.2f} {z[treated].mean() - z[~treated].mean():.2f} {len(z)}" in project.lines()


def test_an_average_slope_does_not_share_a_row_with_part_of_a_quadratic(project):
    project.build(
        PANEL,
        """
        models: {m: {formula: q ~ z + I(z^2) + w}}
        analyses: {slopes: {kind: slopes, model: m}}
        tables: {t: {models: [m, slopes], stars: [], digits: 3}}
        """,
    )
    z, w, q = (dataset()[name].values for name in "zwq")
    _, linear, square, other = np.linalg.lstsq(np.column_stack([z**0, z, z**2, w]), q)[0]
    assert f"z {linear:.3f}" in project.lines()
    assert f"z (average marginal effect) {linear + 2 * square * z.mean():.3f}" in project.lines()
    assert f"w {other:.3f} {other:.3f}" in project.lines()


def test_fixed_effects_are_answered_only_where_they_are_known(project):
    project.write("tidy.csv", "term,estimate,std_error,df\nz,-1,0.5,50\n")
    project.build(
        PANEL,
        """
        models:
          outside: {results: tidy.csv}
          plain: {formula: q ~ z}
          dummies: {formula: q ~ z + factor(year) + kind}
          absorbed: {formula: q ~ z | year}
        tables: {t: {models: [outside, plain, dummies, absorbed], terms: z, indicate: {Kind: kind}, formats: csv}}
        """,
    )
    rows = project.text("tables/t.csv").splitlines()
    assert "Year fixed effects,,No,Yes,Yes" in rows
    assert "Kind,,No,Yes,No" in rows
