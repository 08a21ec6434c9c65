"""What all tables of rcm.toml have in common."""

from datetime import timedelta
from typing import Annotated, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer

from rcm.durations import parse_duration, write_duration
from rcm.errors import RcmError


def _duration(value: object) -> timedelta:
    try:
        return value if isinstance(value, timedelta) else parse_duration(str(value))
    except RcmError as error:
        raise ValueError(str(error)) from None


Duration = Annotated[
    timedelta, BeforeValidator(_duration), PlainSerializer(write_duration, when_used="json")
]
PositiveDuration = Annotated[Duration, Field(gt=timedelta(0))]
# A name from the logs. People leave the quotes off one that is a number.
Name = Annotated[
    str,
    BeforeValidator(lambda value: str(value).strip() if type(value) in (int, str) else value),
    Field(min_length=1),
]
_Item = TypeVar("_Item")
# A list, where a single value may be written without brackets.
Several = Annotated[
    tuple[_Item, ...],
    BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value]),
]


def fold(name: str) -> str:
    """The form in which names are compared: letter case and stray spaces do not count."""
    return " ".join(name.split()).casefold()


def keyword(value: object) -> object:
    """One of a fixed set of words, however it was typed: "Hidden safety" is "hidden-safety"."""
    return fold(value.replace("_", " ")).replace(" ", "-") if isinstance(value, str) else value


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
