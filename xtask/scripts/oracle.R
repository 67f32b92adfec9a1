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

consistency <- function(case) {
  frame <- as_frame(case, c("case", "rater"))
  wide <- tapply(frame$score, frame[c("case", "rater")], identity)
  paired <- wide[rowSums(!is.na(wide)) > 1, ]
  passes <- rowMeans(paired >= case$data$score[1], na.rm = TRUE)
  unanimous <- prop.test(sum(passes %in% 0:1), length(passes), correct = FALSE)
  means <- rowMeans(paired, na.rm = TRUE)
  bin <- cut(means, seq(min(means), max(means), length.out = 6) + c(-1, rep(1e-9, 5)))
  squares <- tapply(rowSums((paired - means)^2, na.rm = TRUE), bin, sum)
  answer <- list(
    decisions = unname(c(unanimous$estimate, unanimous$conf.int)),
    sem = Filter(is.finite, as.vector(sqrt(squares / tapply(rowSums(!is.na(paired)) - 1, bin, sum))))
  )
  complete <- as.data.frame(wide[rowSums(is.na(wide)) == 0, , drop = FALSE])
  if (nrow(complete) > 2) {
    capture.output(fit <- suppressMessages(suppressWarnings(psych::alpha(complete))))
    answer$cronbach <- c(fit$total$raw_alpha, if (ncol(complete) > 2) fit$alpha.drop$raw_alpha)
  }
  answer
}

# The first rater's gap by two-stage least squares on each other rater, with a jackknife of cases.
instrumented <- function(frame) {
  wide <- tapply(frame$score, frame[c("case", "rater")], identity)
  group <- tapply(frame$group, frame$case, max)
  gap <- function(rows) {
    mean(vapply(2:ncol(wide), function(other) {
      rest <- rowMeans(wide[rows, -c(1, other), drop = FALSE])
      coef(AER::ivreg(wide[rows, 1] ~ group[rows] + wide[rows, other] | group[rows] + rest))[[2]]
    }, 0))
  }
  estimate <- gap(seq_along(group))
  shifts <- vapply(seq_along(group), function(case) gap(-case) - estimate, 0)
  c(estimate, sqrt(sum(tapply(shifts, group, function(part) sum(part^2) * (1 - 1 / length(part))))))
}

dif <- function(case) {
  all <- as.data.frame(case$data)
  total <- ave(all$score, all$case, FUN = sum)
  count <- ave(all$score, all$case, FUN = length)
  all$matched <- if (case$external) all$quality else (total - all$score) / (count - 1)
  frame <- all[is.finite(all$matched), ]
  binary <- length(unique(frame$score)) == 2
  fits <- lapply(c("matched", "matched + group", "matched * group"), function(terms) {
    formula <- reformulate(terms, "factor(score)")
    if (binary) {
      glm(formula, binomial, frame, control = list(epsilon = 1e-14))
    } else {
      MASS::polr(formula, frame, control = list(reltol = 1e-15, maxit = 10000))
    }
  })
  answer <- list(fitted = list(chi2 = -diff(vapply(fits, deviance, 0)), log_odds = coef(fits[[2]])[["group"]]))
  if (binary) {
    stratum <- if (case$external) all$quality else total / count
    if (case$strata > 0) stratum <- cut(stratum, unique(quantile(stratum, 0:case$strata / case$strata)), include.lowest = TRUE)
    tables <- table(all$group, -all$score, stratum)
    test <- mantelhaen.test(tables[, , apply(tables, 3, sum) > 1])
    answer$mantel_haenszel <- unname(c(test$estimate, test$conf.int, test$statistic, test$p.value))
  }
  if (all(count == max(count)) && max(count) > 2) answer$instrumented <- instrumented(all)
  answer
}

robustness <- function(case) {
  frame <- as.data.frame(case$data)
  means <- tapply(frame$output, frame[c("case", "condition")], mean)
  against_baseline <- function(condition) {
    paired <- na.omit(means[, c(1, condition + 1)])
    change <- paired[, 2] - paired[, 1]
    runs <- merge(frame[frame$condition == 0, ], frame[frame$condition == condition, ], by = "case")
    flips <- tapply(abs(runs$output.x - runs$output.y) > 0.5, runs$case, mean)
    c(mean(change), mean(abs(change)), sqrt(mean(change^2)), cor(paired)[1, 2], mean(flips))
  }
  perturbations <- lapply(1:2, against_baseline)
  worded <- means[rowSums(!is.na(means)) > 1, ]
  within <- mean(apply(worded, 1, var, na.rm = TRUE))
  between <- var(rowMeans(worded, na.rm = TRUE))
  list(
    perturbations = perturbations,
    index = 1 - mean(sapply(perturbations, `[`, 2)) / sd(means[, 1], na.rm = TRUE),
    sensitivity = c(within, between, within / between),
    central = unname(quantile(frame$output, c(0.05, 0.5, 0.95)))
  )
}

job <- get(commandArgs(trailingOnly = TRUE)[1])
cases <- jsonlite::fromJSON(file("stdin"), simplifyDataFrame = FALSE)
packages <- c("base", "AER", "lme4", "MASS", "psych")
versions <- setNames(lapply(packages, function(name) as.character(packageVersion(name))), c("R", packages[-1]))
answers <- parallel::mclapply(cases, job, mc.preschedule = FALSE)
for (answer in answers) if (inherits(answer, "try-error")) stop(answer)
cat(jsonlite::toJSON(list(versions = versions, answers = answers), auto_unbox = TRUE, digits = NA, null = "null"))
