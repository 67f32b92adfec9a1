"""Answer one job for each case: oracle.py JOB < cases.json > answers.json."""

import csv
import json
import sys
from collections.abc import Callable
from importlib import metadata, resources
from typing import Any

import krippendorff
import metajudge
import numpy as np
import pandas as pd
import pingouin
from fairlearn import metrics as fair
from irrCAC.raw import CAC
from scipy import stats
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.isotonic import IsotonicRegression

Case = dict[str, Any]


def rater_by_case(case: Case) -> Any:
    return pd.DataFrame(case["data"]).pivot(index="rater", columns="case", values="score").to_numpy(float)


def alpha(case: Case) -> Case:
    matrix = rater_by_case(case)
    answer: Case = {level: krippendorff.alpha(matrix, level_of_measurement=level) for level in case["levels"]}
    if case.get("bootstrap"):

        def ordinal(pick: Any) -> float:
            return float(krippendorff.alpha(matrix[:, pick], level_of_measurement="ordinal"))

        cases = (np.arange(matrix.shape[1]),)
        found = stats.bootstrap(cases, ordinal, n_resamples=20_000, vectorized=False, rng=0)
        answer["ordinal_interval"] = list(found.confidence_interval)
    return answer


def icc(case: Case) -> list[float] | None:
    if np.isnan(rater_by_case(case)).any():
        return None
    table = pingouin.intraclass_corr(pd.DataFrame(case["data"]), "case", "rater", "score")
    return [float(value) for value in table["ICC"]]


def kappas(case: Case) -> Case:
    table = pd.DataFrame(rater_by_case(case).T)

    def coefficient(method: str, weights: str, rows: Any = table) -> Any:
        categories = sorted(rows.stack().dropna().unique())
        return getattr(CAC(rows, weights=weights, categories=categories, digits=14), method)()["est"]

    answer = {
        "raw_agreement": coefficient("fleiss", "identity")["pa"],
        "fleiss_kappa": coefficient("fleiss", "identity")["coefficient_value"],
        "gwet_ac1": coefficient("gwet", "identity")["coefficient_value"],
        "gwet_ac2": coefficient("gwet", "quadratic")["coefficient_value"],
    }
    if table.shape[1] == 2:
        # Conger's kappa is Cohen's when there are two raters.
        answer["cohen_kappa"] = [
            coefficient("conger", weights, table.dropna())["coefficient_value"]
            for weights in ("identity", "linear", "quadratic")
        ]
    return answer


def raters(case: Case) -> list[Case]:
    """The first three raters, each against the rest."""
    table = pd.DataFrame(rater_by_case(case).T)

    def against_rest(rater: Any) -> Case:
        own, rest = table[rater], table.drop(columns=rater)
        shortfall = (rest.mean(axis=1) - own).dropna()
        return {
            "severity": [shortfall.mean(), *stats.ttest_1samp(shortfall, 0).confidence_interval()],
            "spread": own.std(),
            "correlation": own.corr(rest.mean(axis=1)),
            "alpha_without": krippendorff.alpha(rest.T.to_numpy(), level_of_measurement="ordinal"),
        }

    return [against_rest(rater) for rater in table.columns[:3]] if table.shape[1] > 2 else []


def screen(case: Case) -> Case | None:
    frame = pd.DataFrame(case["data"]).astype({"group": str})
    if frame["score"].nunique() == 2:
        return None
    frame = frame[frame.duplicated("case", keep=False)]
    ratings = metajudge.Ratings.from_long(frame, item="case", rater="rater", score="score", stratum="group")
    quality = dict(zip(frame["case"], frame["quality"], strict=True)) if case["external"] else None
    found = metajudge.logistic_dif(ratings, focal="1", reference="0", conditioner=quality)
    by_case = frame.groupby("case")["score"]
    rest = (by_case.transform("sum") - frame["score"]) / (by_case.transform("count") - 1)
    matched, focal = frame["quality"] if case["external"] else rest, frame["group"] == "1"
    predictors = np.column_stack([matched, focal, matched * focal]).astype(float)
    brant = metajudge.dif._brant_test(frame["score"].to_numpy(int), predictors)
    return {"fitted": {"r2_change": found.nagelkerke_r2_delta, "brant": brant.omnibus_chi2}}


