# Rscript samplers.R PEER FAMILY FOLDER: reads data.csv, writes draws.csv, prints CPU seconds.
# Compilation is not timed; warm-up is. Priors are Unseen's defaults, as far as the peer has them.
arguments <- commandArgs(trailingOnly = TRUE)
family <- arguments[2]
frame <- read.csv(file.path(arguments[3], "data.csv"))
predictors <- grep("^x", names(frame), value = TRUE)
formula <- reformulate(predictors, "y")
timed <- function(work) {
  start <- proc.time()
  force(work)
  cat(sum((proc.time() - start)[1:2]), "\n")
  work
}

with_jags <- function() {
  suppressMessages(library(rjags))
  # Its samplers for counts mix worse than the plain ones.
  if (family %in% c("normal", "lognormal", "binomial")) load.module("glm", quiet = TRUE)
  X <- cbind(1, as.matrix(frame[predictors]))
  negbin <- "y[i] ~ dnegbin(1 / (1 + e[1] * mu[i]), 1 / e[1])"
  present <- "logit(q[i]) <- inprod(X[i, ], g); z[i] ~ dbern(q[i]); mu[i] <- z[i] * exp(eta[i]) + 1e-12;"
  row <- switch(family,
    normal = "y[i] ~ dnorm(eta[i], tau)",
    lognormal = "y[i] ~ dlnorm(eta[i], tau)",
    student_t = "y[i] ~ dt(eta[i], tau, e[2])",
    poisson = "log(mu[i]) <- eta[i]; y[i] ~ dpois(mu[i])",
    negative_binomial = paste("log(mu[i]) <- eta[i];", negbin),
    zero_inflated_poisson = paste(present, "y[i] ~ dpois(mu[i])"),
    zero_inflated_negative_binomial = paste(present, negbin),
    binomial = "logit(q[i]) <- eta[i]; y[i] ~ dbern(q[i])",
    beta_binomial = "y[i] ~ dbin(q[i], n[i])
      q[i] ~ dbeta(ilogit(eta[i]) / e[1], ilogit(-eta[i]) / e[1]) T(1e-9, 1 - 1e-9)",
    exponential = "y[i] ~ dexp(exp(-eta[i]))",
    weibull = "y[i] ~ dweib(e[1], exp(-e[1] * eta[i]))"
  )
  noise <- "tau ~ dgamma(0.01, 0.01); e[1] <- 1 / sqrt(tau)"
  extras <- switch(family,
    normal = , lognormal = noise,
    student_t = paste(noise, "; excess ~ dgamma(2, 0.1); e[2] <- 1 + excess"),
    negative_binomial = , zero_inflated_negative_binomial = , beta_binomial = "e[1] ~ dgamma(0.5, 0.2)",
    weibull = "e[1] ~ dlnorm(0, 1.5^-2)",
    ""
  )
  data <- list(X = X, y = frame$y, N = nrow(X), p = ncol(X))
  data$n <- frame[["n"]]
  starts <- list(.RNG.name = "base::Mersenne-Twister")
  monitored <- c("b", if (grepl("zero", family)) "g", if (nzchar(extras)) "e")
  if (grepl("zero", family)) {
    extras <- paste(extras, "\n for (j in 1:p) { g[j] ~ dnorm(0, 2.5^-2) }")
    starts$z <- rep(1, nrow(X))
  }
  if ("seen" %in% names(frame)) {
    row <- paste(row, "; over[i] ~ dinterval(y[i], limit[i])")
    data[c("y", "over", "limit")] <- list(ifelse(frame$seen, frame$y, NA), 1 - frame$seen, frame$y)
    starts$y <- ifelse(frame$seen, NA, frame$y * 1.1)
  }
  given <- which(!is.na(colSums(X)))
  for (j in which(is.na(colSums(X)))) {
    mean <- paste(sprintf("a%d[%d] * X[i, %d]", j, seq_along(given), given), collapse = " + ")
    row <- sprintf("%s\n X[i, %d] ~ dnorm(%s, t%d)", row, j, mean, j)
    extras <- sprintf("%s\n t%d ~ dgamma(0.01, 0.01); for (k in 1:%d) { a%d[k] ~ dnorm(0, 2.5^-2) }",
                      extras, j, length(given), j)
    given <- c(given, j)
  }
  code <- sprintf("model { for (i in 1:N) { eta[i] <- inprod(X[i, ], b); %s }
    for (j in 1:p) { b[j] ~ dnorm(0, 2.5^-2) }\n %s }", row, extras)
  starts <- lapply(1:2, function(k) c(starts, .RNG.seed = k))
  model <- jags.model(textConnection(code), data, starts, 2, n.adapt = 0, quiet = TRUE)
  chains <- timed({
    adapt(model, 150, end.adaptation = TRUE, progress.bar = "none")
    coda.samples(model, monitored, 600, progress.bar = "none")
  })
  lapply(chains, function(chain) chain[, order(match(substr(colnames(chain), 1, 1), monitored))])
}

with_rstanarm <- function() {
  suppressMessages(library(rstanarm))
  kind <- switch(family, normal = gaussian(), binomial = binomial(), poisson = poisson(),
                 negative_binomial = neg_binomial_2())
  run <- function(...) stan_glm(formula, kind, frame, prior = normal(0, 2.5), refresh = 0, seed = 1, ...)
  suppressWarnings(run(chains = 1, iter = 10))  # loads the compiled model
  draws <- as.array(timed(run(chains = 4, cores = 1)))
  lapply(1:4, function(chain) draws[, chain, ])
}

with_mcmcpack <- function() {
  suppressMessages(library(MCMCpack))
  sampler <- switch(family, normal = MCMCregress, binomial = MCMClogit, poisson = MCMCpoisson)
  tune <- 2.38 / sqrt(1 + length(predictors))  # the best scale for a random walk
  list(timed(sampler(formula, frame, burnin = 1000, mcmc = 20000, B0 = 2.5^-2, tune = tune)))
}

chains <- switch(arguments[1], JAGS = with_jags, rstanarm = with_rstanarm, MCMCpack = with_mcmcpack)()
table <- do.call(rbind, lapply(seq_along(chains), function(k) cbind(k, as.matrix(chains[[k]]))))
write.csv(table, file.path(arguments[3], "draws.csv"), row.names = FALSE)
