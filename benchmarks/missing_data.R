# mice with its default methods and m, on each table in a file. Called by missing_data.py.
# One column is incomplete, so one iteration is all that it needs.
suppressMessages(library(mice))
arguments <- commandArgs(trailingOnly = TRUE)
tables <- read.csv(arguments[1], na.strings = "", stringsAsFactors = TRUE)
logistic <- arguments[4] == "binomial"

analyse <- function(table) {
  replicate <- table$replicate[1]
  imputed <- mice(table[c("x", "z", "y")], maxit = 1, seed = replicate, printFlag = FALSE)
  fits <- lapply(complete(imputed, "all"), function(completed) {
    formula <- as.formula(arguments[3])
    if (logistic) glm(formula, binomial, completed) else lm(formula, completed)
  })
  estimates <- sapply(fits, coef)
  variances <- sapply(fits, function(fit) diag(vcov(fit)))
  t(sapply(seq_len(nrow(estimates)), function(j) {
    pooled <- pool.scalar(estimates[j, ], variances[j, ], nrow(table), nrow(estimates))
    reach <- qt(0.975, pooled$df) * sqrt(pooled$t)
    c(replicate = replicate, estimate = pooled$qbar,
      lower = pooled$qbar - reach, upper = pooled$qbar + reach)
  }))
}

write.csv(do.call(rbind, lapply(split(tables, tables$replicate), analyse)), arguments[2],
          row.names = FALSE)
