"""The readable challengers against published accuracy, and SPARCCC's claims against CBA.

    python -m tests.benchmarks.challengers FOLDER [accuracy|claims]

FOLDER holds the five UCI sets as CSV files, with the class last. Every figure is from stratified
ten-fold cross-validation, repeated with three seeds. Times are processor time.
"""

import sys
import time
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold

from rcm.challengers.cba import MAX_LENGTH, cba
from rcm.challengers.cn2 import cn2
from rcm.challengers.one_rule import one_rule
from rcm.challengers.ripper import ripper
from rcm.challengers.tree import tree
from rcm.challengers.tuning import Tuning
from rcm.mining import published
from rcm.mining.classifier import SparcccClassifier
from rcm.mining.encoding import Encoder
from rcm.mining.search import find_rules

# Ten-fold accuracy in Kliegr's arcBench, as the mean of the five sets. The tree's is C4.5's.
PUBLISHED = {"cba": 83.0, "ripper": 83.5, "tree, gini": 83.2, "tree, gain-ratio": 83.2}


def challenger(learn, frame, minority, **tuning):
    """As published: no class weights, and the commoner class wins."""
    encoder = Encoder.fit(frame, minority)
    model = learn(encoder.sample(frame, minority), Tuning(**tuning))
    return lambda unseen: model.holds(encoder.values(unseen)), len(model.entries), model.candidates


def sparccc(frame, minority, **settings):
    """Only the published form's candidates can be counted as CBA's are."""
    candidates = []

    def counting(*arguments):
        found = find_rules(*arguments)
        candidates.append(found.candidates)
        return found

    with patch.object(published, "find_rules", counting):
        model = SparcccClassifier(**settings).fit(frame, minority)
    return model.predict, len(model.rules_), sum(candidates) or np.nan


# On CBA's own items and with its longest rule.
AS_PUBLISHED = {"method": "published", "bins": "entropy", "max_length": MAX_LENGTH}
RIVALS = {
    "cba": partial(challenger, cba),
    "published, aggressive": partial(sparccc, **AS_PUBLISHED),
    "published, simple": partial(sparccc, **AS_PUBLISHED, search="simple"),
    "default": sparccc,
}
READABLE = {
    "cba": partial(challenger, cba),
    "ripper": partial(challenger, ripper),
    "tree, gini": partial(challenger, tree, split="gini"),
    "tree, gain-ratio": partial(challenger, tree, split="gain-ratio"),
    "cn2": partial(challenger, cn2),
    "1r": partial(challenger, one_rule),
}


def read(path):
    frame = pd.read_csv(path)
    labels = frame.pop(frame.columns[-1])
    return frame, (labels == labels.value_counts().idxmin()).to_numpy()


def thinned(frame, minority, seed):
    """With the minority class drawn down to a tenth of the rows."""
    kept = ~minority
    drawn = np.random.default_rng(seed).permutation(np.flatnonzero(minority))
    kept[drawn[: round(kept.sum() / 9)]] = True
    return frame[kept], minority[kept]


def trials(learners, folder, thin=False, seeds=3):
    """A row for each set and learner, with its mean figures."""
    rows = []
    for path in sorted(folder.glob("*.csv")):
        for seed in range(seeds):
            frame, minority = thinned(*read(path), seed) if thin else read(path)
            for name, fit in learners.items():
                rows.append({"set": path.stem, "learner": name} | trial(fit, frame, minority, seed))
    return pd.DataFrame(rows).groupby(["learner", "set"], sort=False).mean()


def trial(fit, frame, minority, seed):
    said, sizes = np.zeros(len(frame), bool), []
    for train, test in StratifiedKFold(10, shuffle=True, random_state=seed).split(frame, minority):
        seen, began = frame.iloc[train], time.process_time()
        predict, rules, candidates = fit(seen, minority[train])
        sizes.append((rules, candidates, 1000 * (time.process_time() - began)))
        said[test] = predict(frame.iloc[test])
    rules, candidates, _ = np.mean(sizes, axis=0)
    return {
        "accuracy": 100 * (said == minority).mean(),
        "recall": 100 * said[minority].mean(),
        "f1": 200 * (said & minority).sum() / (said.sum() + minority.sum()),
        "rules": rules,
        "candidates": candidates,
        "fit_ms": np.median(sizes, axis=0)[2],
    }


def by_set(figures, name):
    table = figures[name].unstack(sort=False)
    return table.assign(mean=table.mean(axis=1))


def accuracy(folder):
    table = by_set(trials(READABLE, folder), "accuracy").assign(published=pd.Series(PUBLISHED))
    print(table.round(1).to_string(), end="\n\n")


def claims(folder):
    for title, thin in (("As they are", False), ("With the minority thinned to 10%", True)):
        figures = trials(RIVALS, folder, thin)
        print(title, figures.groupby("learner", sort=False).mean().round(1).to_string(), sep="\n")
        print(by_set(figures, "recall" if thin else "accuracy").round(1).to_string(), end="\n\n")


if __name__ == "__main__":
    for study in (accuracy, claims):
        if sys.argv[2:] in ([], [study.__name__]):
            study(Path(sys.argv[1]))
