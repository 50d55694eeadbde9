# R's answers for the shapes of tables. From this folder: Rscript tables.R
suppressMessages({ library(sandwich); library(lmtest); library(car); library(fixest) })
d <- read.csv("panel.csv")

# The effect of `treated` on three correlated outcomes, whose samples differ.
d$a <- d$q + d$z + 0.4 * d$treated
d$b <- d$q + d$z + d$x / 4 + 0.35 * d$treated
d$c <- d$q
outcomes <- c("a", "b", "c")
fits <- lapply(outcomes, function(y) lm(reformulate("treated", y), d, weights = w))
clusters <- lapply(fits, function(m) d$firm[as.integer(rownames(model.frame(m)))])
tests <- t(mapply(function(m, g) {
  coeftest(m, vcovCL(m, g, type = "HC1"), df = length(unique(g)) - 1)["treated", ]
}, fits, clusters))
p <- unname(tests[, 4])
control_mean <- sapply(fits, function(m) {
  rows <- model.frame(m)
  weighted.mean(rows[rows$treated == 0, 1], weights(m)[rows$treated == 0])
})

# Romano and Wolf's steps, with a normal multiplier drawn for each firm.
influence <- mapply(function(m, g) {
  own <- (estfun(m) %*% bread(m))[, "treated"]
  tapply(own, factor(g, sort(unique(d$firm))), sum, default = 0)
}, fits, clusters)
set.seed(1)
multipliers <- matrix(rnorm(1e6 * nrow(influence)), ncol = nrow(influence))
drawn <- abs(multipliers %*% sweep(influence, 2, sqrt(colSums(influence^2)), "/"))
steps <- order(p)
romano_wolf <- numeric(3)
romano_wolf[steps] <- cummax(sapply(1:3, function(k) {
  mean(do.call(pmax, as.data.frame(drawn[, steps[k:3]])) >= qnorm(1 - p[steps[k]] / 2))
}))

some_p <- c(0.04, 0.001, 0.3, 0.04, 0.011, 0.9)

# Balance of x over three kinds, with a control and strata.
balance <- feols(x ~ kind + q | year, d, vcov = ~firm)
joint <- sapply(c("low", "mid"), function(arm) {
  m <- feols(I(kind == arm) ~ x + z + q | year, d[d$kind %in% c("high", arm), ], vcov = ~firm)
  unlist(wald(m, "^(x|z)$", print = FALSE)[c("stat", "df1")])
})
clusters_less_one <- length(unique(d$firm[obs(balance)])) - 1
equal <- wald(balance, "kind", print = FALSE)$stat
counts <- table(d$kind, d$treated)
plain <- lm(y ~ x + z, d)
instruments <- summary(ivreg::ivreg(y ~ x + z | z + q + w, data = d))$diagnostics

jsonlite::write_json(list(
  estimate = tests[, 1], std_error = tests[, 2], nobs = sapply(fits, nobs), control_mean = control_mean,
  p = p, holm = p.adjust(p, "holm"), romano_wolf = romano_wolf,
  some_p = some_p, some_holm = p.adjust(some_p, "holm"), some_bh = p.adjust(some_p, "BH"),
  balance = list(
    base_mean = mean(d$x[d$kind %in% "high"], na.rm = TRUE), differences = unname(coef(balance)[1:2]),
    std_error = unname(se(balance)[1:2]), nobs = nobs(balance), joint = unname(joint[1, ]),
    p = pf(equal, 2, clusters_less_one, lower.tail = FALSE)
  ),
  counts = unname(unclass(addmargins(counts))), row_shares = unname(unclass(proportions(counts, 1))),
  sargan = unname(instruments["Sargan", 3:4]), wu_hausman = unname(instruments["Wu-Hausman", 3:4]),
  breusch_pagan = unname(unlist(bptest(plain)[c("statistic", "p.value")]))
), "tables.json", digits = NA, auto_unbox = TRUE, pretty = TRUE)
