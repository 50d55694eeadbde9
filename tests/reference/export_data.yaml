# Exported, run in R and compared with regpress's own results: the places where the two languages differ.
params: {cut: 0.25, fall: -2, region: north}
data:
  d:
    file: panel.csv
    panel: {unit: firm, time: year}
    factors: {kind: [low, mid, high]}
    steps:
      - mutate:
          growth: diff(x)
          ahead: lead(z, 2)
          share: W / sum(w)
          standard: scale(q)
          band: case_when(q < -params.cut ~ "below", q > params.cut ~ "Above", .default = "near")
          square: params.fall^2
          account: paste0("no", firm * 100000)
          day: make_date(year, 12, 31)
          age: day - as.Date("2000-01-01")
          sort: ifelse(q > 0, kind, "none")
      - mutate: {centred: "x - mean(x, na_rm = TRUE)"}
        by: [region, treated]
  wide:
    from: d
    steps:
      - summarize: {mean_y: "mean(y, na.rm = TRUE)", rows: n()}
        by: [band, region]
      - pivot_wider: {names_from: region, values_from: [mean_y, rows]}
      - arrange: desc(band)
  long:
    from: wide
    steps:
      - select: [band, starts_with("rows")]
      - pivot_longer: {columns: -band, names_to: region, names_prefix: rows_}
      - join: {data: names, on: {region: code}, how: inner}
      - bind_rows: names
        id: origin
  overlapping:
    from: d
    steps:
      - subsets:
          Whole: true
          By size: {Small: kind == "low", 'It''s "big"': [kind != "low", x > params.cut]}
          By change: {Small: diff(x) < 0}
      - summarize: {mean_y: "mean(y, na.rm = TRUE)", rows: n()}
        by: [subset_group, subset]
  halves:
    from: d
    seed: 3
    steps:
      - subsets: {Upper: z > median(z), Drawn: runif(n()) < 0.5}
        by: region
        names_to: which half
  names:
    csv: |
      code;"it's `odd` \ ""name""";cost
      north;"}); stop(""text"") #";1,5
      south;Łódź;-
    missing: ["-"]
  sim:
    seed: 11
    let: {n: 60, Sigma: [[1, 0.5, 0.5], [0.5, 1, 0.5], [0.5, 0.5, 1]]}
    simulate:
      a, b, c: mvrnorm(n, c(0, 1, 2), Sigma)
      e: rar1(n, 0.5)
      g: sample(c("b", "A", "c"), n, replace = TRUE)
      if: rt(n, 5)
      y: a - b + e + `if`
    steps:
      - mutate: {noise: rnorm(n())}
        by: g
  sorted:
    seed: 5
    simulate:
      country: sample(c("Zambia", "eSwatini", "Åland", "Chad"), 30, replace = TRUE)
      x: runif(30)
    steps:
      - mutate: {place: min_rank(country), noise: rnorm(n())}
      - mutate: {own: rnorm(n())}
        by: country
      - arrange: [desc(country), x]
      - head: 3
        by: country
  totals: {from: sorted, steps: [{summarize: {x: sum(x)}, by: country}]}
  dotted:
    csv: "unit.price\n2\n6"
    let: {top: max(unit.price)}
    steps: [mutate: {share: unit.price / top}]
  survey: {file: survey.dta, steps: [{filter: grade != "high" | is.na(grade)}, {mutate: {code: grade + 1}}]}
  grades: {file: survey.dta}
models:
  poisson: {data: d, formula: count ~ x + offset(log(w)), family: poisson, se: {cluster: firm}}
  lagged: {data: d, formula: y ~ lag(x) + log(q) + scale(z), where: region != params.region, se: HC3}
  by_kind: {data: d, formula: "y ~ csw(x, band) | firm[year]", split: treated, se: {cluster: firm}}
  curved: {data: d, formula: "y ~ poly(x, 2) + ns(q, 3) + relevel(region, ref = 'west')", weights: 1 / w}
  stratified: {data: d, formula: y ~ x, weights: w, where: firm != 3, se: {cluster: firm, strata: region}}
  sim: {data: sim, formula: y ~ . - e}
  relevelled: {data: grades, formula: "y ~ relevel(grade, 'high')"}
