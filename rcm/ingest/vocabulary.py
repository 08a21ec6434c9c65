"""The column names and words that exports use, from data/columns.toml and data/presets.toml."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from typing import Any

from rcm.resources import resource


@cache
def vocabulary() -> dict[str, Any]:
    return tomllib.loads((resource("data") / "columns.toml").read_text(encoding="utf-8"))


@cache
def presets() -> dict[str, Any]:
    return tomllib.loads((resource("data") / "presets.toml").read_text(encoding="utf-8"))


@lru_cache(maxsize=1 << 16)
def name_key(name: str) -> str:
    """A column's name without case, accents, spaces, punctuation or a unit in brackets."""
    bare = re.sub(r"\s*[(\[](?!\d+\)|T\))[^()\[\]]*[)\]]\s*$", "", name[:200]) or name
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", bare).casefold()))


def role_names(kind: str, role: str) -> list[str]:
    """The keys of the common names for a role, the likeliest first."""
    names = [role, *vocabulary()[kind].get(role, ()), *vocabulary()["any"].get(role, ())]
    return list(dict.fromkeys(map(name_key, names)))


@cache
def words(group: str) -> frozenset[str]:
    return frozenset(word.casefold() for word in vocabulary()["words"][group])


def is_gap(text: str) -> bool:
    """Whether a text says that there is no reading, whatever the sensor."""
    folded = text.casefold()
    return folded in words("gap") or folded in words("blank") or folded.startswith(("[-", "#"))
