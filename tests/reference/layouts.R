# R's answers for cell patterns, merged columns and pivots. From this folder: Rscript layouts.R
suppressMessages({ library(sandwich); library(lmtest); library(car); library(splines) })
d <- read.csv("panel.csv")

clustered <- function(m) vcovCL(m, d$firm[as.integer(rownames(model.frame(m)))], type = "HC1")
ratio <- function(m, term) unname(exp(c(coef(m)[term], confint.default(m)[term, ])))
wald <- function(m, pattern, ...) linearHypothesis(m, grep(pattern, names(coef(m)), value = TRUE), ...)

# Crude and adjusted odds ratios. The adjusted model loses the rows that lack x.
crude <- glm(event ~ kind, binomial, d)
adjusted <- glm(event ~ kind + x, binomial, d)
by_level <- function(m) {
  rows <- model.frame(m)
  list(n = as.vector(table(rows$kind)), events = as.vector(tapply(rows$event, rows$kind, sum)))
}

# Steps of a weighted regression on shared rows.
complete <- d[complete.cases(d[c("y", "x", "z", "q", "kind", "w")]), ]
steps <- list(lm(y ~ x, complete, weights = w), lm(y ~ x + z + q, complete, weights = w))
spread <- function(v) sqrt(cov.wt(cbind(v), complete$w)$cov[1])
firms <- length(unique(complete$firm))
added <- wald(steps[[2]], "^[zq]$", vcov. = clustered(steps[[2]]))$F[2]

spline <- lm(y ~ ns(z, 3) + kind, d, weights = w)
spline_f <- wald(spline, "^ns", vcov. = clustered(spline))$F[2]
spline_firms <- length(unique(d$firm[as.integer(rownames(model.frame(spline)))]))

control <- d[d$treated == 0 & !is.na(d$y), ]
means <- aggregate(y ~ kind + treated, d, mean)

writeLines(jsonlite::toJSON(digits = 12, auto_unbox = TRUE, pretty = TRUE, list(
  crude = ratio(crude, "kindlow"),
  adjusted = ratio(adjusted, "kindlow"),
  crude_counts = by_level(crude),
  adjusted_counts = by_level(adjusted),
  crude_test = wald(crude, "^kind")$`Pr(>Chisq)`[2],
  adjusted_test = wald(adjusted, "^kind")$`Pr(>Chisq)`[2],
  by_treated = lapply(0:1, function(g) unname(coef(lm(y ~ z, d[d$treated == g, ]))["z"])),
  standardized = unname(coef(steps[[2]])["x"] * spread(complete$x) / spread(complete$y)),
  r_squared_change = diff(sapply(steps, function(m) summary(m)$r.squared)),
  f_change = anova(steps[[1]], steps[[2]])$F[2],
  clustered_f_change = c(added, pf(added, 2, firms - 1, lower.tail = FALSE)),
  spline_test = pf(spline_f, 3, spline_firms - 1, lower.tail = FALSE),
  control = c(mean(control$y), sd(control$y)),
  means = setNames(as.list(means$y), paste(means$kind, means$treated))
)), "layouts.json")
