# Writes figure_layers.json: weighted fits, binned means with controls, violins and stacked areas, on panel.csv.
# Run in this folder: Rscript figure_layers.R
library(ggplot2)
d <- read.csv("panel.csv", na.strings = c("", "NA"))
pairs <- d[complete.cases(d[c("x", "y", "w")]), ]

smooth <- function(method) {
  plot <- ggplot(pairs, aes(x, y, weight = w)) + geom_smooth(method = method, formula = y ~ x, n = 120)
  as.list(layer_data(plot)[seq(1, 120, 17), c("x", "y", "ymin", "ymax")])
}

# binsreg's estimator: bins that end at quantiles of type 2, and one regression on the bins and the controls.
adjusted <- function(weights) {
  rows <- pairs[complete.cases(pairs[c("z", "kind")]), ]
  w <- if (weights) rows$w else rep(1, nrow(rows))
  bin <- cut(rows$x, quantile(rows$x, 0:7 / 7, type = 2), include.lowest = TRUE)
  controls <- model.matrix(~ z + kind, rows)[, -1]
  centred <- sweep(controls, 2, apply(controls, 2, weighted.mean, w))
  list(
    x = as.vector(tapply(w * rows$x, bin, sum) / tapply(w, bin, sum)),
    y = unname(coef(lm(rows$y ~ 0 + bin + centred, weights = w))[1:7])
  )
}

violins <- layer_data(ggplot(d[!is.na(d$y), ], aes(factor(treated), y)) + geom_violin())
violins <- violins[is.na(violins$quantile), ][seq(1, 1024, 33), ]

uneven <- data.frame(g = c("a", "a", "a", "b", "b", "b"), x = c(1, 3, 4, 2, 3, 4), y = c(1, 5, 2, 2, 1, 3))
areas <- layer_data(ggplot(uneven, aes(x, y, fill = g)) + geom_area(position = position_stack(reverse = TRUE)))
areas <- areas[areas$x %% 1 == 0 & areas$group == 2, ]

jsonlite::write_json(list(
  lm = smooth("lm"),
  loess = smooth("loess"),
  adjusted = adjusted(FALSE),
  adjusted_and_weighted = adjusted(TRUE),
  violins = list(y = violins$y, density = violins$density, width = violins$violinwidth),
  upper_area = as.list(areas[order(areas$x), c("x", "ymin", "ymax")])
), "figure_layers.json", digits = I(14))
