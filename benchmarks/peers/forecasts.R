# Rscript forecasts.R SERIES RESULTS: each method's forecast, 95% interval and CPU time.
suppressMessages(library(forecast))
paths <- commandArgs(TRUE)
methods <- list(
  ets = function(y, h) forecast(ets(y), h, level = 95),
  thetaf = function(y, h) thetaf(y, h, level = 95),
  auto.arima = function(y, h) forecast(auto.arima(y), h, level = 95)
)
series <- read.csv(paths[1])
results <- list()
for (own in split(series, series$series)) {
  y <- ts(own$y, frequency = own$period[1])
  for (name in names(methods)) {
    used <- system.time(found <- methods[[name]](y, own$horizon[1]), gcFirst = FALSE)
    results[[length(results) + 1]] <- data.frame(
      series = own$series[1], method = name, centre = as.numeric(found$mean),
      lower = as.numeric(found$lower), upper = as.numeric(found$upper),
      seconds = used[["user.self"]] + used[["sys.self"]]
    )
  }
}
write.csv(do.call(rbind, results), paths[2], row.names = FALSE)
