"""A row whose weight is zero is not an observation, as in R's nobs()."""


def test_a_crosstab_does_not_count_a_row_of_weight_zero(project):
    project.build(
        """
        data: {d: {csv: "g,w\\na,1\\na,0\\nb,1\\nb,2"}}
        tables: {t: {kind: crosstab, rows: g, weights: w, formats: txt}}
        """
    )
    assert {"a 1 (25.0%)", "b 2 (75.0%)", "Total 3 (100.0%)"} <= set(project.lines())
