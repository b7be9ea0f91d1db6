"""Score a CSV of forecasts with pandas and scikit-learn, as a user would without Almanac.

Usage: score_with_sklearn.py FORECASTS.csv

Prints the columns of Almanac's scoreboard as CSV. It neither checks nor stores the rows.
"""

import sys

import numpy as np
import pandas as pd
from sklearn.isotonic import IsotonicRegression
from sklearn.metrics import brier_score_loss, log_loss, roc_auc_score


def scores(forecasts: pd.DataFrame) -> dict[str, float]:
    p = forecasts["probability"].to_numpy()
    y = forecasts["outcome"].to_numpy()
    brier = brier_score_loss(y, p)
    fitted = brier_score_loss(y, IsotonicRegression().fit_transform(p, y))
    base_rate = y.mean()
    uncertainty = base_rate * (1 - base_rate)

    bins = forecasts.groupby(np.digitize(p, np.arange(1, 10) / 10))
    means = bins[["probability", "outcome"]].mean()
    binned_reliability = np.average((means["probability"] - means["outcome"]) ** 2, weights=bins.size())
    binned_resolution = np.average((means["outcome"] - base_rate) ** 2, weights=bins.size())

    return {
        "n": len(y),
        "base_rate": base_rate,
        "brier": brier,
        "log_loss": log_loss(y, p),
        "certain_misses": int((p == 1 - y).sum()),
        "reliability": brier - fitted,
        "resolution": uncertainty - fitted,
        "uncertainty": uncertainty,
        "binned_reliability": binned_reliability,
        "binned_resolution": binned_resolution,
        "binned_remainder": brier - (binned_reliability - binned_resolution + uncertainty),
        "auc": roc_auc_score(y, p),
        "skill": 1 - brier / uncertainty,
    }


def main(path: str) -> None:
    forecasts = pd.read_csv(path).dropna(subset="outcome")
    rows = [{"predictor": name, **scores(own)} for name, own in forecasts.groupby("forecaster")]
    pd.DataFrame(rows).to_csv(sys.stdout, index=False)


if __name__ == "__main__":
    main(sys.argv[1])
