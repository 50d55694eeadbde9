# Which rows bear on the slopes. Those do not that are alone in a group of the
# `effects`, or in any group whose `outcome` is always at one of its `ends`.
is_informative <- function(effects = list(), factors = list(), outcome = NULL,
                           ends = NULL) {
  kept <- rep(TRUE, length(c(effects, factors)[[1]]))
  count <- function(rows, group) ave(as.numeric(rows & kept), group, FUN = sum)
  varies <- function(group) {
    Reduce(`&`, lapply(ends, \(end) count(outcome != end, group) > 0), kept)
  }
  repeat {
    before <- kept
    for (group in effects) kept <- varies(group) & count(TRUE, group) > 1
    for (group in factors) kept <- varies(group)
    if (identical(kept, before)) return(kept)
  }
}
