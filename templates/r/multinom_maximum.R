# nnet's search stops short where the terms differ much in size. Newton's method
# finishes it: `maxit = 0` evaluates the model at the given coefficients.
multinom_maximum <- function(fit) {
  call <- fit$call
  call$maxit <- 0
  for (step in 1:8) {
    parts <- multinom_scores(fit)
    b <- matrix(c(t(coef(fit))) + parts$vcov %*% colSums(parts$scores), length(fit$vcoefnames))
    call$Wts <- c(rbind(0, if (ncol(b) > 1) cbind(0, b) else b))
    fit <- eval(call, parent.frame())
  }
  fit
}
