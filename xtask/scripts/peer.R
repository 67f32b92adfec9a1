# Time one REML fit, without start-up or reading: Rscript peer.R lme4|glmmTMB FILE SCORE TERM...
arguments <- commandArgs(trailingOnly = TRUE)
package <- arguments[1]
terms <- arguments[-(1:3)]
factors <- unique(unlist(strsplit(terms, ":")))
frame <- read.csv(arguments[2], colClasses = setNames(rep("factor", length(factors)), factors))
model <- reformulate(sprintf("(1 | %s)", terms), arguments[3])
fitters <- list(
  lme4 = function() lme4::lmer(model, frame, control = lme4::lmerControl(calc.derivs = FALSE)),
  glmmTMB = function() glmmTMB::glmmTMB(model, frame, REML = TRUE, se = FALSE)
)
stopifnot(requireNamespace(package, quietly = TRUE))
began <- Sys.time()
fit <- suppressMessages(fitters[[package]]())
seconds <- as.numeric(Sys.time() - began, units = "secs")
cat(sprintf('{"seconds": %.4f, "deviance": %.6f}\n', seconds, -2 * as.numeric(logLik(fit))))
