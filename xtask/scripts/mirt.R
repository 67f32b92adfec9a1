# Fit the graded response model to each case: Rscript mirt.R < cases.json > answers.json

calibrate <- function(case) {
  frame <- as.data.frame(case$data)
  wide <- as.data.frame(tapply(frame$score, frame[c("person", "item")], identity))
  fit <- suppressMessages(mirt::mirt(
    wide, 1, itemtype = "graded", SE = TRUE, SE.type = "Oakes", TOL = 1e-9, verbose = FALSE,
    technical = list(NCYCLES = 20000), control = list(factr = 1, maxit = 100)
  ))
  items <- head(mirt::coef(fit, printSE = TRUE), ncol(wide))
  row_of <- function(name) unname(unlist(lapply(items, function(item) item[name, ])))
  list(estimates = row_of("par"), errors = row_of("SE"))
}

cases <- jsonlite::fromJSON(file("stdin"), simplifyDataFrame = FALSE)
reply <- list(versions = list(mirt = as.character(packageVersion("mirt"))), answers = lapply(cases, calibrate))
cat(jsonlite::toJSON(reply, auto_unbox = TRUE, digits = NA))
