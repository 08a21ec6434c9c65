"""The [vocabulary] table, and the built-in vocabulary that it adds to."""

import tomllib
from functools import cache

from pydantic import Field

from rcm.resources import resource
from rcm.settings.section import Name, Section, Several, fold


class Technique(Section):
    """How to follow up one kind of symptom."""

    words: Several[Name] = ()  # found in the name of a sensor or an event code
    check: str = ""
    trade: str = ""


class OrderWords(Section):
    """What the type, the status and the text of a work order are read by."""

    corrective: Several[Name] = ()
    preventive: Several[Name] = ()
    cancelled: Several[Name] = ()
    waiting: Several[Name] = ()
    fault: Several[Name] = ()
    replace: Several[Name] = ()
    mend: Several[Name] = ()
    routine: Several[Name] = ()
    filler: Several[Name] = ()


class Vocabulary(Section):
    codes: dict[str, str] = Field(default_factory=dict)
    checks: dict[str, Technique] = Field(default_factory=dict)
    parts: dict[str, Several[Name]] = Field(default_factory=dict)
    machines: dict[str, Several[Name]] = Field(default_factory=dict)
    positions: dict[str, Several[Name]] = Field(default_factory=dict)
    orders: OrderWords = OrderWords()


def with_built_in(own: Vocabulary) -> Vocabulary:
    """The built-in vocabulary, with each entry that the engineer gives taking its place."""
    return Vocabulary.model_validate(_merged(_built_in(), own.model_dump(exclude_unset=True)))


@cache
def _built_in() -> dict:
    return tomllib.loads((resource("data") / "vocabulary.toml").read_text(encoding="utf-8"))


def _merged(base: dict, own: dict) -> dict:
    """`own` first, so that its words are tried first, then what it leaves of `base`."""
    rest = {fold(key): (key, value) for key, value in base.items()}
    merged = {}
    for key, value in own.items():
        _, under = rest.pop(fold(key), (key, None))
        merged[key] = _merged(under, value) if isinstance(under, dict) else value
    return merged | dict(rest.values())
