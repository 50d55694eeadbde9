# For a linear mixed model, a function that gives the degrees of freedom of each
# row of derivatives, or of the `joint` test of them all.
satterthwaite <- function(model, joint = FALSE) {
  single <- function(row) {
    if (anyNA(row) || all(row == 0)) NA else lmerTest::contest1D(model, row)$df
  }
  if (joint) \(rows) lmerTest::contestMD(model, rows, eps = 0)$DenDF else \(rows) apply(rows, 1, single)
}
