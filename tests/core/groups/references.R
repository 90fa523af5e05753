# Writes the data in tests/data/groups, and JAGS's posteriors for them to references.csv.
# From the repository's root: Rscript tests/core/groups/references.R
suppressMessages({library(rjags); library(lme4)})
load.module("glm")
kept <- function(frame, name) {
  write.csv(frame, sprintf("tests/data/groups/%s.csv", name), row.names = FALSE, quote = FALSE)
  frame
}
index <- function(...) as.integer(factor(paste(...)))
invisible(kept(cbpp, "cbpp"))
invisible(kept(mice::toenail[c("ID", "outcome", "treatment", "month")], "toenail"))
invisible(kept(Dyestuff2, "dyestuff"))

posterior <- function(model, text, data, names, draws = 50000) {
  inits <- lapply(1:4, function(seed) list(.RNG.name = "base::Mersenne-Twister", .RNG.seed = seed))
  if (!is.null(data$cut)) inits <- lapply(inits, c, list(y = ifelse(data$cut, data$limit + 1, NA)))
  fit <- jags.model(textConnection(sprintf("model {%s}", text)), data, inits, 4, quiet = TRUE)
  update(fit, 3000, progress.bar = "none")
  chains <- coda.samples(fit, names, draws, progress.bar = "none")[, names]
  sd <- apply(as.matrix(chains), 2, sd)
  data.frame(model, mean = colMeans(as.matrix(chains)), sd, mcse = sd / sqrt(effectiveSize(chains)))
}

two <- "
  for (j in 1:max(g)) { u[j] ~ dnorm(0, 1 / su^2) }
  for (j in 1:max(h)) { v[j] ~ dnorm(0, 1 / sv^2) }
  a ~ dnorm(0, 1e-4); su ~ dexp(0.5); sv ~ dexp(0.5)"
normal <- paste(two, "
  for (i in 1:length(y)) { y[i] ~ dnorm(a + u[g[i]] + v[h[i]], 1 / s^2) }
  s ~ dlnorm(0, 0.25)")
counts <- paste(two, "
  for (i in 1:length(y)) { y[i] ~ dpois(exp(a + b * x[i] + u[g[i]] + v[h[i]])) }
  b ~ dnorm(0, 1e-4)")
frailty <- "
  for (i in 1:length(x)) {
    y[i] ~ dweib(k, exp(-k * (a + b * (x[i] - 1.75) + u[g[i]])))
    cut[i] ~ dinterval(y[i], limit[i])
  }
  for (j in 1:max(g)) { z[j] ~ dnorm(0, 1); u[j] <- su * z[j] }
  a ~ dnorm(0, 1e-4); b ~ dnorm(0, 1e-4); k ~ dlnorm(0, 1); su ~ dexp(0.5)
  a0 <- a - 1.75 * b"
labels <- "
  for (i in 1:length(y)) {
    y[i] ~ dcat(odds[i, ])
    odds[i, 1] <- 1
    for (k in 1:2) { log(odds[i, k + 1]) <- a[k] + b[k] * (x[i] - mean(x)) + s[k] * z[g[i], k] }
  }
  for (k in 1:2) {
    for (j in 1:max(g)) { z[j, k] ~ dnorm(0, 1) }
    a[k] ~ dnorm(0, 1 / 9); b[k] ~ dnorm(0, 1 / 9); s[k] ~ dexp(0.5); a0[k] <- a[k] - mean(x) * b[k]
  }
  a1 <- a0[1]; a2 <- a0[2]; b1 <- b[1]; b2 <- b[2]; s1 <- s[1]; s2 <- s[2]"
# The effects' prior is for the average day, and they are reported for day 0.
slopes <- "
  for (i in 1:length(y)) {
    y[i] ~ dnorm(u[g[i]] + v[g[i]] * (x[i] - centre), 1 / s^2)
    x[i] ~ dnorm(mx, 1 / sx^2)
  }
  for (j in 1:max(g)) {
    u[j] ~ dnorm(a, 1 / su^2)
    v[j] ~ dnorm(b + r * sv / su * (u[j] - a), 1 / (sv^2 * (1 - r^2)))
  }
  a ~ dnorm(0, 1e-8); b ~ dnorm(0, 1e-8); s ~ dlnorm(0, 0.25); su ~ dexp(0.02); sv ~ dexp(0.05)
  r ~ dunif(-1, 1); mx ~ dnorm(0, 1e-4); sx ~ dlnorm(1, 0.25)
  a0 <- a - centre * b
  s0 <- sqrt(su^2 + (centre * sv)^2 - 2 * r * su * centre * sv)
  r0 <- (r * su - centre * sv) / s0"
sleep <- function(model, x) {
  data <- list(y = sleepstudy$Reaction, x = x, g = index(sleepstudy$Subject), centre = mean(x, na.rm = TRUE))
  posterior(model, slopes, data, c("a0", "b", "s", "s0", "sv", "r0"), 25000)
}

found <- rbind(
  with(kept(Penicillin, "penicillin"), posterior(
    "crossed", normal, list(y = diameter, g = index(plate), h = index(sample)), c("a", "s", "su", "sv"))),
  with(kept(Pastes[1:3], "pastes"), posterior(
    "nested", normal, list(y = strength, g = index(batch), h = index(batch, cask)), c("a", "s", "su", "sv"))),
  with(kept(MASS::epil[c("y", "trt", "subject", "period")], "epilepsy"), posterior(
    "crossed counts", sub("dpois\\(exp\\((.*)\\)\\) \\}", "dpois(m[i]); log(m[i]) <- \\1 }", counts),
    list(y = y, x = index(trt) - 1, g = subject, h = period), c("a", "b", "su", "sv"), 15000)),
  with(kept(survival::kidney[c("id", "time", "status", "sex")], "kidney"), posterior(
    "censored", frailty,
    list(y = ifelse(status == 1, time, NA), cut = 1 - status, limit = time + status, x = sex, g = id),
    c("a0", "b", "k", "su"))),
  sleep("slopes", sleepstudy$Days),
  sleep("incomplete", replace(sleepstudy$Days, seq(3, 180, 7), NA)),
  with(MASS::epil, posterior(
    "labels", labels, list(y = 1 + (y > 2) + (y > 6), x = period, g = subject),
    c("a1", "b1", "a2", "b2", "s1", "s2"), 15000))
)
found[-1] <- signif(found[-1], 5)
write.csv(found, "tests/core/groups/references.csv", row.names = FALSE, quote = FALSE)
