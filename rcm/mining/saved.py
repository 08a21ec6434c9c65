"""A fitted model from the data that `dataclasses.asdict` made of it."""

from collections.abc import Mapping
from typing import Any

from rcm.mining.fisher import Table
from rcm.mining.model import ClassRule
from rcm.mining.published import Published
from rcm.mining.rules import Condition, Rule, Term
from rcm.mining.votes import Vote, Votes

FORMAT = 1


def model_from_data(data: Mapping[str, Any]) -> Votes | Published:
    rules = tuple(map(_class_rule, data["rules"]))
    if "votes" not in data:
        return Published(rules, data["default"], data["shares"])
    votes = tuple(Vote(**vote) for vote in data["votes"])
    return Votes(rules, votes, data["default"], data["costs"])


def _class_rule(data: Mapping[str, Any]) -> ClassRule:
    conditions = (
        Condition(_term(each["term"]), each["operator"], each["threshold"])
        for each in data["rule"]["conditions"]
    )
    return ClassRule(**{**data, "rule": Rule(tuple(conditions)), "table": Table(**data["table"])})


def _term(data: Mapping[str, Any]) -> Term:
    return Term(data["column"], data["operation"], data["other"])
