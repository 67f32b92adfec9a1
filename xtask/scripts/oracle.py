"""Answer one job for each case: oracle.py JOB < cases.json > answers.json."""

import csv
import json
import sys
from collections.abc import Callable
from importlib import metadata, resources
from typing import Any

import krippendorff
import numpy as np
import pandas as pd
import pingouin
from scipy import stats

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


JOBS: dict[str, Callable[[Case], Any]] = {job.__name__: job for job in (alpha, icc, quantile, summeval)}

if __name__ == "__main__":
    versions = {name: metadata.version(name) for name in ("krippendorff", "pingouin", "scipy")}
    answers = [JOBS[sys.argv[1]](case) for case in json.load(sys.stdin)]
    json.dump({"versions": versions, "answers": answers}, sys.stdout, allow_nan=False)
