# Writes figures.json: R's numbers for the stats of figures, on panel.csv, and for the d, p and q functions.
# Run in this folder: Rscript figures.R
d <- read.csv("panel.csv", na.strings = c("", "NA"))
pairs <- d[complete.cases(d[c("x", "y")]), ]
y <- d$y[!is.na(d$y)]
tenths <- round(d$z, 1)
on_edges <- hist(tenths, breaks = seq(floor(min(tenths) * 2), ceiling(max(tenths) * 2)) / 2, plot = FALSE)
equal <- hist(y, breaks = seq(min(y), max(y), length.out = 8), plot = FALSE)
kernel <- density(y, n = 2^15)
curve <- density(y)

quantile_bins <- cut(pairs$x, quantile(pairs$x, 0:6 / 6), include.lowest = TRUE)
even_bins <- floor(pairs$x / 0.5)
means <- function(bins) lapply(pairs[c("x", "y")], function(values) as.vector(tapply(values, bins, mean)))

boxes <- ggplot2::layer_data(ggplot2::ggplot(d[!is.na(d$y), ], ggplot2::aes(factor(treated), y)) + ggplot2::geom_boxplot())

logs <- lm(log(count + 1) ~ log(w), d)
ends <- predict(logs, data.frame(w = range(d$w)), interval = "confidence")

curves <- survival::survfit(survival::Surv(count + 1, z > -0.5) ~ treated, d)
survival <- lapply(1:2, function(i) with(unclass(curves[i]), list(x = time, y = surv, ymin = lower, ymax = upper)))

rounded <- survival::survfit(survival::Surv(c(0.1 + 0.2, 0.3, 1, 2, 3, 4), c(1, 0, 1, 1, 1, 1)) ~ 1)

calls <- c(
  "dnorm(c(-1, 3), 2, 0.5)", "dnorm(40, log = TRUE)", "pnorm(9, lower.tail = FALSE)", "pnorm(-50, log.p = TRUE)",
  "qnorm(0.05, 1, 2, lower.tail = FALSE)", "qnorm(-2, log.p = TRUE)", "dt(c(0, 2.5), 7)", "dt(1, Inf)", "dt(1, 1e9)",
  "pt(2, 12, lower.tail = FALSE)", "qt(c(0.025, 0.9), 4)", "pt(2, 20, ncp = 1.5)", "dchisq(c(0.5, 4), 3)",
  "pchisq(3.84, 1, lower.tail = FALSE)", "qchisq(0.95, 5)", "pchisq(6, 2, ncp = 3)", "df(1.3, 3, 40)", "pf(2, 3, 40)",
  "qf(0.95, 3, Inf)", "pf(2, 3, 40, ncp = 4)", "dbinom(0:3, 3, 0.2)", "pbinom(c(-1, 2.5), 10, 0.3, lower.tail = FALSE)",
  "qbinom(c(0, 0.5, 1), 10, 0.3)", "qbinom(pbinom(0:9, 10, 0.3), 10, 0.3)", "dpois(0:2, lambda = 1.5)", "ppois(2, 4)",
  "qpois(0.1, 4, lower.tail = FALSE)", "dunif(c(0, 3), 1, 5)", "punif(2, max = 8)", "qunif(0.25, -1, 1)", "dexp(1, 2)",
  "pexp(1, rate = 3)", "qexp(0.5)", "dgamma(2, 3, 2)", "pgamma(2, 3, scale = 2)", "qgamma(0.3, 2)", "dbeta(0.3, 2, 5)",
  "pbeta(0.3, 2, 5)", "qbeta(0.3, 2, 5)", "dlnorm(2, 1, 0.5)", "plnorm(2)", "qlnorm(0.9, 1, 2)", "dlogis(1, 2, 3)",
  "plogis(c(-1, 4))", "qlogis(0.2, scale = 2)", "dweibull(1, 2, 3)", "pweibull(1, 2)", "qweibull(0.4, 2, 3)",
  "dcauchy(1, 2, 3)", "pcauchy(1)", "qcauchy(0.9)", "dgeom(0:1, 0.2)", "pgeom(3, 0.2)", "qgeom(c(0, 0.8), 0.2)",
  "dnbinom(2, 3, 0.4)", "pnbinom(2, size = 3, mu = 4)", "qnbinom(0.7, 3, 0.4)", "dhyper(1, 10, 7, 8)",
  "phyper(4, 10, 7, 8)", "qhyper(0.5, 10, 7, 8)", "qhyper(0.3, 1e6, 1e6, 1e6)", "qpois(0.3, 1e10)"
)

jsonlite::write_json(list(
  on_edges = list(breaks = on_edges$breaks, counts = on_edges$counts),
  equal_bins = list(breaks = equal$breaks, density = equal$density),
  density = list(x = curve$x[seq(1, 512, 16)], y = approx(kernel$x, kernel$y, curve$x[seq(1, 512, 16)], rule = 2)$y),
  quantile_bins = means(quantile_bins),
  even_bins = means(even_bins),
  boxes = list(ymin = boxes$ymin, ylower = boxes$lower, y = boxes$middle, yupper = boxes$upper, ymax = boxes$ymax),
  outliers = sort(unlist(boxes$outliers)),
  on_logs = list(y = exp(ends[, "fit"]), ymin = exp(ends[, "lwr"]), ymax = exp(ends[, "upr"])),
  survival = survival,
  rounded_times = with(unclass(rounded), list(x = time, y = surv, ymin = lower, ymax = upper)),
  line = unname(coef(lm(y ~ x, d))),
  distributions = lapply(setNames(nm = calls), function(call) eval(parse(text = call)))
), "figures.json", digits = I(14), na = "null")
