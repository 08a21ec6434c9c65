"""SPARCCC as a scikit-learn classifier."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from numbers import Integral
from typing import Any, Literal, Self, get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from rcm.mining.encoding import Bins, Encoder
from rcm.mining.inputs import checked_costs, checked_frame, checked_labels, checked_limits, place_of
from rcm.mining.learner import Plan
from rcm.mining.model import Decisions
from rcm.mining.points import Flags, group_rows
from rcm.mining.published import Published, learn_published
from rcm.mining.saved import FORMAT, model_from_data
from rcm.mining.search import Search
from rcm.mining.votes import Votes, learn_votes

Method = Literal["auto", "vote", "published"]

_RULE_COLUMNS = (
    *("id", "label", "text", "conditions", "sources", "points"),
    *("caught", "false_alerts", "missed", "quiet", "log_p", "log_tried", "ccr"),
)


class SparcccClassifier(ClassifierMixin, BaseEstimator):
    """A few readable rules, each significant and with a class correlation ratio above 1.

    It takes numbers, text and blanks as they come, and any number of classes.

    method: "auto" gives a plain list of rules, or a vote by points where that is clearly better;
        "vote" always a vote; "published" SPARCCC's original classifier.
    alpha: the chance of keeping any rule when the labels are random. "published" uses it for
        each rule, uncorrected.
    max_rules: for each class. "published" has no such limit.
    max_length: the conditions in one rule.
    pairs: also try differences, products and ratios of two columns; never in "published".
    bins: "thresholds" sets each threshold where it predicts best; "entropy" (MDL) and "quantile"
        cut every column into ranges first.
    limits: thresholds of your own to prefer, such as {"vibration": [4.5, 7.1]}.
    costs: None predicts for the best F1, and "equal" for accuracy. {"failed": 20} predicts for
        the least cost, where getting a row of any class that is not named wrong costs 1.
    positive: of two classes, the one to find. By default the rarer.
    search: for "published", "aggressive" or "simple".

    After `fit`, `rules_` has a row for each rule, and `left_out_` says what a search that would
    have exploded did not look at.
    """

    def __init__(
        self,
        *,
        method: Method = "auto",
        alpha: float = 0.01,
        max_rules: int = 12,
        max_length: int = 3,
        pairs: bool = True,
        bins: Bins = "thresholds",
        limits: Mapping[str, float | Sequence[float]] | None = None,
        costs: Literal["equal"] | Mapping[Any, float] | None = None,
        positive: Any = None,
        search: Search = "aggressive",
    ) -> None:
        self.method = method
        self.alpha = alpha
        self.max_rules = max_rules
        self.max_length = max_length
        self.pairs = pairs
        self.bins = bins
        self.limits = limits
        self.costs = costs
        self.positive = positive
        self.search = search

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def fit(self, X: Any, y: ArrayLike) -> Self:
        self._check_settings()
        frame = checked_frame(self, X, fitting=True)
        self.classes_, labels = checked_labels(y, len(frame))
        encoder = Encoder.fit(frame, labels, self.bins, checked_limits(self.limits, frame))
        model, left_out = self._learnt(encoder, encoder.matrix(frame), labels)
        used = {name for each in model.rules for name in each.rule.columns}
        self._adopt(model, encoder.only(used), [*encoder.left_out, *left_out])
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The classes that give the best F1, or the least cost; not simply the likeliest."""
        decisions, _, places = self._decided(X)
        return self.classes_[decisions.labels][places]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        decisions, _, places = self._decided(X)
        return decisions.chances[places]

    def explain(self, X: Any) -> pd.DataFrame:
        """For each row: the `prediction`, its `probability`, the `rule` that did most for it with
        its `id`, and the ids of all the rules `holding`.
        """
        decisions, held, places = self._decided(X)
        ids, texts = (self.rules_[name].to_numpy(object) for name in ("id", "text"))
        by_pattern = pd.DataFrame(
            {
                "prediction": self.classes_[decisions.labels],
                "probability": decisions.chances[np.arange(len(held)), decisions.labels],
                "id": np.append(ids, "")[decisions.reasons],
                "rule": np.append(texts, "")[decisions.reasons],
                "holding": [tuple(ids[row]) for row in held],
            }
        )
        rows = by_pattern.take(places)
        return rows.set_axis(X.index if isinstance(X, pd.DataFrame) else range(len(rows)))

    def to_json(self) -> str:
        """The fitted model as plain data, for `from_json`."""
        check_is_fitted(self)
        settings = self.get_params()
        # JSON would turn a class that is a key into text.
        if isinstance(self.costs, Mapping):
            settings["costs"] = list(self.costs.items())
        data = {
            "format": FORMAT,
            "settings": settings,
            "classes": self.classes_,
            "columns": getattr(self, "feature_names_in_", self.n_features_in_),
            "encoder": self.encoder_.to_data(),
            "model": asdict(self.model_),
            "left_out": self.left_out_,
        }
        return json.dumps(data, indent=1, allow_nan=False, default=lambda value: value.tolist())

    @classmethod
    def from_json(cls, text: str) -> Self:
        data = json.loads(text)
        if not isinstance(data, dict) or data.get("format") != FORMAT:
            raise ValueError("This is not from to_json, or it is from a later release of rcm.")
        if isinstance(costs := data["settings"]["costs"], list):
            data["settings"]["costs"] = dict(costs)
        self = cls(**data["settings"])
        self.classes_, columns = np.array(data["classes"]), data["columns"]
        if isinstance(columns, list):
            self.feature_names_in_ = np.array(columns, object)
        self.n_features_in_ = len(columns) if isinstance(columns, list) else columns
        encoder = Encoder.from_data(data["encoder"])
        self._adopt(model_from_data(data["model"]), encoder, data["left_out"])
        return self

    def _check_settings(self) -> None:
        choices = {"method": get_args(Method), "bins": get_args(Bins), "search": get_args(Search)}
        for name, allowed in choices.items():
            if (value := getattr(self, name)) not in allowed:
                raise ValueError(f"{name} must be one of {', '.join(allowed)}, not {value!r}.")
        for name in ("max_rules", "max_length"):
            if not isinstance(value := getattr(self, name), Integral) or int(value) < 1:
                raise ValueError(f"{name} must be a whole number from 1 up, not {value!r}.")
        if not 0 < self.alpha <= 1:
            raise ValueError(f"alpha must be above 0 and at most 1, not {self.alpha!r}.")
        if self.method == "published" and self.costs is not None:
            raise ValueError('The published form takes no costs. Use method="auto" with them.')

    def _learnt(
        self, encoder: Encoder, matrix: NDArray[np.float32], labels: NDArray[np.intp]
    ) -> tuple[Votes | Published, list[str]]:
        if self.method == "published":
            return learn_published(
                encoder, matrix, labels, self.alpha, self.max_length, self.search
            )
        plan = Plan(self.alpha, self.max_rules, self.max_length, self.pairs)
        costs, default = checked_costs(self.costs, self.classes_.tolist()), self._default(labels)
        try_list = self.method == "auto"
        return learn_votes(encoder.columns, matrix, labels, default, costs, plan, try_list)

    def _default(self, labels: NDArray[np.intp]) -> int | None:
        """The class that needs no rules: the other of two, or one that has most of the rows."""
        sizes = np.bincount(labels)
        if self.positive is None:
            return int(sizes.argmax()) if len(sizes) < 3 or 2 * sizes.max() > len(labels) else None
        if len(sizes) != 2:
            raise ValueError(f"positive is for two classes, and there are {len(sizes)}.")
        return 1 - place_of(self.positive, self.classes_.tolist())

    def _adopt(self, model: Votes | Published, encoder: Encoder, left_out: Sequence[str]) -> None:
        self.model_, self.encoder_, self.left_out_ = model, encoder, tuple(dict.fromkeys(left_out))
        rows = []
        for number, each in enumerate(model.rules, 1):
            said, table = tuple(map(encoder.say_condition, encoder.as_said(each.rule))), each.table
            about = (f"R{number}", self.classes_[each.label], encoder.say(each.rule), said)
            figures = (table.a, table.b, table.c, table.d, table.log_p, each.log_tried, table.ccr)
            rows.append((*about, encoder.sources(each.rule), each.points, *figures))
        self.rules_ = pd.DataFrame(rows, columns=list(_RULE_COLUMNS))

    def _decided(self, table: Any) -> tuple[Decisions, Flags, NDArray[np.intp]]:
        """Decisions for each pattern of rules that hold, the patterns, and each row's pattern."""
        check_is_fitted(self)
        frame = checked_frame(self, table, fitting=False)
        values = self.encoder_.values(frame)
        held, places = group_rows([r.rule.holds(values) for r in self.model_.rules], len(frame))
        return self.model_.decide(held), held, places
