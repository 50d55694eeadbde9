print(fixest::feols(y ~ x | worker + firm, data.table::fread("movers.csv"), cluster = ~firm))
