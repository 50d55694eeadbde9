# R's answers for tests/analyses. Run in this folder; it reads panel.csv and writes analyses.json.
suppressPackageStartupMessages({
  library(marginaleffects)
  library(lmtest)
  library(sandwich)
})
d <- read.csv("panel.csv", stringsAsFactors = TRUE)
complete <- d[!is.na(d$x) & !is.na(d$y), ]
tight <- glm.control(epsilon = 1e-11)

columns <- function(...) lapply(list(...), function(values) I(unname(values)))
rows <- function(result) columns(estimate = result$estimate, std_error = result$std.error)
exact <- function(f, ...) f(..., numderiv = "richardson")
in_order <- function(result, terms) result[order(match(result$term, terms)), ]

# Predictions and slopes.
logit <- glm(event ~ x * kind + z + treated, binomial, d, control = tight)
curved <- lm(y ~ poly(z, 5) + log(w) + pmax(x - 0.5, 0) + I(q > 0), d, weights = w)
link <- predict(logit, data.frame(x = c(-4, 5), kind = "low", z = 0, treated = 1), se.fit = TRUE)
exposure <- glm(count ~ x + offset(log(w)), poisson, d, control = tight)
plain <- lm(y ~ x + z + kind, d)
new <- data.frame(x = c(1, NA, -2), z = c(0, 1, 2), kind = c("mid", "low", "high"), firm = c(3, 1, 7), year = c(2002, 2001, 2005))
observation <- predict(plain, new, interval = "prediction")
marginal <- list(
  every_variable = rows(in_order(exact(avg_slopes, logit), c("x", "kind", "z", "treated"))),
  through_functions = rows(in_order(exact(avg_slopes, curved, variables = c("z", "w", "x"), wts = "(weights)",
                                          newdata = cbind(complete, `(weights)` = complete$w), eps = 1e-4), c("z", "w", "x"))),
  step = columns(estimate = coef(curved)["I(q > 0)TRUE"], std_error = sqrt(diag(vcov(curved)))["I(q > 0)TRUE"]),
  through_offset = rows(exact(avg_slopes, exposure, variables = "w", newdata = d[!is.na(d$x), ])),
  link_interval = columns(conf_low = plogis(link$fit - qnorm(0.975) * link$se.fit),
                          conf_high = plogis(link$fit + qnorm(0.975) * link$se.fit)),
  link_scale = columns(estimate = link$fit, std_error = link$se.fit),
  observation = columns(estimate = observation[, "fit"], conf_low = observation[, "lwr"], conf_high = observation[, "upr"])
)

# Absorbed effects, as dummies. The last firm has one row, which absorbing drops, as it does firms that count nothing.
repeated <- complete[complete$firm != 24, ]
dummies <- lm(y ~ x + z + factor(firm) + factor(year), repeated)
counted <- d[!is.na(d$x) & d$firm != 24, ]
counts <- glm(count ~ x * z + factor(firm), poisson, subset(counted, ave(count, firm) > 0), control = tight)
at_x <- function(model, ...) exact(avg_predictions, model, variables = list(x = c(0, 2)), ...)
own <- predict(dummies, new, se.fit = TRUE)
marginal <- c(marginal, list(
  absorbed = rows(at_x(dummies)),
  absorbed_robust = rows(at_x(dummies, vcov = vcovHC(dummies, "HC3"))),
  absorbed_counts = rows(at_x(counts, type = "response", vcov = vcovHC(counts, "HC0"))),
  absorbed_count_slopes = rows(exact(avg_slopes, counts, variables = "x", vcov = vcovHC(counts, "HC0"))),
  own_effects = columns(estimate = own$fit, std_error = own$se.fit)
))

# Outcomes with levels. Here the rows of one point come together.
graded <- transform(d[!is.na(d$x), ], grade = cut(z + q + x, c(-Inf, -1, 1, Inf), labels = c("a", "b", "c")))
ordered <- MASS::polr(grade ~ x + z, graded, Hess = TRUE, control = list(reltol = 1e-14))
multinomial <- nnet::multinom(grade ~ x + z, graded, reltol = 1e-14, maxit = 1000, trace = FALSE)
by_level <- function(model) {
  predicted <- exact(avg_predictions, model, variables = list(x = c(0, 1)))
  list(predictions = rows(predicted[order(predicted$x), ]), slopes = rows(exact(avg_slopes, model, variables = "z")))
}

