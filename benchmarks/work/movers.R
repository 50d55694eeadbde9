fixest::setFixest_nthreads(0)
data.table::setDTthreads(0)
print(fixest::feols(y ~ x | worker + firm, data.table::fread("movers.csv"), cluster = ~firm))
