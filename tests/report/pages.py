"""Reading a report back, and stretching a small plant's results into a large one's."""

import re
from dataclasses import replace
from datetime import timedelta
from html.parser import HTMLParser

from rcm.prediction.results import BlindSpot
from rcm.report.changes import follow
from rcm.report.site import site_report

HOSTILE = "<img src=x onerror=alert(1)>\"'&amp;{{7*7}}</svg></style>"
LONG = "P" * 90


class Page(HTMLParser):
    """The text of each element that has an id, with every tag, link and id."""

    def __init__(self, html):
        super().__init__()
        self.html = html.decode() if isinstance(html, bytes) else html
        self.tags, self.ids, self.attributes = set(), [], set()
        self._open, self._texts, self._links = [], {None: []}, {None: []}
        self.feed(self.html)

    def handle_starttag(self, tag, attrs):
        attributes = dict(attrs)
        self.tags.add(tag)
        self.attributes.update(attributes)
        if name := attributes.get("id"):
            self.ids.append(name)
        if tag not in ("meta", "link", "br", "col"):
            self._open.append((tag, name))
        if tag == "a":
            self._note(self._links, attributes["href"])
        if tag not in ("a", "b", "code", "i"):
            self._note(self._texts, " ")

    def handle_endtag(self, tag):
        assert self._open.pop()[0] == tag, f"</{tag}> closes something else"

    def handle_data(self, data):
        if not self._open or self._open[-1][0] != "style":
            self._note(self._texts, data)

    def _note(self, where, what):
        for name in {None, *(name for _, name in self._open)}:
            where.setdefault(name, []).append(what)

    def text(self, name=None):
        return re.sub(r"\s+", " ", "".join(self._texts[name])).strip()

    def links(self, name=None):
        return self._links.get(name, [])

    def broken_links(self):
        return set(self.links()) - {f"#{name}" for name in self.ids}


def html_of(contents, earlier=None):
    stored = follow(None, earlier).model_dump_json() if earlier else None
    return site_report(contents, follow(stored, contents))


def page_of(contents, earlier=None):
    return Page(html_of(contents, earlier))


def with_cases(contents, cases, blind_spots=()):
    assessment = replace(contents.assessment, cases=tuple(cases), blind_spots=tuple(blind_spots))
    return replace(contents, assessment=assessment)


def multiplied(contents, modes, cases, rules=1, checks=1, consequences=("operational",)):
    """The plant's one mode many times over, with `cases` open cases shared among the copies."""
    ((old, mode),) = contents.history.modes.items()
    model, decision, case = (
        contents.models[old],
        contents.decisions[old],
        contents.assessment.cases[0],
    )
    names = [f"mode {number}" for number in range(modes)]
    (first, *_), reading = model.finding.rules, case.readings[0]
    readings = tuple(
        replace(reading, check=replace(reading.check, subject=reading.check.subject + " again" * n))
        for n in range(checks)
    )
    first = replace(first, checks=tuple(each.check for each in readings))
    copies, models, decisions = {}, {}, {}
    for number, name in enumerate(names):
        given = {"consequence": consequences[number % len(consequences)]}
        own = tuple(replace(first, id=f"R-{number}-{n}", mode=name) for n in range(rules))
        actions = tuple(replace(decision.actions[0], rule=rule) for rule in own)
        copies[name] = replace(mode, name=name, settings=mode.settings.model_copy(update=given))
        models[name] = replace(model, finding=replace(model.finding, mode=name, rules=own))
        decisions[name] = replace(decision, mode=name, actions=actions)
    opened = [
        replace(
            case,
            key=f"RCM-{n}",
            asset=f"A-{n}",
            mode=names[n % modes],
            rule=f"R-{n % modes}-0",
            readings=readings,
            act_by=contents.now + timedelta(days=cases - n),
        )
        for n in range(cases)
    ]
    spots = [BlindSpot(f"B-{n}", names[0], ("vibration",), None) for n in range(cases)]
    return replace(
        with_cases(contents, opened, spots),
        history=replace(contents.history, modes=copies),
        models=models,
        decisions=decisions,
        lives={name: replace(contents.lives[old], mode=name) for name in names},
    )
