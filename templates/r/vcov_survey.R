# Linearised survey errors for a fit to some `rows` of a design. The other rows
# have scores of zero, so their sampling units still count in their strata.
vcov_survey <- function(fit, design, rows, ids, strata, weights) {
  bread <- sandwich::bread(fit) / length(rows)
  influence <- matrix(0, nrow(design), ncol(bread), dimnames = list(NULL, colnames(bread)))
  influence[rows, ] <- sandwich::estfun(fit) %*% bread
  stratum <- design[[all.vars(strata)]]
  columns <- design[c(all.vars(ids), all.vars(strata), all.vars(weights))]
  kept <- complete.cases(columns) & stratum %in% stratum[rows]
  design <- survey::svydesign(ids, strata = strata, weights = ~1, data = design[kept, ], nest = TRUE)
  vcov(survey::svytotal(influence[kept, , drop = FALSE], design))
}
