# The reference values of test_against_jags.py. From the repository's root:
#   Rscript tests/core/missing/jags.R
suppressMessages(library(rjags))
air <- read.csv("assets/examples/air_quality.csv")
names(air)[1:4] <- c("ozone", "solar", "wind", "temp")
nhanes <- read.csv("assets/examples/nhanes.csv", na.strings = "")

spread <- function(x) sqrt(mean((x - mean(x, na.rm = TRUE))^2, na.rm = TRUE))
z <- function(x) (x - mean(x, na.rm = TRUE)) / spread(x)
moments <- function(x) c(mean(x, na.rm = TRUE), spread(x))
# A column's noise is thought to be about that of least squares, a guess worth one row.
noise <- function(formula) { fit <- lm(formula); sigma(fit) / spread(model.frame(fit)[[1]]) }

report <- function(title, model, data, watched, inits = list()) {
  seeded <- lapply(1:2, function(i) c(inits, .RNG.name = "base::Mersenne-Twister", .RNG.seed = i))
  jags <- jags.model(textConnection(model), data, seeded, n.chains = 2, quiet = TRUE)
  update(jags, 2000, progress.bar = "none")
  draws <- coda.samples(jags, watched, 25000, progress.bar = "none")
  cat(title, "\n")
  print(signif(summary(draws)$statistics[, c("Mean", "SD", "Time-series SE")], 5))
}

# Solar radiation is normal given wind, and the cube root of ozone given both. Whole numbers from 0
# (from 1 for ozone) stand for anything that rounds to them.
air_columns <- "
    solar[i] ~ dnorm(a[1] + a[2] * wind[i], solar_tau)
    solar_ok[i] ~ dinterval(solar[i], solar_limits)
    root_ozone[i] ~ dnorm(c[1] + c[2] * wind[i] + c[3] * solar[i], ozone_tau)
    ozone_ok[i] ~ dinterval(root_ozone[i], ozone_limits)
    ozone[i] <- pow(lo[1] + lo[2] * root_ozone[i], 3)
    eta[i] <- b[1] + b[2] * (ozone[i] - o[1]) / o[2] + b[3] * solar[i] + b[4] * wind[i]
  }
  a[1] ~ dnorm(0, 1 / 25); a[2] ~ dnorm(0, 0.16); solar_tau ~ dgamma(0.5, 0.5 * solar_noise^2)
  c[1] ~ dnorm(0, 1 / 25); c[2] ~ dnorm(0, 0.16); c[3] ~ dnorm(0, 0.16)
  ozone_tau ~ dgamma(0.5, 0.5 * ozone_noise^2)
  slope[1] <- b[2] / o[2]; slope[2] <- b[3] / s[2]; slope[3] <- b[4] / w[2]"
lo <- moments(air$ozone^(1 / 3)); s <- moments(air$solar)
air_data <- with(air, list(
  wind = z(wind), solar = z(solar), root_ozone = z(ozone^(1 / 3)),
  lo = lo, s = s, o = moments(ozone), w = moments(wind),
  solar_ok = ifelse(is.na(solar), 1, NA), solar_limits = (c(-0.5, 1e6) - s[1]) / s[2],
  ozone_ok = ifelse(is.na(ozone), 1, NA), ozone_limits = (c(0.5, 1e9)^(1 / 3) - lo[1]) / lo[2],
  solar_noise = noise(solar ~ wind), ozone_noise = noise(ozone^(1 / 3) ~ wind + solar)
))
air_inits <- with(air, list(solar = ifelse(is.na(solar), 0, NA), root_ozone = ifelse(is.na(ozone), 0, NA)))

report("air quality, with straight lines between the predictors", paste("model { for (i in 1:153) {
    temp[i] ~ dnorm(eta[i], tau)", air_columns, "
  for (j in 1:4) { b[j] ~ dnorm(0, 1e-8) }
  tau ~ dgamma(1e-6, 1e-6); sigma <- 1 / sqrt(tau)
  cell <- ozone[5]
  new_ozone ~ dnorm(c[1] + c[2] * (8 - w[1]) / w[2] + c[3] * (250 - s[1]) / s[2], ozone_tau) T(-lo[1] / lo[2], )
  new ~ dnorm(b[1] + b[2] * (pow(lo[1] + lo[2] * new_ozone, 3) - o[1]) / o[2]
              + b[3] * (250 - s[1]) / s[2] + b[4] * (8 - w[1]) / w[2], tau)
  new_above_90 <- step(new - 90) }"),
  c(air_data, list(temp = air$temp)), c("slope", "sigma", "cell", "new_above_90"),
  c(air_inits, list(tau = 0.02, b = c(78, 0, 0, 0))))

report("logistic: above 80 F", paste("model { for (i in 1:153) {
    hot[i] ~ dbern(ilogit(eta[i]))", air_columns, "
  for (j in 1:4) { b[j] ~ dnorm(0, 0.16) } }"),
  c(air_data, list(hot = as.numeric(air$temp > 80))), "slope", air_inits)

