# Research designs, for R to repeat. Some rows lack `gappy`, and the firms that are never treated lack a cohort.
data:
  firms: {file: adoption.csv, panel: {unit: firm, time: year}}
  trial: {file: trial.csv}
defaults:
  models: {data: firms}
models:
  event: {formula: "y ~ x + sunab(entry, year) | firm + year", se: {cluster: firm}}
  cohorts: {formula: "gappy ~ sunab(cohort, year, ref.p = c(-1, -3)) | firm + year", weights: v, aggregate: cohort}
  all_treated: {formula: "y ~ sunab(cohort, year) | firm + year", where: "!is.na(cohort)", aggregate: overall}
  adjusted: {kind: did, formula: gappy ~ x + sector, cohort: entry, weights: w, se: {cluster: region}}
  overall: {kind: did, formula: y ~ 1, cohort: cohort, comparison: not_yet, aggregate: overall}
  permuted: {data: trial, formula: y ~ treated | district, se: {permute: treated, cluster: village}}
