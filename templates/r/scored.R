# A fit's scores and inverse information, as the sandwich package takes them.
scored <- function(scores, vcov) {
  structure(list(scores = scores, vcov = vcov), class = "scored")
}
estfun.scored <- function(x, ...) x$scores
bread.scored <- function(x, ...) x$vcov * nrow(x$scores)
