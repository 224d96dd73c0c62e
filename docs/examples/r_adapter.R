# R's e1071 or kernlab: verify-margin check-solver --command "Rscript r_adapter.R e1071"
library(jsonlite)

# Both standardise the features unless they are told not to.
e1071 <- function(X, y, C, kernel) {
  names <- c(linear = "linear", rbf = "radial", polynomial = "polynomial")
  settings <- list(cost = C, kernel = names[[kernel$name]], scale = FALSE, fitted = FALSE)
  model <- do.call(e1071::svm, c(list(X, y), settings, kernel[names(kernel) != "name"]))
  sign <- as.numeric(model$levels[model$labels[1]]) # f is positive for the first label in the data
  list(rows = model$index, alpha = abs(model$coefs), b = -sign * model$rho)
}

kernlab <- function(X, y, C, kernel) {
  dot <- switch(kernel$name,
    linear = kernlab::vanilladot(),
    rbf = kernlab::rbfdot(sigma = kernel$gamma),
    polynomial = kernlab::polydot(kernel$degree, scale = kernel$gamma, offset = kernel$coef0)
  )
  model <- kernlab::ksvm(X, y, type = "C-svc", kernel = dot, C = C, scaled = FALSE, fit = FALSE)
  list(rows = model@alphaindex[[1]], alpha = model@alpha[[1]], b = -model@b)
}

package <- commandArgs(trailingOnly = TRUE)[1]
train <- list(e1071 = e1071, kernlab = kernlab)[[package]]
invisible(loadNamespace(package))

answer <- function(request) {
  if (!is.null(request$protocol)) {
    return(list(supports = c("soft-margin", "linear", "rbf", "polynomial")))
  }
  found <- train(request$X, factor(request$y, levels = c(-1, 1)), request$C, request$kernel)
  list(alpha = replace(numeric(length(request$y)), found$rows, found$alpha), b = found$b)
}

input <- file("stdin", open = "r")
while (length(line <- readLines(input, n = 1))) {
  reply <- tryCatch(answer(fromJSON(line)), error = function(error) list(error = conditionMessage(error)))
  writeLines(toJSON(reply, auto_unbox = TRUE, digits = I(17))) # by default it keeps 4 decimals
  flush(stdout())
}
