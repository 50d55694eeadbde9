title: Cash transfers and support for the government
subtitle: A discontinuity, after Manacorda, Miguel and Vigorito (2011)

data:
  households:
    file: ../data/transfers.csv
    steps:
      # Households whose income score was below zero were eligible. Turned round, they are on the right of the cutoff.
      - mutate: {margin: -100 * income}

labels:
  support: Support for the government
  margin: Margin of eligibility (score × 100)
  age: Age

defaults:
  tables: {digits: 3, thousands: ",", formats: [tex, txt, html, docx]}

models:
  chosen: {kind: rd, formula: support ~ margin, cutoff: 0}
  adjusted: {extends: chosen, covariates: [age]}
  wide: {extends: chosen, bandwidth: 2}

analyses:
  sorting: {kind: rd_density, model: chosen}

tables:
  effects:
    caption: The effect of eligibility on support for the government
    models: {Chosen bandwidth: chosen, Adjusted for age: adjusted, All households: wide}
    uncertainty: [se, ci]
  density:
    kind: data
    data: sorting
    caption: The density of households on each side of the cutoff
    columns: [density_left, density_right, statistic, p_value]
    labels: {density_left: Not eligible, density_right: Eligible, statistic: $z$, p_value: $p$-value}

figures:
  jump:
    kind: rd
    model: chosen
    caption: Mean support in bins of the margin, and the local linear fits. Eligible households are on the right.

document:
  body: ../reports/transfers.md
