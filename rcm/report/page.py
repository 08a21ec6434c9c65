"""Filling in a template: the one way in which every HTML page is made."""

from functools import cache, partial
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from rcm import __version__
from rcm.report import words
from rcm.resources import resource
from rcm.text import counted


def render(template: str, zone: str = "UTC", **context: Any) -> bytes:
    """A page that needs no other file. All text is escaped, and times are shown in `zone`."""
    return _environment(zone).get_template(template).render(context).encode(errors="replace")


@cache
def _environment(zone: str) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(resource("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    plain = (
        *(words.number, words.percent, words.p_value, words.comparison),
        *(words.listed, words.prose, words.duration, words.whole_duration, words.anchor, counted),
    )
    environment.filters.update({each.__name__: each for each in plain})
    for each in (words.day, words.clock, words.moment):
        environment.filters[each.__name__] = partial(each, zone=zone)
    environment.globals.update(version=__version__, zone=zone)
    return environment