def calibration(case: Case) -> Case:
    outcome, confidence = (np.array(case["data"][name], float) for name in ("outcome", "confidence"))
    accuracy, stated = calibration_curve(outcome, confidence, n_bins=10)
    counts = np.bincount(np.searchsorted(np.arange(1, 10) / 10, confidence))
    recalibrated = IsotonicRegression().fit_transform(confidence, outcome)
    certain_and_wrong = (np.abs(confidence - outcome) == 1).any()
    return {
        "curve": np.column_stack([stated, accuracy]).tolist(),
        "ece": np.average(np.abs(accuracy - stated), weights=counts[counts > 0]),
        "brier": metrics.brier_score_loss(outcome, confidence),
        "log_loss": None if certain_and_wrong else metrics.log_loss(outcome, confidence),
        "auroc": metrics.roc_auc_score(outcome, confidence),
        "recalibrated_brier": metrics.brier_score_loss(outcome, recalibrated),
        "accuracy_interval": list(
            stats.binomtest(int(outcome.sum()), len(outcome)).proportion_ci(method="wilson")
        ),
    }


def fairness(case: Case) -> Case:
    frame = pd.DataFrame(case["data"]).astype({"outcome": int, "predicted": int})
    rates = {
        "selection": fair.selection_rate,
        "tpr": fair.true_positive_rate,
        "fpr": fair.false_positive_rate,
    }
    found = fair.MetricFrame(
        metrics=rates, y_true=frame["outcome"], y_pred=frame["predicted"], sensitive_features=frame["group"]
    )
    return {
        name: {"groups": found.by_group[name].tolist(), "gap": found.difference()[name]} for name in rates
    }


def health(case: Case) -> Case:
    scores = np.array(case["systems"])
    best, worst = scores[scores.mean(axis=1).argmax()], scores[scores.mean(axis=1).argmin()]
    counts = pd.Series(case["labels"]).value_counts()
    return {
        "gap": best.mean() - worst.mean(),
        "cohens_d": pingouin.compute_effsize(best, worst, eftype="cohen"),
        "reliability": pingouin.cronbach_alpha(pd.DataFrame(scores))[0],
        "half_width": stats.ttest_1samp(best, 0).confidence_interval().high - best.mean(),
        "balance_of_kind": stats.entropy(counts, base=len(counts)),
        "correlation": stats.pearsonr(scores[0], scores[1]).statistic,
        "bias": (scores[1] - scores[0]).mean(),
        "item_rest": stats.pearsonr(scores[:, 0], scores[:, 1:].mean(axis=1)).statistic,
    }


def quantile(case: Case) -> Case:
    p, df1, df2 = case["p"], case["df1"], case["df2"]
    return {"f": stats.f.ppf(p, df1, df2), "t": stats.t.ppf(p, df2), "chi_square": stats.chi2.ppf(p, df1)}


def summeval(_: Case) -> Case:
    """The ratings that metajudge ships, and the notice that holds their licence."""
    folder = resources.files("metajudge") / "data"
    rows = csv.DictReader((folder / "demo.csv").read_text(encoding="utf-8").splitlines())
    return {
        "ratings": [[row["item"], row["rater"], row["score"]] for row in rows],
        "notice": (folder / "SOURCE.md").read_text(encoding="utf-8"),
    }


JOBS: dict[str, Callable[[Case], Any]] = {
    job.__name__: job
    for job in (alpha, icc, kappas, raters, screen, calibration, fairness, health, quantile, summeval)
}

if __name__ == "__main__":
    versions = {
        name: metadata.version(name)
        for name in ("fairlearn", "irrCAC", "krippendorff", "metajudge", "pingouin", "scikit-learn", "scipy")
    }
    answers = [JOBS[sys.argv[1]](case) for case in json.load(sys.stdin)]
    json.dump({"versions": versions, "answers": answers}, sys.stdout, allow_nan=False)
