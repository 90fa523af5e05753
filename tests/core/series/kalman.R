# Gives the values in test_state_space.py, from R's own Kalman filter and smoother.
# The state is a level, a constant drift, and a damped cycle; 1891 to 1895 are blank.
y <- as.numeric(Nile)[1:40]
y[21:25] <- NA
turn <- exp(-1 / 12) * matrix(c(cos(0.7), -sin(0.7), sin(0.7), cos(0.7)), 2)
T <- diag(4); T[1, 2] <- 1; T[3:4, 3:4] <- turn
P <- diag(c(1e5, 25, 900, 900))
model <- list(T = T, Z = c(1, 0, 1, 0), h = 15000, V = diag(c(1500, 0, rep(900 * (1 - exp(-2 / 12)), 2))),
              a = c(1000, 0, 0, 0), P = P, Pn = P)
run <- KalmanRun(y, model, nit = 0L, update = TRUE)
ahead <- KalmanForecast(10, attr(run, "mod"))
smooth <- KalmanSmooth(y, model, nit = 0L)
print(y)
print(c(ahead$pred[c(1, 10)], ahead$var[c(1, 10)]), digits = 10)
print(c(smooth$smooth[23, ] %*% model$Z, model$Z %*% smooth$var[23, , ] %*% model$Z), digits = 10)
