library(texreg)
cps <- read.csv("cps1985.csv")
fits <- list(lm(log(wage) ~ education, cps), lm(log(wage) ~ education + experience + I(experience^2), cps))
tests <- list(lmtest::coeftest(fits[[1]]), lmtest::coeftest(fits[[2]], sandwich::vcovHC(fits[[2]], "HC1")))
tabulate_with <- function(writer, ...) {
  writer(fits, override.se = lapply(tests, `[`, , 2), override.pvalues = lapply(tests, `[`, , 4), ...)
}
