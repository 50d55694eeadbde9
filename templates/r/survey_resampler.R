# A function that draws one sampling unit fewer than each stratum has (Rao and Wu
# 1988). `.scale` multiplies the weights to match. Units of the `design` that have
# no rows in `data` are drawn too.
survey_resampler <- function(data, design, ids, strata, weights) {
  columns <- design[c(all.vars(ids), all.vars(strata), all.vars(weights))]
  design <- design[complete.cases(columns), ]
  id <- c(all.vars(ids), ".row")[1]
  members <- lapply(split(design, design[[all.vars(strata)]], drop = TRUE), function(stratum) {
    lapply(split(match(stratum$.row, data$.row), stratum[[id]], drop = TRUE), na.omit)
  })
  sizes <- lengths(members)
  function() {
    drawn <- lapply(members, \(units) units[sample(length(units), length(units) - 1, replace = TRUE)])
    rows <- rows_of_units(data, unlist(drawn, recursive = FALSE))
    rows$.scale <- rep(sizes / (sizes - 1), sizes - 1)[rows$.copy]
    rows
  }
}
