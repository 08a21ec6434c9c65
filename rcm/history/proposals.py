"""Mappings proposed from the commonest terms in the work orders that none covers yet."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from rcm.history.orders import Orders
from rcm.history.wording import LINKING_WORDS, Texts
from rcm.settings.orders import OrderMapping

_FEWEST_ORDERS = 3
_EXAMPLES = 3
_COMMONPLACE = 0.8


@dataclass(frozen=True)
class Proposal:
    mapping: OrderMapping
    orders: int  # that it would take, after the proposals before it
    cost: float
    examples: tuple[str, ...]  # their commonest texts


def propose_mappings(orders: Orders, unmapped: NDArray[np.bool_], most: int) -> list[Proposal]:
    """Mappings for the `most` commonest terms, in the order in which they should be tried."""
    left, proposals = unmapped.copy(), []
    for term in _commonest_terms(orders, unmapped & ~orders.preventive, most):
        for mapping in _mappings_for(orders, term):
            taken = orders.matching(mapping) & left
            if taken.any():
                left &= ~taken
                rows = orders.rows[taken]
                examples = tuple(rows["text"].value_counts().index[:_EXAMPLES])
                proposals.append(Proposal(mapping, len(rows), rows["cost"].sum(), examples))
    return proposals


def _commonest_terms(orders: Orders, which: NDArray[np.bool_], most: int) -> list[str]:
    """Known parts and other frequent words. Parts come first, as they do in a guess."""
    parts = pd.Series(orders.part[which & (orders.part != "")]).value_counts()
    words = orders.text.words().map(set).map(sorted).explode().dropna().astype("str")
    others = words[(which & (orders.part == ""))[words.index]].value_counts()
    # A word that most orders have is part of their form, and tells none from another.
    others = others[words.value_counts()[others.index] <= _COMMONPLACE * len(which)]
    vocabulary = orders.vocabulary
    known = [word for _, words in vocabulary.orders for word in words]
    known += [*LINKING_WORDS, *(word for words in vocabulary.positions.values() for word in words)]
    telling = others.index.str.fullmatch(r"\D{4,}") & ~Texts(others.index.to_series()).mention(
        known
    )
    counts = pd.concat([parts, others[telling]]).sort_values(ascending=False, kind="stable")
    terms = counts[counts >= _FEWEST_ORDERS].index.unique()[:most]
    return sorted(terms, key=lambda term: [term not in names for names in orders.names])


def _mappings_for(orders: Orders, term: str) -> list[OrderMapping]:
    names, words = orders.phrases(term) or (term,), orders.vocabulary.orders
    unplanned = orders.rows["type"][orders.says(names) & ~orders.preventive]
    # Where the types say nothing, the engineer is shown the ones in use, to strike out.
    corrective = (
        ("corrective",) if orders.corrective.any() else tuple(sorted(set(unplanned) - {""}))
    )
    routine = tuple(
        word for word in words.routine if (orders.says((word,)) & orders.says(names)).any()
    )
    return [
        OrderMapping(type=("preventive",), replaces=names, taken_as="planned-renewal", mode=term),
        OrderMapping(type=corrective, replaces=names, taken_as="failure-renewal", mode=term),
        OrderMapping(
            type=corrective, text=names, unless=routine, taken_as="failure-repair", mode=term
        ),
    ]
