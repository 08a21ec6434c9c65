"""Finding words and phrases in the free text of work orders."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from rcm.settings.vocabulary import Vocabulary

# After these, a part's name has ended: "replace engine on truck 4", unlike "replace engine mount".
_AFTER_A_NAME = "and at as because due for from in on to with after"
LINKING_WORDS = frozenset(_AFTER_A_NAME.split())


def _any_of(phrases: Iterable[str]) -> str:
    """A pattern for whole words. Only letters and digits reach it, so nothing needs escaping."""
    patterns = [
        " ".join(words) + ("[^ ]*" if phrase.rstrip().endswith("*") else "")
        for phrase in phrases
        if (words := re.findall(r"[^\W_]+", phrase.lower()))
    ]
    return f"(?:{'|'.join(sorted(patterns, key=len, reverse=True)) or '#'})"


class Texts:
    """A column of text, searched whatever its case and punctuation, each distinct text once."""

    def __init__(self, column: pd.Series) -> None:
        self._codes, distinct = pd.factorize(column)
        lower = pc.utf8_lower(pa.array(distinct, pa.string()))
        spaced = pc.binary_join_element_wise(" ", lower, " ", "")
        self._plain = pc.replace_substring_regex(spaced, r"[^\pL\pN]+", " ")

    def words(self) -> pd.Series:
        """The list of each row's words."""
        return pd.Series(self._plain.to_pandas().str.split().to_numpy()[self._codes])

    def mention(self, phrases: Iterable[str]) -> NDArray[np.bool_]:
        return self._match(self._plain, f" {_any_of(phrases)} ")

    def first_named(self, names: Mapping[str, Sequence[str]]) -> NDArray:
        """For each row, the name whose phrase comes first, or "".

        Of several in a row the last counts, as it does in English: a "pump motor" is a motor.
        """
        every = _any_of(phrase for phrases in names.values() for phrase in phrases)
        found = pc.extract_regex(self._plain, f"(?: {every})* (?P<phrase>{every}) ")
        codes, phrases = pd.factorize(pc.struct_field(found, "phrase").fill_null("").to_pandas())
        patterns = {name: re.compile(_any_of(phrases)) for name, phrases in names.items()}
        named = [
            next((name for name, pattern in patterns.items() if pattern.fullmatch(phrase)), "")
            for phrase in phrases
        ]
        return np.array(named, object)[codes][self._codes]

    def say_replaced(self, part: Iterable[str], vocabulary: Vocabulary) -> NDArray[np.bool_]:
        """Whether the text says that the part itself was replaced, not something on it."""
        words, name = vocabulary.orders, _any_of(part)
        sides = [phrase for phrases in vocabulary.positions.values() for phrase in phrases]
        aside = f"(?: {_any_of([*words.filler, *words.fault, *sides])}| [^ ]*[0-9][^ ]*)*"
        replace, ended = _any_of(words.replace), f"{aside}(?: $| & )"
        # One more word may qualify the part: "replace air filter".
        return self._match(
            self._clauses,
            f" {replace}{aside}(?: [^ &]+)? {name}{ended}"
            f"| {name}{aside}(?: &)?{aside} {replace}{ended}",
        )

    @cached_property
    def _clauses(self) -> pa.Array:
        return pc.replace_substring_regex(self._plain, f"( {_any_of(LINKING_WORDS)})+ ", " & ")

    def _match(self, texts: pa.Array, pattern: str) -> NDArray[np.bool_]:
        return pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)[self._codes]