# Forecasts of one series.
series <- data.frame(t = 1:40, y = cumsum(complete$q[1:40]) + complete$z[1:40])
series$quarter <- (series$t - 1) %% 4 + 1
trend <- predict(lm(y ~ t + factor(quarter), series), data.frame(t = 41:45, quarter = c(1:4, 1)), interval = "prediction")
series$before <- c(NA, head(series$y, -1))
ar <- lm(y ~ before, series)
first <- predict(ar, data.frame(before = series$y[40]), se.fit = TRUE)
second <- car::deltaMethod(setNames(coef(ar), c("a", "b")), sprintf("a + b * (a + b * %.17g)", series$y[40]), vcov. = vcov(ar))
forecasts <- list(
  series = columns(y = series$y),
  trend = columns(estimate = trend[, "fit"], conf_low = trend[, "lwr"], conf_high = trend[, "upr"]),
  lagged = columns(estimate = c(first$fit, second$Estimate),
                   std_error = sqrt(c(first$se.fit, second$SE)^2 + sigma(ar)^2 * c(1, 1 + coef(ar)[2]^2)))
)

# Diagnostics, analysis of variance and influence.
tests <- function(...) columns(statistic = sapply(list(...), `[[`, "statistic"), p_value = sapply(list(...), `[[`, "p.value"))
small <- lm(y ~ x + z, d[1:40, ])
inflation <- car::vif(plain)
sequential <- anova(lm(y ~ x + kind * z, d, weights = w))
nested <- anova(lm(y ~ x, d), lm(y ~ poly(x, 2, raw = TRUE) + z, d), lm(y ~ x + I(x^2) + z + factor(year), d))
deviance <- anova(logit, test = "LRT")
ratio <- anova(glm(event ~ x, binomial, d, control = tight), logit, test = "LRT")
influence <- function(model) {
  model <- update(model, na.action = na.exclude)
  absent <- ifelse(is.na(fitted(model)), NA, 0)
  columns(fitted = fitted(model), residual = residuals(model, "response"), leverage = hatvalues(model) + absent,
          cooks_distance = cooks.distance(model))
}
panel <- plm::pdata.frame(complete, c("firm", "year"))
checks <- list(
  tests = tests(bptest(plain), resettest(plain), bgtest(plain, order = 2), dwtest(plain)),
  small = tests(dwtest(small), dwtest(lm(y ~ t, series))),
  absorbed_tests = tests(bptest(dummies), resettest(dummies), bgtest(dummies)),
  vif = columns(statistic = inflation[, "GVIF"], df1 = inflation[, "Df"]),
  hausman = tests(plm::phtest(plm::plm(y ~ x + z, panel), plm::plm(y ~ x + z, panel, model = "random")),
                  plm::phtest(plm::plm(y ~ x + z, panel, weights = w), plm::plm(y ~ x + z, panel, weights = w, model = "random"))),
  sequential = columns(df = sequential$Df, sum_sq = sequential$`Sum Sq`, statistic = sequential$`F value`,
                       p_value = sequential$`Pr(>F)`),
  nested = columns(df_residual = nested$Res.Df, rss = nested$RSS, df = nested$Df, statistic = nested$F, p_value = nested$`Pr(>F)`),
  deviance = columns(df = deviance$Df[-1], statistic = deviance$Deviance[-1], p_value = deviance$`Pr(>Chi)`[-1]),
  ratio = columns(df = ratio$Df, statistic = ratio$Deviance, p_value = ratio$`Pr(>Chi)`),
  weighted_rows = influence(lm(y ~ x + factor(year), d, weights = w)),
  logit_rows = influence(logit)
)

# The bootstrap, draw for draw.
bootstrap <- function(data, fit, draw) {
  set.seed(7)
  drawn <- replicate(60, fit(data[draw(), ]))
  columns(std_error = apply(drawn, 1, sd), conf_low = apply(drawn, 1, quantile, 0.025), conf_high = apply(drawn, 1, quantile, 0.975))
}
firms <- split(seq_len(nrow(repeated)), repeated$firm)
bootstraps <- list(
  pairs = bootstrap(complete, function(s) coef(lm(y ~ x + kind, s, weights = w)),
                    function() sample(nrow(complete), replace = TRUE)),
  clusters = bootstrap(repeated, function(s) coef(lm(y ~ x + z + factor(firm), s))[c("x", "z")],
                       function() unlist(firms[sample(length(firms), replace = TRUE)]))
)

answers <- list(marginal = marginal, ordered_logit = by_level(ordered), multinomial = by_level(multinomial),
                forecasts = forecasts, checks = checks, bootstraps = bootstraps)
jsonlite::write_json(answers, "analyses.json", auto_unbox = TRUE, digits = I(11), na = "null", pretty = TRUE)
