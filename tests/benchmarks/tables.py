"""Scores `SparcccClassifier` on public tables, with LightGBM and RIPPER on the same folds.

    python -m tests.benchmarks.tables [--seed N] [NAME...]

The names are ai4i, secom, steel, uci and shuffled. Figures pool the folds' predictions.
"""

import argparse
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.metrics import accuracy_score, f1_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict, cross_validate
from wittgenstein import RIPPER

from rcm import SparcccClassifier
from rcm.jobs.analyze import analyze
from tests.benchmarks.public import DATA

TABLES = DATA / "tables"
BALANCED = {"method": "vote", "costs": "equal", "max_length": 1, "pairs": False}


def ours(table, labels, folds, **settings):
    """Predictions on unseen rows, and a line on the rules and the calibration."""
    run = cross_validate(
        SparcccClassifier(**settings),
        table,
        labels,
        cv=folds,
        return_estimator=True,
        return_indices=True,
        error_score="raise",
    )
    predicted, chances = labels.copy(), np.zeros(len(labels))
    for model, test in zip(run["estimator"], run["indices"]["test"], strict=True):
        predicted[test] = model.predict(table.iloc[test])
        chances[test] = model.predict_proba(table.iloc[test])[:, 1]
    rules = [model.rules_ for model in run["estimator"]]
    longest = max((len(c) for each in rules for c in each["conditions"]), default=0)
    gaps = np.bincount((chances * 10).astype(int), chances - (labels == np.unique(labels)[1]))
    return predicted, (
        f"up to {max(map(len, rules))} rules of {longest} conditions, "
        f"calibration error {abs(gaps).sum() / len(labels):.3f}"
    )


def lightgbm(table, labels, folds, **settings):
    model = LGBMClassifier(verbose=-1, n_jobs=1, **settings)
    return cross_val_predict(model, pd.get_dummies(table).to_numpy(float), labels, cv=folds)


def ripper(table, failed, folds):
    predicted = failed.copy()
    for train, test in folds.split(table, failed):
        with warnings.catch_warnings(action="ignore"):
            model = RIPPER(random_state=0)
            model.fit(table.iloc[train].astype({"Type": object}), failed[train], pos_class=True)
            predicted[test] = model.predict(table.iloc[test].astype({"Type": object}))
    return predicted


def split(seed, folds=5):
    return StratifiedKFold(folds, shuffle=True, random_state=seed)


def scored(name, table, failed, seed, **peer_settings):
    predicted, about = ours(table, failed, split(seed))
    peer = lightgbm(table, failed, split(seed), **peer_settings)
    scores = f1_score(failed, predicted), f1_score(failed, peer)
    print(f"{name}: F1 {scores[0]:.3f}, LightGBM {scores[1]:.3f}; {about}", flush=True)
    return scores


def ai4i(seed):
    frame = pd.read_csv(TABLES / "ai4i2020.csv")
    table, failed = frame.iloc[:, 2:8], frame["Machine failure"].to_numpy(bool)
    scored("ai4i (target 0.89, 8 rules of 3)", table, failed, seed)
    print(f"  RIPPER {f1_score(failed, ripper(table, failed, split(seed))):.3f}")
    with tempfile.TemporaryDirectory() as folder:
        result = analyze(TABLES / "ai4i2020.csv", "Machine failure", output=Path(folder, "a.html"))
    print(f"  rcm analyze: F1 {result.study.validation['f1']:.3f}, {len(result.rules())} rules")


def secom(seed):
    table = pd.read_csv(TABLES / "secom.csv.gz").drop(columns="Time")
    failed = table.pop("Pass/Fail").to_numpy() == 1
    scored("secom (target 0.24)", table, failed, seed, class_weight="balanced")


def steel(seed):
    table = pd.read_csv(TABLES / "steel_faults.csv")
    faults = table.pop("Fault").to_numpy(str)
    scores = [scored(f"  {fault}", table, faults == fault, seed) for fault in np.unique(faults)]
    own, peer = np.mean(scores, axis=0)
    print(f"steel (target: within 0.05): mean F1 {own:.3f}, LightGBM {peer:.3f}")


def uci(seed):
    scores = []
    for path in sorted((TABLES / "uci").glob("*.csv")):
        frame, folds = pd.read_csv(path), split(seed, 10)
        table, labels = frame.iloc[:, :-1], frame.iloc[:, -1].to_numpy(str)
        predicted, about = ours(table, labels, folds, **BALANCED)
        published, _ = ours(table, labels, folds, method="published", bins="entropy", alpha=0.05)
        all_three = (predicted, published, lightgbm(table, labels, folds))
        scores.append([100 * accuracy_score(labels, each) for each in all_three])
        print(f"  {path.stem}: {scores[-1][0]:.1f}; {about}", flush=True)
    own, original, peer = np.mean(scores, axis=0)
    print(f"uci (target 84.7): {own:.1f}, published form {original:.1f}, LightGBM {peer:.1f}")


def shuffled(seed):
    random, milling = np.random.default_rng(seed), pd.read_csv(TABLES / "ai4i2020.csv")
    plates = pd.read_csv(TABLES / "steel_faults.csv")
    for name, table, labels in (
        ("ai4i", milling.iloc[:, 2:8], milling["Machine failure"]),
        ("steel, seven classes", plates.iloc[:, :-1], plates["Fault"]),
    ):
        fits = (SparcccClassifier().fit(table, random.permutation(labels)) for _ in range(100))
        kept = sum(len(model.rules_) > 0 for model in fits)
        print(f"shuffled {name} (target: at most 5): {kept} of 100 fits kept a rule", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (ai4i, secom, steel, uci, shuffled)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(parts))
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    for name in arguments.names:
        parts[name](arguments.seed)
