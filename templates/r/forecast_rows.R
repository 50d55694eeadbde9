# Forecasts of lm() for `points`, which hold `horizon` periods of each scenario.
# `lags` says how far back each lag of the outcome reaches. Such a column takes
# an earlier period's forecast, and so passes on that period's uncertainty.
forecast_rows <- function(model, points, horizon, vcov, lags = integer()) {
  terms <- delete.response(terms(model))
  kept <- names(which(!is.na(coef(model))))
  estimate <- numeric(nrow(points))
  gradients <- matrix(0, nrow(points), length(kept))
  period <- rep_len(seq_len(horizon), nrow(points))
  responses <- diag(horizon)[period, , drop = FALSE]
  for (row in seq_len(nrow(points))) {
    earlier <- row - lags[lags < period[row]]
    point <- points[row, , drop = FALSE]
    point[names(earlier)] <- as.list(estimate[earlier])
    estimate[row] <- predict(model, point)
    gradients[row, ] <- model.matrix(terms, point, xlev = model$xlevels)[, kept]
    for (name in names(earlier)) {
      step <- abs(point[[name]]) + 1
      slope <- (predict(model, replace(point, name, point[[name]] + step)) - estimate[row]) / step
      gradients[row, ] <- gradients[row, ] + slope * gradients[earlier[[name]], ]
      responses[row, ] <- responses[row, ] + slope * responses[earlier[[name]], ]
    }
  }
  variance <- rowSums(gradients %*% vcov[kept, kept, drop = FALSE] * gradients)
  data.frame(estimate, std_error = sqrt(variance + sigma(model)^2 * rowSums(responses^2)))
}
