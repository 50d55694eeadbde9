# Forecasts with paths, scenarios, lags and periods, for the exported script to repeat in R.
data:
  d:
    seed: 4
    simulate:
      t: "1:48"
      week: as.Date("2024-01-01") + 7 * t
      hour: as.POSIXct("2024-03-01 22:00") + hours(t)
      quarter: paste0("Q", (t - 1) %% 4 + 1, " ", 2010 + (t - 1) %/% 4)
      month: 100 * (2019 + (t - 1) %/% 12) + (t - 1) %% 12 + 1
      law: rbinom(48, 1, 0.4)
      regime: sample(c("old", "new"), 48, replace = TRUE)
      cost: rnorm(48)
      price: cost + rnorm(48)
      y: 30 + t / 4 - price + law + rar1(48, 0.6)
    panel: {time: week}
  hours: {from: d, panel: {time: hour, every: hour}}
  quarters: {from: d, panel: {time: quarter}}
  months: {from: d, panel: {time: month}}
  firms: {file: panel.csv, panel: {unit: firm, time: year}}
defaults:
  models: {data: d}
models:
  static: {formula: y ~ week + law + price + regime, se: HC1}
  dynamic: {formula: "y ~ lag(y) * law + lag(y, 2) + lag(price, 2) + diff(price)", se: {newey_west: 2}}
  logged: {formula: log(y) ~ lag(log(y)) + t, confidence: 0.9}
  hourly: {data: hours, formula: y ~ hour + lag(y)}
  quarterly: {data: quarters, formula: y ~ t + factor(quarter(quarter)) + lag(y)}
  monthly: {data: months, formula: y ~ t + month(month)}
  by_firm: {data: firms, formula: z ~ year, where: firm < 4, split: firm}
  instrumented: {formula: y ~ t + lag(law) | price ~ cost}
  instrumented_dynamic: {formula: y ~ lag(y) | price ~ cost}
  squared: {formula: y ~ lag(y) + I(lag(y)^2)}
analyses:
  path: {kind: forecast, model: static, over: week, horizon: 3, at: {law: "c(0, 0, 1)", price: last(price), regime: new}}
  scenarios:
    kind: forecast
    models: [static, dynamic]
    over: week
    horizon: 4
    at: {law: ["c(0, 0, 1, 1)", "c(1, 1, 1, 0)"], price: [0, 2], regime: 'c("old", "old", "new", "new")'}
  in_logs: {kind: forecast, model: logged, over: week, horizon: 6}
  next_hours: {kind: forecast, model: hourly, over: hour, horizon: 3}
  next_quarters: {kind: forecast, model: quarterly, over: quarter, horizon: 5}
  next_months: {kind: forecast, model: monthly, over: month, horizon: 2}
  each_firm: {kind: forecast, model: by_firm, over: year, horizon: 2}
  instrumented_path: {kind: forecast, model: instrumented, over: week, horizon: 2, at: {law: 1, price: "c(1, 2)"}}
  instrumented_lag: {kind: forecast, model: instrumented_dynamic, over: week, horizon: 2, at: {price: 0}}
  squared_lag: {kind: forecast, model: squared, over: week, horizon: 2}
