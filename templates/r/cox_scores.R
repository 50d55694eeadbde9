# The sandwich package gives no matrix of scores for a Cox model of one term.
cox_scores <- function(fit) scored(as.matrix(sandwich::estfun(fit)), vcov(fit))
