"""The [[orders.map]] and [orders.override] tables."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from rcm.settings.section import Name, Section, Several, keyword

TakenAs = Literal["failure-renewal", "failure-repair", "planned-renewal", "other-work", "ignored"]


class Sorting(Section):
    """What a work order is taken for."""

    taken_as: Annotated[TakenAs, BeforeValidator(keyword)]
    mode: Name | None = None  # by default the order's own
    position: Name | None = None
    kind: Name | None = None  # the name under which rules may count other work


class OrderMapping(Sorting):
    """Every condition given must hold; any one of a condition's values is enough."""

    type: Several[Name] = ()
    status: Several[Name] = ()
    code: Several[Name] = ()  # the order's own mode or failure code
    text: Several[Name] = ()
    replaces: Several[Name] = ()  # the text says that this very part was replaced
    unless: Several[Name] = ()
    columns: dict[str, Several[Name | bool]] = Field(default_factory=dict)
    min_cost: float | None = None

    @model_validator(mode="after")
    def _phrases_have_words(self) -> Self:
        for phrase in (*self.text, *self.replaces, *self.unless):
            if not any(character.isalnum() for character in phrase):
                raise ValueError(f"{phrase!r} has no letter or digit to look for in the text.")
        return self


class OrderSettings(Section):
    map: tuple[OrderMapping, ...] = ()
    override: dict[str, Sorting] = Field(default_factory=dict)  # by the order's key or number