report("nhanes, default model", "model { for (i in 1:25) {
    hyp[i] ~ dbern(ilogit(a[1] + a[2] * middle[i] + a[3] * old[i]))
    bmi[i] ~ dnorm(c[1] + c[2] * middle[i] + c[3] * old[i] + c[4] * (hyp[i] - h[1]) / h[2], bmi_tau)
    chl[i] ~ dnorm(b[1] + b[2] * middle[i] + b[3] * old[i] + b[4] * bmi[i] + b[5] * hyp[i], tau)
  }
  a[1] ~ dnorm(log(4.5 / 13.5), 1 / 25); for (j in 2:3) { a[j] ~ dnorm(0, 2 / 1.5^2) }
  c[1] ~ dnorm(0, 1 / 25); for (j in 2:4) { c[j] ~ dnorm(0, 3 / 1.5^2) }
  bmi_tau ~ dgamma(0.5, 0.5 * bmi_noise^2)
  for (j in 1:5) { b[j] ~ dnorm(0, 1e-10) }
  tau ~ dgamma(1e-6, 1e-6); sigma <- 1 / sqrt(tau)
  for (j in 1:3) { slope[j] <- b[j + 1] / spreads[j] }
  slope[4] <- b[5]
  cell_bmi <- m[1] + m[2] * bmi[3]; cell_hyp <- hyp[6] }",
  with(nhanes, {
    middle <- age_group == "40-59"; old <- age_group == "60-99"; hyp <- as.numeric(hypertensive == "yes")
    list(middle = z(middle), old = z(old), hyp = hyp, h = moments(hyp), bmi = z(bmi), m = moments(bmi),
         chl = cholesterol_mg_dl, spreads = c(spread(middle), spread(old), spread(bmi)),
         bmi_noise = noise(bmi ~ middle + old + hyp))
  }), c("slope", "sigma", "cell_bmi", "cell_hyp"), list(tau = 0.001, b = c(190, 0, 0, 0, 0)))

# Ozone above 60 is censored there, and every fourth temperature is hidden.
temp <- replace(air$temp, seq(1, 153, 4), NA)
cut <- air$ozone > 60
report("Weibull, censored", "model { for (i in 1:153) {
    temp[i] ~ dnorm(a[1] + a[2] * wind[i], tau)
    ozone[i] ~ dweib(shape, exp(-shape * (b[1] + b[2] * temp[i] + b[3] * wind[i])))
    cut[i] ~ dinterval(ozone[i], 60)
  }
  a[1] ~ dnorm(0, 1 / 25); a[2] ~ dnorm(0, 0.16); tau ~ dgamma(0.5, 0.5 * temp_noise^2)
  b[1] ~ dnorm(3, 1 / 4); b[2] ~ dnorm(0, 0.16); b[3] ~ dnorm(0, 0.16); shape ~ dlnorm(0, 1 / 1.5^2)
  slope[1] <- b[2] / spreads[1]; slope[2] <- b[3] / spreads[2]; cell <- ozone[69] }",
  list(temp = z(temp), wind = z(air$wind), ozone = ifelse(cut, NA, air$ozone), cut = as.numeric(cut),
       spreads = c(spread(temp), spread(air$wind)), temp_noise = noise(temp ~ air$wind)),
  c("slope", "shape", "cell"), list(ozone = ifelse(cut, 70, NA), b = c(3, 0, 0), shape = 1))

# Ozone less 20, from zero, has a hurdle; solar radiation over 340 is a share. Neither is whole.
excess <- pmax(air$ozone - 20, 0) / 7; share <- air$solar / 340
e <- moments(excess); h <- moments(share); blank <- is.na(excess)
report("hurdle and share", "model { for (i in 1:153) {
    m[i] <- ilogit(a[1] + a[2] * wind[i])
    share[i] ~ dbeta(m[i] * precision, (1 - m[i]) * precision)
    s[i] <- (share[i] - h[1]) / h[2]
    some[i] ~ dbern(ilogit(d[1] + d[2] * wind[i] + d[3] * s[i]))
    amount[i] ~ dgamma(shape, shape / exp(c[1] + c[2] * wind[i] + c[3] * s[i]))
    temp[i] ~ dnorm(b[1] + b[2] * some[i] * amount[i] + b[3] * share[i] + b[4] * wind[i], tau)
  }
  a[1] ~ dnorm(logit(h[1]), 1 / 25); a[2] ~ dnorm(0, 0.16)
  c[1] ~ dnorm(log(e[1]), 1 / 25); d[1] ~ dnorm(0, 1 / 25)
  for (j in 2:3) { c[j] ~ dnorm(0, 0.16); d[j] ~ dnorm(0, 0.16) }
  precision ~ dlnorm(log(10), 1 / 9); shape ~ dlnorm(log(2), 1 / 3^2)
  for (j in 1:4) { b[j] ~ dnorm(0, 1e-8) }
  tau ~ dgamma(1e-6, 1e-6); slope <- b[2:3]
  cell_zero <- 1 - some[10]; cell_share <- share[6] }",
  list(wind = z(air$wind), share = share, h = h, e = e, temp = air$temp,
       some = as.numeric(excess > 0), amount = ifelse(excess > 0, excess, NA)),
  c("slope", "cell_zero", "cell_share"), list(tau = 0.02, b = c(78, 0, 0, 0)))
