"""Mistakes in rcm.toml, each with its line and what was probably meant."""

import re
import tomllib
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import Any, get_args, get_origin

from pydantic import BaseModel, ValidationError

from rcm.settings.section import fold

Place = Sequence[str | int]

_MOST_SHOWN = 10
_REMEDIES = {
    "missing": "This key is needed here. Add it.",
    "model_type": "Write a table here, with keys of its own.",
    "dict_type": "Write a table here, with keys of its own.",
    "tuple_type": "Write a list here; each table in a list has double brackets, [[like.this]].",
    "string_type": "Write text here, in quotes.",
    "float_parsing": "Write a plain number, with no quotes, unit or thousands separator.",
    "bool_parsing": "Write true or false.",
}


def describe(error: ValidationError, model: type[BaseModel], text: str) -> list[str]:
    """A line for each mistake. None repeats a free value, since that may be a password."""
    document = tomllib.loads(text)
    found: dict[Place, str] = {}
    for problem in error.errors():
        place = tuple(problem["loc"])
        written = _written_part(document, place)
        if problem["type"] == "missing":
            written = place
        found.setdefault(written, _remedy(problem, model))
    lines = re.split(r"\r?\n", text)
    shown = [(_line_of(lines, place), place) for place in list(found)[:_MOST_SHOWN]]
    return [
        f"line {line}: {'.'.join(key for key in place if isinstance(key, str))}: {found[place]}"
        for line, place in sorted(shown, key=lambda pair: pair[0])
    ]


def _remedy(problem: Any, model: type[BaseModel]) -> str:
    kind, message = problem["type"], problem["msg"]
    if kind == "extra_forbidden":
        return _unknown_key(model, problem["loc"])
    if kind == "literal_error":
        choices = re.findall(r"'([^']*)'", problem["ctx"]["expected"])
        return f"{_guess(str(problem['input']), choices)}The choices are {', '.join(choices)}."
    if kind == "value_error":
        return str(problem["ctx"]["error"])
    if kind.startswith(("date", "datetime")):
        return "Write a date such as 2024-03-31, or a time such as 2024-03-31T14:00:00."
    return _REMEDIES.get(kind, f"{message.replace('Input should', 'It must')}.")


def _unknown_key(model: type[BaseModel], place: Place) -> str:
    table = model
    for key in place[:-1]:
        if key in table.model_fields:
            table = next(_tables_in(table.model_fields[str(key)].annotation), table)
    key = str(place[-1])
    homes = [home for home, keys in all_keys(model, "") if key in keys]
    if homes and not get_close_matches(key, table.model_fields, cutoff=0.8):
        return f"This key belongs {f'under [{homes[0]}]' if homes[0] else 'at the top level'}."
    guess = _guess(key, table.model_fields)
    return f"No such key. {guess or f'The keys here are {_listed(table)}.'}".strip()


def _listed(table: type[BaseModel]) -> str:
    return ", ".join(table.model_fields)


def _guess(word: str, choices: Iterable[str]) -> str:
    """The nearest choice, allowing for words in another order: failure_cost, cost_failure."""

    def reordered(name: str) -> str:
        return "_".join(sorted(re.split(r"[-_ ]", fold(name))))

    by_form = {form: name for name in choices for form in (name, reordered(name))}
    near = [reordered(word)] if reordered(word) in by_form else []
    near += get_close_matches(fold(word), by_form, n=1)
    return f"Did you mean {by_form[near[0]]}? " if near else ""


def _tables_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for inner in get_args(annotation):
        yield from _tables_in(inner)


def all_keys(table: type[BaseModel], name: str) -> Iterator[tuple[str, Mapping[str, Any]]]:
    yield name, table.model_fields
    for key, field in table.model_fields.items():
        for inner in _tables_in(field.annotation):
            named = ".NAME" if get_origin(field.annotation) is dict else ""
            yield from all_keys(inner, f"{name}.{key}{named}".lstrip("."))


def _written_part(node: Any, place: Place) -> Place:
    """As much of `place` as the document holds."""
    for depth, key in enumerate(place):
        in_table = isinstance(node, dict) and key in node
        if not in_table and not (isinstance(node, list) and key in range(len(node))):
            return place[:depth]
        node = node[key]
    return place


def _line_of(lines: list[str], place: Place) -> int:
    """tomllib keeps no positions, so find the shortest start of the file that holds the key."""

    def whole_start(count: int) -> tuple[int, dict]:
        while True:
            try:
                return count, tomllib.loads("\n".join(lines[:count]))
            except tomllib.TOMLDecodeError:  # cut inside a value of several lines
                count -= 1

    place = _written_part(whole_start(len(lines))[1], place)
    last = bisect_left(
        range(len(lines)), True, key=lambda n: _written_part(whole_start(n)[1], place) == place
    )
    first = whole_start(max(last - 1, 0))[0]
    named = (n for n in range(first, last) if place and str(place[-1]) in lines[n])
    return next(named, first) + 1
