"""Users' text stays text: in a terminal, a spreadsheet and a sentence."""

import re

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """The text without characters that a terminal would obey."""
    return _CONTROL.sub("?", text)


def as_cell(text: str) -> str:
    """The text as a CSV cell that no spreadsheet takes for a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text


def words_of(name: str) -> set[str]:
    """The words of a name such as "MotorSpeed_rpm2", in lower case."""
    return {word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)}


def counted(count: int, noun: str) -> str:
    """The count with its noun: "1 failure", "2 failures"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
