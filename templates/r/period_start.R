# The first day of each period, such as Q1 2018, Mar-2020 or 202003. A year such as 2019/20 is placed in January 2019.
period_start <- function(x, unit) {
  x <- as.character(x)
  if (unit == "day") return(as.Date(gsub("-", "", x), "%Y%m%d"))
  year <- sub("^(?:[QqT][1-4])?\\D*(\\d{4}).*$", "\\1", x, perl = TRUE)
  part <- sub("^([QqT][1-4]|\\D*)\\D*\\d{4}", "\\1", x, perl = TRUE)
  number <- as.integer(gsub("\\D", "", part))
  named <- match(tolower(substr(gsub("[^A-Za-z]", "", part), 1, 3)), tolower(month.abb))
  month <- switch(unit, month = ifelse(is.na(number), named, number), quarter = 3 * number - 2, 1)
  as.Date(paste(year, month, 1), "%Y %m %d")
}
