title: "Crime and incarceration: {{ params.region }}"
date: "{{ params.day }}"

# The shipped panel stands in for a live source: raising `through` plays the arrival of new rows.
params:
  region: West
  through: 1998
  day: today

data:
  states:
    file: ../data/guns.csv
    steps:
      - mutate:
          region: >-
            case_when(
              state %in% c("Connecticut", "Maine", "Massachusetts", "New Hampshire", "New Jersey", "New York",
                           "Pennsylvania", "Rhode Island", "Vermont") ~ "Northeast",
              state %in% c("Illinois", "Indiana", "Iowa", "Kansas", "Michigan", "Minnesota", "Missouri", "Nebraska",
                           "North Dakota", "Ohio", "South Dakota", "Wisconsin") ~ "Midwest",
              state %in% c("Alaska", "Arizona", "California", "Colorado", "Hawaii", "Idaho", "Montana", "Nevada",
                           "New Mexico", "Oregon", "Utah", "Washington", "Wyoming") ~ "West",
              TRUE ~ "South")
  current:
    from: states
    steps:
      - filter: [region == params.region, year <= params.through]

labels:
  violent: Violent crimes per 100,000
  prisoners: Prisoners per 100,000
  income: Income per person
  state: State
  year: Year
  within: Within states and years

models:
  within:
    data: current
    formula: log(violent) ~ log(prisoners) + log(income) | state + year
    se: {cluster: state, type: CR2}

tables:
  estimates:
    caption: Elasticities of violent crime
    models: {Estimate: within}
    digits: 3
    statistics: [within_r_squared, nobs]

figures:
  trend:
    kind: line
    data: current
    steps:
      - summarize: {violent: "sum(violent * population) / sum(population)"}
        by: year
    x: year
    y: violent
    height: 2.6
    caption: The region's violent crime rate

document:
  body: ../reports/weekly.md
  formats: [html, pdf]

for_each:
  region: states.region

assertions:
  the latest year has arrived: data.current.year | max == params.through
  no rate is missing: data.current.violent | missing == 0
  no rows were lost: models.within.nobs >= previous.models.within.nobs
  estimates moved by under two standard errors: previous.largest_shift < 2
