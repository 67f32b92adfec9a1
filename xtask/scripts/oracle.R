# Answer one job for each case: Rscript oracle.R JOB < cases.json > answers.json

as_frame <- function(case, factors) {
  frame <- as.data.frame(case$data)
  frame[factors] <- lapply(frame[factors], factor)
  frame
}

# lme4's default tolerances leave up to 1e-4 in the deviance, so fit tightly from two starts.
tight_lmer <- function(frame, terms) {
  formula <- reformulate(sprintf("(1 | %s)", terms), "score")
  control_of <- function(optimizer, settings) {
    lme4::lmerControl(
      optimizer = optimizer, optCtrl = settings, calc.derivs = FALSE,
      check.conv.singular = "ignore", check.nobs.vs.nRE = "ignore"
    )
  }
  fit_with <- function(optimizer, settings, start = NULL) {
    suppressWarnings(lme4::lmer(formula, frame, control = control_of(optimizer, settings), start = start))
  }
  exact <- list(rhoend = 1e-10, maxfun = 1e6)
  rough <- fit_with("nloptwrap", list(xtol_abs = 1e-9, ftol_abs = 1e-12, maxeval = 1e5))
  # A standard deviation of exactly zero has no gradient, so move off it before polishing.
  fits <- list(rough, fit_with("bobyqa", exact), fit_with("bobyqa", exact, pmax(lme4::getME(rough, "theta"), 0.05)))
  best <- fits[[which.min(vapply(fits, lme4::REMLcrit, 0))]]

  # Those stop when the deviance is flat to rounding. Newton steps settle the last digits.
  theta <- lme4::getME(best, "theta")
  free <- theta > 0.01
  deviance_at <- lme4::lmer(formula, frame, control = control_of(NULL, list()), devFunOnly = TRUE)
  for (step in seq_len(if (any(free)) 2 else 0)) {
    slopes <- lme4:::deriv12(function(part) deviance_at(replace(theta, free, part)), theta[free])
    theta[free] <- theta[free] - solve(slopes$Hessian, slopes$gradient)
  }
  polished <- fit_with(NULL, list(), theta)
  if (lme4::REMLcrit(polished) < lme4::REMLcrit(best) + 1e-10) polished else best
}

variances_of <- function(fit) c(lapply(lme4::VarCorr(fit), as.numeric), residual = sigma(fit)^2)

gstudy <- function(case) {
  frame <- as_frame(case, case$factors)
  fit <- tight_lmer(frame, case$terms)
  effects <- lme4::ranef(fit, condVar = FALSE)
  first <- frame[!duplicated(frame[[case$factors[1]]]), ]
  predicted <- lapply(case$universe, function(term) {
    level <- do.call(paste, c(first[strsplit(term, ":")[[1]]], sep = ":"))
    effects[[term]][level, 1]
  })
  list(
    deviance = lme4::REMLcrit(fit), variances = variances_of(fit),
    shrunken = head(lme4::fixef(fit)[[1]] + Reduce(`+`, predicted), 8)
  )
}

icc <- function(case) {
  frame <- as_frame(case, c("case", "rater"))
  wide <- tapply(frame$score, frame[c("case", "rater")], identity)
  if (anyNA(wide)) {
    return(list(variances = variances_of(tight_lmer(frame, c("case", "rater")))))
  }
  fit <- psych::ICC(wide, lmer = FALSE, alpha = 0.05)
  list(
    value = fit$results$ICC, lower = fit$results$`lower bound`, upper = fit$results$`upper bound`,
    mean_squares = unname(fit$stats["MS", ])
  )
}

job <- get(commandArgs(trailingOnly = TRUE)[1])
cases <- jsonlite::fromJSON(file("stdin"), simplifyDataFrame = FALSE)
packages <- c("base", "lme4", "psych")
versions <- setNames(lapply(packages, function(name) as.character(packageVersion(name))), c("R", packages[-1]))
answers <- parallel::mclapply(cases, job, mc.preschedule = FALSE)
for (answer in answers) if (inherits(answer, "try-error")) stop(answer)
cat(jsonlite::toJSON(list(versions = versions, answers = answers), auto_unbox = TRUE, digits = NA, null = "null"))
